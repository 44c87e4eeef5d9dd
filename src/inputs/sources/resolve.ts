// Resolves an import as pi's loader does: jiti's rules for TypeScript and extensionless paths, and Node's for packages.
import { isBuiltin } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { exports as resolveExports, imports as resolveImports } from "resolve.exports";
import { isPiSpecifier } from "../../model/surface.ts";
import type { Disk } from "../../platform/disk.ts";
import { findPackage, type Manifest, manifestIn, packageAround, splitSpecifier } from "../../platform/packages.ts";

const SUFFIXES = ["", ".js", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".json"];
const SCRIPT = /(?<!\.d)\.[cm]?[jt]sx?$/;

export type Resolution = { file: string } | "pi" | "opaque" | "unresolved";

/** The file that a path leads to, with or without its suffix, or as a folder. */
export function fileAt(disk: Disk, path: string): string | undefined {
	const main = disk.isFolder(path) ? manifestIn(disk, path)?.main : undefined;
	const stems = [
		path,
		...(typeof main === "string" ? [join(path, main), join(path, main, "index")] : []),
		join(path, "index"),
	];
	const typescript = path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2");
	const candidates =
		typescript === path
			? stems.flatMap((stem) => SUFFIXES.map((suffix) => stem + suffix))
			: [path, typescript, `${typescript}x`, join(path, "index.js")];
	const file = candidates.find((candidate) => disk.isFile(candidate));
	return file && disk.real(file);
}

export function resolveImport(
	disk: Disk,
	specifier: string,
	from: string,
	isServed: (specifier: string) => boolean,
): Resolution {
	const asScript = (file: string | undefined): Resolution =>
		file ? (SCRIPT.test(file) ? { file } : "opaque") : "unresolved";
	const folder = dirname(from);
	if (specifier.startsWith("file:///")) return asScript(fileAt(disk, fileURLToPath(specifier)));
	if (/^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier))
		return asScript(fileAt(disk, resolve(folder, specifier.replace(/\?.*/, ""))));
	if (isBuiltin(specifier) || /^\w+:/.test(specifier)) return "opaque";
	if (specifier.startsWith("#")) return asScript(throughManifest(disk, packageAround(disk, folder), specifier));
	const [name, subpath] = splitSpecifier(specifier);
	const root = findPackage(disk, folder, name) ?? ownPackageNamed(disk, folder, name);
	// An ES module in JavaScript is loaded by Node itself, and gets the copy that its package ships.
	if (isServed(specifier)) return root && isNativeModule(disk, from) ? "opaque" : "pi";
	if (!root)
		return isPiSpecifier(specifier) || /^@(earendil-works|mariozechner)\/pi-/.test(specifier) ? "pi" : "unresolved";
	watchDependencies(disk, root);
	const manifest = manifestIn(disk, root) ?? {};
	const file = manifest.exports ? throughManifest(disk, root, subpath) : fileAt(disk, join(root, subpath));
	if (!file && isPiSpecifier(specifier)) return "pi";
	return !isPiSpecifier(specifier) && dependsOnPi(manifest) ? asScript(file) : "opaque";
}

function ownPackageNamed(disk: Disk, folder: string, name: string): string | undefined {
	const root = packageAround(disk, folder);
	const manifest = root ? manifestIn(disk, root) : undefined;
	return manifest?.name === name && manifest.exports ? root : undefined;
}

function throughManifest(disk: Disk, root: string | undefined, entry: string): string | undefined {
	const manifest = root && manifestIn(disk, root);
	if (!manifest) return undefined;
	for (const require of [false, true]) {
		try {
			const [target] =
				(entry.startsWith("#") ? resolveImports : resolveExports)(manifest as never, entry, { require }) ?? [];
			if (target) return fileAt(disk, join(root, target));
		} catch {
			// Not offered under these conditions.
		}
	}
	return undefined;
}

function isNativeModule(disk: Disk, file: string): boolean {
	const root = file.endsWith(".js") ? packageAround(disk, dirname(file)) : undefined;
	return file.endsWith(".mjs") || (!!root && manifestIn(disk, root)?.type === "module");
}

function dependsOnPi({ dependencies, peerDependencies, devDependencies, pi }: Manifest): boolean {
	const names = Object.keys({ ...dependencies, ...peerDependencies, ...devDependencies });
	return !!pi || names.some((name) => isPiSpecifier(name) && !name.endsWith("typebox"));
}

const watched = new WeakMap<Disk, Set<string>>();

/** A dependency is not analysed, but a remembered result must not outlive its removal or update, nor that of one of its own. */
function watchDependencies(disk: Disk, root: string): void {
	const seen = watched.get(disk) ?? new Set();
	watched.set(disk, seen);
	if (seen.has(root)) return;
	seen.add(root);
	const manifest = manifestIn(disk, root) ?? {};
	if (manifest.exports) throughManifest(disk, root, ".");
	else fileAt(disk, root);
	for (const name of Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies })) {
		const dependency = findPackage(disk, root, name);
		if (dependency) watchDependencies(disk, dependency);
	}
}
