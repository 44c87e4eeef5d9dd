// The installed packages that a load rests on.
import type { Disk } from "../../platform/disk.ts";
import { findPackage, manifestIn } from "../../platform/packages.ts";
import { fileInPackage } from "./lookup.ts";

/** A remembered load must not outlive the removal or update of one of these packages, nor of one that they depend on. */
export function watchLibraries(disk: Disk, folders: string[]): void {
	const reached = new Set(folders);
	for (const folder of reached) {
		const { dependencies, optionalDependencies } = manifestIn(disk, folder) ?? {};
		fileInPackage(disk, folder, ".");
		for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
			const dependency = findPackage(disk, folder, name);
			if (dependency) reached.add(dependency);
		}
	}
}
