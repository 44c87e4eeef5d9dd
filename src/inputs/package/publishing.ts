// Finds what an author's package would lack, or have too much of, once it is published.

import { isBuiltin } from "node:module";
import { basename, dirname, join } from "node:path";
import { type Examined, enabledPaths, type Import, isFileSpecifier } from "../../model/extension.ts";
import { type Location, startOf } from "../../model/finding.ts";
import type { PublishingFlaw } from "../../model/publishing.ts";
import { isPiSpecifier } from "../../model/surface.ts";
import type { Workspace } from "../../platform/cached.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside, relativePath, upwards } from "../../platform/files.ts";
import { type Manifest, manifestIn, splitSpecifier } from "../../platform/packages.ts";
import { unique } from "../../util/lists.ts";
import { isInNodeModules } from "../../util/paths.ts";
import { isOfferedBy, isPackage } from "../discovery/conventions.ts";
import { fileAt } from "../sources/lookup.ts";
import { leftOutOf } from "./packed.ts";

export interface AuthorsPackage {
	folder: string;
	/** Whether the command line names it, and not just a folder around it. */
	isNamed: boolean;
	extensions: Examined[];
}

/** What concerns the whole package goes to its first extension. */
export async function addPublishingFlaws(
	workspace: Workspace,
	{ folder, isNamed, extensions }: AuthorsPackage,
): Promise<void> {
	const { disk } = workspace;
	// Imports are resolved to real paths.
	const root = disk.real(folder);
	const manifest = manifestIn(disk, root) ?? {};
	// A package also holds extensions that it does not offer: its examples, its tests, and its own project's.
	const offered = extensions.filter((extension) =>
		enabledPaths(extension).some((path) => isOfferedBy(disk, folder, path)),
	);
	const leftOut = await leftOutOf(workspace, root, unique(offered.flatMap((extension) => neededBy(disk, extension))));
	for (const [index, extension] of offered.entries()) {
		const isOfferedAbove = isOfferedFromAbove(disk, folder, extension);
		const mayNeverBePacked = isOfferedAbove || (!isNamed && !("files" in manifest));
		const flaws = [
			...filesLeftOut(disk, root, extension, leftOut),
			...devDependencies(disk, root, manifest, importsOf(extension)),
			...(index === 0 && !isOfferedAbove ? missingManifest(disk, root, extension) : []),
			...(index === 0 ? hostDependencies(disk, root, manifest) : []),
		];
		extension.publishingFlaws = flaws.map((flaw) => (mayNeverBePacked ? { ...flaw, isDoubtful: true } : flaw));
	}
}

/** A repository's own manifest can offer the extensions of the packages in it, for an install from git. */
function isOfferedFromAbove(disk: Disk, folder: string, extension: Examined): boolean {
	return [...upwards(dirname(folder))].some(
		(outer) =>
			manifestIn(disk, outer)?.pi?.extensions && enabledPaths(extension).some((path) => isOfferedBy(disk, outer, path)),
	);
}

/** Those in its own files. A dependency's imports are its own business. */
function importsOf({ sources }: Examined): Import[] {
	return sources.flatMap(({ imports = [] }) => imports).filter(({ location }) => !isInNodeModules(location.file));
}

function entryFilesOf(disk: Disk, extension: Examined): string[] {
	return enabledPaths(extension).flatMap((path) => fileAt(disk, path) ?? []);
}

/** Each import of a file of its own, with that file. */
function fileImportsOf(extension: Examined): (Import & { file: string })[] {
	return importsOf(extension).flatMap(({ file, ...entry }) =>
		file && isFileSpecifier(entry.specifier) && !isInNodeModules(file) ? { ...entry, file } : [],
	);
}

function neededBy(disk: Disk, extension: Examined): string[] {
	return [...entryFilesOf(disk, extension), ...fileImportsOf(extension).map(({ file }) => file)];
}

/** A file that only a missing file imports is an echo, and so is a second file in a missing folder. */
function filesLeftOut(disk: Disk, root: string, extension: Examined, leftOut: string[]): PublishingFlaw[] {
	const entries = entryFilesOf(disk, extension).filter((file) => leftOut.includes(file));
	const imports = fileImportsOf(extension).filter(
		({ file, location }) => leftOut.includes(file) && !entries.includes(file) && !leftOut.includes(location.file),
	);
	return [
		...entries.map((file): PublishingFlaw => {
			return { kind: "entry-left-out", subject: relativePath(root, file), location: startOf(file) };
		}),
		...oncePer(imports, ({ file }) => (dirname(file) === root ? file : dirname(file))).map(
			([, { file, location }]): PublishingFlaw => ({
				kind: "import-left-out",
				subject: relativePath(root, file),
				location,
			}),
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
	const location = startOf(join(root, "package.json"));
	return [{ kind: "no-manifest", subject: relativePath(root, entry), location }];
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
