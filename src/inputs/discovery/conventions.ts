// Finds extensions by pi's conventions alone. It serves folders that are named on the command line, and stands in for
// pi's package manager where pi cannot run.
import { join, resolve } from "node:path";
import { type Entry, packageIdentity, type Scope } from "../../model/extension.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside } from "../../platform/files.ts";
import { manifestIn } from "../../platform/packages.ts";
import { expandHome } from "../host/trust.ts";
import { fileAt } from "../sources/lookup.ts";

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
	const usual = manifestIn(disk, root)?.pi?.extensions ? [] : [join(root, "extensions")];
	return path === root || [...declaredIn(disk, root), ...usual].some((place) => isInside(place, path));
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

/** A folder with a settings.json: the agent folder, or a project's config folder. */
export interface Base {
	folder: string;
	scope: Scope;
	/** Where else its npm packages may be. */
	globalModules?: string;
}

/** A package that pi's settings list. */
export interface Listed {
	source: string;
	packageRoot: string;
	/** The settings' own choice among its extensions. */
	filter?: unknown;
}

export function packagesIn(disk: Disk, base: Base): Listed[] {
	const { packages } = disk.json<{ packages?: unknown }>(join(base.folder, "settings.json")) ?? {};
	return [packages].flat().flatMap((item) => {
		const { source = item, extensions, autoload } = (item ?? {}) as Record<string, unknown>;
		const filter = extensions ?? (autoload === false ? [] : undefined);
		return typeof source === "string" ? [{ source, packageRoot: packageFolder(disk, base, source), filter }] : [];
	});
}

export function configuredIn(disk: Disk, base: Base): Entry[] {
	const { folder, scope } = base;
	const { extensions } = disk.json<{ extensions?: unknown }>(join(folder, "settings.json")) ?? {};
	const listed = pathsIn(extensions).flatMap((entry) => entriesAt(disk, resolve(folder, expandHome(entry)), ""));
	const loose = [...listed, ...extensionsIn(disk, join(folder, "extensions"))].map(
		(path): Entry => ({ path, scope, enabled: !isSwitchedOff(extensions, folder, path) }),
	);
	const packaged = packagesIn(disk, base).flatMap(({ source, packageRoot, filter }) => {
		const takesNone = Array.isArray(filter) && filter.length === 0;
		return entriesAt(disk, packageRoot, "").map((path): Entry => {
			return { path, scope, source, packageRoot, enabled: !takesNone && !isSwitchedOff(filter, packageRoot, path) };
		});
	});
	return [...loose, ...packaged];
}

/** `pi config` writes `-path`. Globs are left to pi. */
function isSwitchedOff(filter: unknown, folder: string, path: string): boolean {
	const excludes = (item: unknown): boolean =>
		typeof item === "string" && /^[-!]/.test(item) && resolve(folder, item.slice(1)) === path;
	return Array.isArray(filter) && filter.some(excludes);
}

/** Where pi installs a package. */
function packageFolder(disk: Disk, { folder, globalModules }: Base, source: string): string {
	const identity = packageIdentity(source);
	if (!identity) return resolve(folder, expandHome(source));
	const name = identity.slice("npm:".length);
	if (!identity.startsWith("npm:")) return join(folder, "git", name);
	const own = join(folder, "npm/node_modules", name);
	return globalModules && !disk.exists(own) ? join(globalModules, name) : own;
}
