// Finds the file that a specifier names, in the order of pi's loader, jiti: Node's rules for `import`, then those for
// `require`, each also with a suffix added, and last the TypeScript twin of a JavaScript name.
// jiti itself is not asked, because a remembered result must know each path that was looked at.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { exports as resolveExports, imports as resolveImports } from "resolve.exports";
import type { Disk } from "../../platform/disk.ts";
import { type Manifest, manifestIn, packageAround, splitSpecifier } from "../../platform/packages.ts";

const SUFFIXES = [".js", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".json"];
const NODE_SUFFIXES = [".js", ".json", ".node"];

function firstFile(disk: Disk, candidates: string[]): string | undefined {
	const file = candidates.find((candidate) => disk.isFile(candidate));
	return file && disk.real(file);
}

function withSuffixes(stem: string, suffixes = SUFFIXES): string[] {
	return suffixes.map((suffix) => stem + suffix);
}

function typescriptTwin(path: string): string {
	return path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2");
}

/** The file that a path leads to, with or without its suffix, or as a folder. */
export function fileAt(disk: Disk, path: string): string | undefined {
	const twin = typescriptTwin(path);
	// jiti would take `a.js.ts` before `a.ts`. Looking for it first would cost every such import eight more stamps.
	const likely = twin === path || disk.isFolder(path) ? [path] : [path, twin];
	return (
		firstFile(disk, [...likely, ...withSuffixes(path)]) ??
		(disk.isFolder(path) ? (indexIn(disk, path) ?? mainOf(disk, path)) : undefined) ??
		firstFile(disk, [`${path}.node`, twin])
	);
}

function indexIn(disk: Disk, folder: string): string | undefined {
	return firstFile(disk, withSuffixes(join(folder, "index")));
}

/** Node's own rule, which knows no TypeScript. */
function mainOf(disk: Disk, folder: string): string | undefined {
	const main = manifestIn(disk, folder)?.main;
	const named = typeof main === "string" ? join(folder, main) : undefined;
	const stems = [...(named ? [named, join(named, "index")] : []), join(folder, "index")];
	return firstFile(disk, [...(named ? [named] : []), ...stems.flatMap((stem) => withSuffixes(stem, NODE_SUFFIXES))]);
}

export interface InPackage {
	/** The package's real folder. A single file in node_modules has none. */
	root?: string;
	/** Absent where the package does not offer what was asked for. */
	file?: string;
}

/** What a bare specifier gives code in `folder`. Undefined where no such package is installed. */
export function findInPackages(disk: Disk, specifier: string, folder: string): InPackage | undefined {
	const [name, subpath] = splitSpecifier(specifier);
	const own = packageAround(disk, folder);
	const manifest = own ? manifestIn(disk, own) : undefined;
	const isOwn = own && manifest?.name === name && !!manifest.exports;
	const ownFile = isOwn && fileInPackage(disk, own, subpath);
	if (ownFile) return { root: own, file: ownFile };

	let nearest: InPackage | undefined = isOwn ? { root: own } : undefined;
	// These are the node_modules folders above, and then NODE_PATH.
	const stores = createRequire(join(folder, "_")).resolve.paths(specifier) ?? [];
	for (const store of stores.filter((path) => disk.isFolder(path))) {
		const root = disk.isFolder(join(store, name)) ? disk.real(join(store, name)) : undefined;
		const file = root ? fileInPackage(disk, root, subpath) : looseFile(disk, join(store, specifier));
		if (file || (root && manifestIn(disk, root)?.exports)) return { root, file };
		if (root) nearest ??= { root };
	}
	return nearest;
}

/** The folder's list is one stamp, where each suffix would be another. */
function looseFile(disk: Disk, path: string): string | undefined {
	const isListed = disk.list(dirname(path)).some((name) => join(dirname(path), name).startsWith(path));
	return isListed ? fileAt(disk, path) : undefined;
}

export function fileInPackage(disk: Disk, root: string, subpath: string): string | undefined {
	const manifest = manifestIn(disk, root);
	if (!manifest?.exports)
		return subpath === "." ? (mainOf(disk, root) ?? indexIn(disk, root)) : fileAt(disk, join(root, subpath));
	for (const target of targetsOf(manifest, subpath))
		if (disk.isFile(join(root, target))) return disk.real(join(root, target));
	return undefined;
}

/** What `exports`, or for `#name` what `imports`, maps an entry to: each a path in the package or another specifier. */
export function* targetsOf(manifest: Manifest, entry: string): Iterable<string> {
	const resolveEntry = entry.startsWith("#") ? resolveImports : resolveExports;
	const suffixed = entry === "." ? [] : withSuffixes(entry);
	const spellings = [entry, ...suffixed, ...withSuffixes(`${entry}/index`)];
	const tries = [
		...spellings.map((spelling) => [spelling, false] as const),
		...[...spellings, typescriptTwin(entry)].map((spelling) => [spelling, true] as const),
	];
	for (const [spelling, require] of tries) {
		try {
			yield* resolveEntry(manifest as never, spelling, { require })?.slice(0, 1) ?? [];
		} catch {
			// Not offered under these conditions.
		}
	}
}
