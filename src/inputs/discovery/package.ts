// Finds the package that an entry belongs to, and where its author's registry may be.

import { basename, dirname, join } from "node:path";
import { REGISTRY_FILE } from "../../model/contract.ts";
import { type Entry, type PackageInfo, packageIdentity } from "../../model/extension.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside } from "../../platform/files.ts";
import { manifestIn, packageAround } from "../../platform/packages.ts";
import { isInNodeModules } from "../../util/paths.ts";
import { isOfferedBy } from "./conventions.ts";

export function packageOf(disk: Disk, { path, scope, source, packageRoot }: Entry): PackageInfo | undefined {
	const around =
		scope === "path" || isInNodeModules(path)
			? packageAround(disk, disk.isFolder(path) ? path : dirname(path))
			: undefined;
	const root = packageRoot ?? around;
	const manifest = root ? manifestIn(disk, root) : undefined;
	const identity = source && packageIdentity(source);
	const installed = !!identity || isInNodeModules(disk.real(path)) || /[\\/]\.\w+[\\/](agent[\\/])?git[\\/]/.test(path);
	if (!root) return undefined;
	const isPartOfIt = (): boolean => isOfferedBy(disk, root, path) || isInside(join(root, "extensions"), path);
	if (!(installed || (manifest && source) || (manifest?.pi && isPartOfIt()))) return undefined;
	const repository = typeof manifest?.repository === "string" ? manifest.repository : manifest?.repository?.url;
	const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
	return {
		root,
		name: text(manifest?.name) ?? basename(root),
		version: text(manifest?.version),
		repository: text(repository) ?? (identity?.startsWith("git:") ? identity.slice(4) : undefined),
		source: identity,
		installed,
	};
}

/** Where a registry for this entry may be: beside its package.json, or in the folder that lists it. */
export function registriesNear(disk: Disk, entry: Entry): string[] {
	const [root, folder] = [packageOf(disk, entry)?.root, dirname(entry.path)];
	const folders = [root ? [root, folder] : [], entry.scope === "path" ? [folder, dirname(folder)] : []].flat();
	return folders.map((folder) => join(folder, REGISTRY_FILE));
}
