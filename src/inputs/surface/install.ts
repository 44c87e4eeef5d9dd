// The files of a pi install that its surface rests on.
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Host } from "../../model/host.ts";
import { moduleName, own } from "../../model/surface.ts";
import { digest } from "../../platform/cache.ts";
import type { Disk } from "../../platform/disk.ts";
import { findPackage, manifestIn, splitSpecifier } from "../../platform/packages.ts";

/** The folder of each package that pi serves to extensions, by its name without a scope. */
export function packagesOf(disk: Disk, host: Host): Map<string, string> {
	const packages = new Map([["pi-coding-agent", host.path]]);
	for (const name of Object.keys(manifestIn(disk, host.path)?.dependencies ?? {})) {
		const folder = /(^|\/)(pi-ai|pi-agent-core|pi-tui|typebox)$/.test(name) && findPackage(disk, host.path, name);
		if (folder) packages.set(basename(name), folder);
	}
	return packages;
}

/** A standalone binary has none, and neither has pi's Nix package. */
export function hasTypeFiles(disk: Disk, host: Host): boolean {
	return disk.isFile(join(host.path, "dist/index.d.ts"));
}

/** The published types of a served module, such as `pi-ai/oauth`. */
export function typesFileOf(disk: Disk, host: Host, module: string): string | undefined {
	const [name, subpath] = splitSpecifier(module);
	const folder = packagesOf(disk, host).get(module === moduleName(host.name) ? "pi-coding-agent" : name);
	if (!folder) return undefined;
	const { exports, types } = manifestIn(disk, folder) ?? {};
	const entry = own(exports as Record<string, { types?: string; import?: string }>, subpath);
	const candidates = [
		entry?.types,
		entry?.import?.replace?.(/\.(m?)js$/, ".d.$1ts"),
		subpath === "." ? types : `dist/${subpath}.d.ts`,
	];
	return candidates.map((file) => join(folder, file ?? "")).find((file) => disk.isFile(file));
}

function scriptsBelow(disk: Disk, folder: string): string[] {
	return disk.list(folder).flatMap((name) => {
		const path = join(folder, name);
		if (name.endsWith(".js")) return [path];
		return !name.includes(".") && name !== "node_modules" && disk.isFolder(path) ? scriptsBelow(disk, path) : [];
	});
}

/** The JavaScript that runs when this pi starts. A bundle has the sibling packages compiled in. */
export function runningCode(disk: Disk, host: Host): string[] {
	const scripts = dirname(host.script ?? "");
	if (basename(scripts) === "bundle") return scriptsBelow(disk, scripts);
	return [...packagesOf(disk, host)].flatMap(([name, folder]) => {
		return name === "typebox" ? [join(folder, "package.json")] : scriptsBelow(disk, join(folder, "dist"));
	});
}

/** Equal for two installs only if they run the same code and declare the same extension API. */
export function codeDigest(disk: Disk, host: Host): string {
	const files = [
		...runningCode(disk, host),
		join(host.path, "dist/index.d.ts"),
		join(host.path, "dist/core/extensions/types.d.ts"),
	];
	return digest(files.map((file) => (disk.isFile(file) ? digest(readFileSync(file)) : "")).join());
}
