// Finds what an author's package would lack, or have too much of, once it is published.
import { isBuiltin } from "node:module";
import { basename, dirname, join, resolve, sep } from "node:path";
import { type Examined, enabledPaths, type Import } from "../../model/extension.ts";
import { type Location, startOf } from "../../model/finding.ts";
import type { PublishingFlaw } from "../../model/publishing.ts";
import { isPiSpecifier } from "../../model/surface.ts";
import type { Workspace } from "../../platform/cached.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside, relativePath } from "../../platform/files.ts";
import { type Manifest, manifestIn, splitSpecifier } from "../../platform/packages.ts";
import { unique } from "../../util/lists.ts";
import { isOfferedBy, isPackage } from "../discovery/conventions.ts";
import { fileAt } from "../sources/lookup.ts";
import { leftOutOf } from "./packed.ts";

/** `extensions` lie in the package in `folder`. What concerns the whole package goes to the first. */
export async function addPublishingFlaws(workspace: Workspace, folder: string, extensions: Examined[]): Promise<void> {
	const { disk } = workspace;
	// Imports are resolved to real paths.
	const root = disk.real(folder);
	const manifest = manifestIn(disk, root) ?? {};
	// A package also holds extensions that it does not offer: its examples, its tests, and its own project's.
	const offered = extensions.filter((extension) =>
		enabledPaths(extension).some((path) => isOfferedBy(disk, folder, path)),
	);
	const [first] = offered;
	if (!first) return;
	const leftOut = await leftOutOf(workspace, root, unique(offered.flatMap((extension) => neededBy(disk, extension))));
	for (const extension of offered) {
		extension.publishingFlaws = [
			...filesLeftOut(disk, root, extension, leftOut),
			...devDependencies(disk, root, manifest, importsOf(extension)),
		];
	}
	first.publishingFlaws?.push(...missingManifest(disk, root, first), ...hostDependencies(disk, root, manifest));
}

/** Those in its own files. A dependency's imports are its own business. */
function importsOf({ sources }: Examined): Import[] {
	return sources.flatMap(({ imports = [] }) => imports).filter(({ location }) => !isInDependency(location.file));
}

function isInDependency(path: string): boolean {
	return path.includes(`${sep}node_modules${sep}`);
}

function entryFilesOf(disk: Disk, extension: Examined): string[] {
	return enabledPaths(extension).flatMap((path) => fileAt(disk, path) ?? []);
}

/** Each import of a file of its own, with that file. */
function fileImportsOf(disk: Disk, extension: Examined): (Import & { file: string })[] {
	return importsOf(extension).flatMap((entry) => {
		const { specifier, location } = entry;
		const file = specifier.startsWith(".") && fileAt(disk, resolve(dirname(location.file), specifier));
		return file && !isInDependency(file) ? { ...entry, file } : [];
	});
}

function neededBy(disk: Disk, extension: Examined): string[] {
	return [...entryFilesOf(disk, extension), ...fileImportsOf(disk, extension).map(({ file }) => file)];
}

/** A file that only a missing file imports is an echo. */
function filesLeftOut(disk: Disk, root: string, extension: Examined, leftOut: string[]): PublishingFlaw[] {
	const entries = entryFilesOf(disk, extension).filter((file) => leftOut.includes(file));
	const imports = fileImportsOf(disk, extension).filter(
		({ file, location }) => leftOut.includes(file) && !entries.includes(file) && !leftOut.includes(location.file),
	);
	return [
		...entries.map((file): PublishingFlaw => {
			return { kind: "entry-left-out", subject: relativePath(root, file), location: startOf(file) };
		}),
		...oncePer(imports, ({ file }) => relativePath(root, file)).map(
			([subject, { location }]): PublishingFlaw => ({ kind: "import-left-out", subject, location }),
		),
	];
}

function devDependencies(disk: Disk, root: string, manifest: Manifest, imports: Import[]): PublishingFlaw[] {
	const installed = { ...manifest.dependencies, ...manifest.optionalDependencies };
	const lock = (): Record<string, { dev?: boolean }> =>
		disk.json<{ packages?: Record<string, { dev?: boolean }> }>(join(root, "package-lock.json"))?.packages ?? {};
	const fromPackages = imports.filter(
		({ specifier, location }) => isInside(root, location.file) && !isBuiltin(specifier) && !isPiSpecifier(specifier),
	);
	return oncePer(fromPackages, ({ specifier }) => splitSpecifier(specifier)[0])
		.filter(([name]) => Object.hasOwn(manifest.devDependencies ?? {}, name) && !Object.hasOwn(installed, name))
		.map(([name, { location }]) => {
			const locked = lock()[`node_modules/${name}`];
			// Another package may bring it along.
			const isDoubtful = !!manifest.peerDependencies?.[name] || (!!locked && !locked.dev);
			return { kind: "dev-dependency", subject: name, location, isDoubtful };
		});
}

/** pi takes a folder's index file only where the folder is a local one, as those in a folder of extensions are. */
function missingManifest(disk: Disk, root: string, extension: Examined): PublishingFlaw[] {
	const [entry] = entryFilesOf(disk, extension);
	if (!entry || isPackage(disk, root) || basename(dirname(root)) === "extensions") return [];
	// A folder that nobody named may be meant to be copied into such a folder.
	const isDoubtful = !!extension.entries[0]?.apart;
	const location = startOf(join(root, "package.json"));
	return [{ kind: "no-manifest", subject: relativePath(root, entry), location, isDoubtful }];
}

function hostDependencies(disk: Disk, root: string, { dependencies }: Manifest): PublishingFlaw[] {
	return Object.keys(dependencies ?? {})
		.filter(isPiSpecifier)
		.map((name) => ({ kind: "host-dependency", subject: name, location: locateDependency(disk, root, name) }));
}

function locateDependency(disk: Disk, root: string, name: string): Location {
	const file = join(root, "package.json");
	const text = disk.text(file);
	const lines = text.slice(0, text.indexOf(`"${name}"`, text.indexOf('"dependencies"'))).split("\n");
	return { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

/** The first import for each key. */
function oncePer<T extends Import>(imports: T[], keyOf: (entry: T) => string): [string, T][] {
	return [...new Map(imports.toReversed().map((entry) => [keyOf(entry), entry]))].reverse();
}
