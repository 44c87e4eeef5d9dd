// Finds extensions by pi's conventions alone, without its filters. It serves plain folders that are named on the
// command line, and stands in for pi's package manager on a Node that pi cannot run on.
import { join, resolve } from "node:path";
import type { Entry, Scope } from "../../model/extension.ts";
import type { Disk } from "../../platform/disk.ts";
import { manifestIn } from "../../platform/packages.ts";
import { fileAt } from "../sources/resolve.ts";

const SCRIPT = /(?<!\.d)\.[jt]s$/;

export function isPackage(disk: Disk, folder: string): boolean {
	return !!manifestIn(disk, folder)?.pi?.extensions || disk.isFolder(join(folder, "extensions"));
}

function ownEntries(disk: Disk, folder: string): string[] {
	const listed = manifestIn(disk, folder)?.pi?.extensions;
	if (!Array.isArray(listed))
		return ["index.ts", "index.js"]
			.map((name) => join(folder, name))
			.filter((file) => disk.isFile(file))
			.slice(0, 1);
	const paths = listed
		.filter((entry) => !/^[!+-]/.test(entry))
		.map((entry) => resolve(folder, String(entry).replace(/[^/]*\*.*/, "")));
	return paths.flatMap((path) =>
		disk.isFile(path) ? [path] : path === folder ? scriptsIn(disk, path) : extensionsIn(disk, path),
	);
}

function scriptsIn(disk: Disk, folder: string): string[] {
	return disk.list(folder).flatMap((name) => {
		const path = join(folder, name);
		if (name.startsWith(".") || name === "node_modules") return [];
		return disk.isFolder(path) ? ownEntries(disk, path) : SCRIPT.test(name) && disk.isFile(path) ? [path] : [];
	});
}

/** A folder is one extension, or holds several. */
function extensionsIn(disk: Disk, folder: string): string[] {
	const own = ownEntries(disk, folder);
	return own.length > 0 ? own : scriptsIn(disk, folder);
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

/** `base` is the agent folder or a project's config folder. */
export function configuredIn(disk: Disk, base: string, scope: Scope): Entry[] {
	const settings = disk.json<{ extensions?: string[]; packages?: (string | { source: string })[] }>(
		join(base, "settings.json"),
	);
	const listed = (settings?.extensions ?? [])
		.filter((entry) => !/^[!+-]/.test(entry))
		.flatMap((entry) => entriesAt(disk, resolve(base, entry), ""));
	const packages = (settings?.packages ?? []).flatMap((item) => {
		const source = typeof item === "string" ? item : item.source;
		const [, npm, git] =
			/^(?:npm:(@?[^@]+)|(?:git:)?(?:\w+:\/\/)?(?:git@)?([\w.-]+\.\w+[:/][^@#]+))/.exec(source) ?? [];
		const packageRoot = npm
			? join(base, "npm/node_modules", npm)
			: git
				? join(base, "git", git.replace(":", "/").replace(/\.git$/, ""))
				: resolve(base, source);
		return entriesAt(disk, packageRoot, "").map((path) => ({ path, source, packageRoot }));
	});
	return [...[...listed, ...extensionsIn(disk, join(base, "extensions"))].map((path) => ({ path })), ...packages].map(
		(entry) => ({ ...entry, enabled: true, scope }),
	);
}
