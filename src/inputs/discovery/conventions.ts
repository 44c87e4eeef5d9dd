// Finds extensions by pi's conventions alone, without its filters. It serves plain folders that are named on the
// command line, and stands in for pi's package manager on a Node that pi cannot run on.
import { join, resolve } from "node:path";
import { type Entry, packageIdentity, type Scope } from "../../model/extension.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside } from "../../platform/files.ts";
import { manifestIn } from "../../platform/packages.ts";
import { expandHome } from "../host/trust.ts";
import { fileAt } from "../sources/resolve.ts";

const SCRIPT = /(?<!\.d)\.[jt]s$/;

export function isPackage(disk: Disk, folder: string): boolean {
	return !!manifestIn(disk, folder)?.pi?.extensions || disk.isFolder(join(folder, "extensions"));
}

/** The plain paths in one of pi's lists. Filters are left out, and so is whatever is no path. */
export function pathsIn(list: unknown): string[] {
	return Array.isArray(list) ? list.filter((item) => typeof item === "string" && !/^[!+-]/.test(item)) : [];
}

/** What a folder's manifest lists, else its index file. A glob stands for the folder that it starts in. */
function declaredIn(disk: Disk, folder: string): string[] {
	const listed = manifestIn(disk, folder)?.pi?.extensions;
	if (Array.isArray(listed)) return pathsIn(listed).map((entry) => resolve(folder, entry.replace(/[^/]*\*.*/, "")));
	const index = ["index.ts", "index.js"].map((name) => join(folder, name)).find((file) => disk.isFile(file));
	return index ? [index] : [];
}

/** Whether a package loads this path, as opposed to just holding it, like a test's fixture. */
export function isOfferedBy(disk: Disk, root: string, path: string): boolean {
	return path === root || [...declaredIn(disk, root), join(root, "extensions")].some((place) => isInside(place, path));
}

function ownEntries(disk: Disk, folder: string): string[] {
	return declaredIn(disk, folder).flatMap((path) => {
		if (disk.isFile(path)) return [path];
		const inside = path === folder ? [] : filesDeclaredIn(disk, path);
		return inside.length > 0 ? inside : scriptsIn(disk, path);
	});
}

/** It goes no deeper, so manifests that point at each other cannot loop. */
export function filesDeclaredIn(disk: Disk, folder: string): string[] {
	return declaredIn(disk, folder).flatMap((path) => (disk.isFile(path) ? path : (fileAt(disk, path) ?? [])));
}

function scriptsIn(disk: Disk, folder: string): string[] {
	return disk.list(folder).flatMap((name) => {
		const path = join(folder, name);
		if (name.startsWith(".") || name === "node_modules") return [];
		if (disk.isFolder(path)) return filesDeclaredIn(disk, path);
		return SCRIPT.test(name) && disk.isFile(path) ? [path] : [];
	});
}

/** A folder is one extension, or holds several. */
export function extensionsIn(disk: Disk, folder: string): string[] {
	const own = ownEntries(disk, folder);
	return own.length > 0 ? own : scriptsIn(disk, folder);
}

/** What pi loads from a package: what its manifest lists, else what its extensions folder holds. */
export function offeredBy(disk: Disk, root: string): string[] {
	return manifestIn(disk, root)?.pi?.extensions ? ownEntries(disk, root) : extensionsIn(disk, join(root, "extensions"));
}

/** The file that stands for a folder: its index, else its manifest's `main`. */
export function indexIn(disk: Disk, folder: string): string | undefined {
	const index = ["index.ts", "index.js"].map((name) => join(folder, name)).find((file) => disk.isFile(file));
	return index ?? (manifestIn(disk, folder)?.main ? fileAt(disk, folder) : undefined);
}

export function looseScriptsIn(disk: Disk, folder: string): string[] {
	const names = disk.list(folder).filter((name) => SCRIPT.test(name) && !name.startsWith("."));
	return names.map((name) => join(folder, name)).filter((file) => disk.isFile(file));
}

/** The entry files that a user means by a path. */
export function entriesAt(disk: Disk, path: string, configDir: string): string[] {
	if (disk.isFile(path)) return [path];
	const manifest = manifestIn(disk, path);
	const inside = [join(path, "extensions"), join(path, configDir, "extensions")].find((folder) =>
		disk.isFolder(folder),
	);
	if (manifest?.pi?.extensions) return ownEntries(disk, path);
	const [index] = ownEntries(disk, path);
	if (inside && !index) return extensionsIn(disk, inside);
	const main = index ?? (manifest?.main && fileAt(disk, path));
	return main ? [main] : scriptsIn(disk, path);
}

/** A package that pi's settings list. */
export interface Listed {
	source: string;
	packageRoot: string;
	/** Whether the settings choose among its extensions. */
	isFiltered: boolean;
}

/** `base` is the agent folder or a project's config folder. */
export function packagesIn(disk: Disk, base: string): Listed[] {
	const { packages } = disk.json<{ packages?: unknown }>(join(base, "settings.json")) ?? {};
	return [packages].flat().flatMap((item) => {
		const { source = item, extensions, autoload } = (item ?? {}) as Record<string, unknown>;
		const isFiltered = extensions !== undefined || autoload === false;
		return typeof source === "string" ? [{ source, packageRoot: packageFolder(base, source), isFiltered }] : [];
	});
}

export function configuredIn(disk: Disk, base: string, scope: Scope): Entry[] {
	const settings = disk.json<{ extensions?: unknown }>(join(base, "settings.json"));
	const listed = pathsIn(settings?.extensions).flatMap((entry) =>
		entriesAt(disk, resolve(base, expandHome(entry)), ""),
	);
	const loose = [...listed, ...extensionsIn(disk, join(base, "extensions"))].map((path) => ({ path }));
	const packaged = packagesIn(disk, base).flatMap(({ source, packageRoot }) =>
		entriesAt(disk, packageRoot, "").map((path) => ({ path, source, packageRoot })),
	);
	return [...loose, ...packaged].map((entry) => ({ ...entry, enabled: true, scope }));
}

/** Where pi installs a package. */
function packageFolder(base: string, source: string): string {
	const identity = packageIdentity(source);
	if (!identity) return resolve(base, expandHome(source));
	return join(base, identity.startsWith("npm:") ? "npm/node_modules" : "git", identity.slice("npm:".length));
}
