// Where a registry is, and which entries a contract is about. The watch uses this too, so it imports nothing heavy.
import { existsSync, lstatSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Contract, REGISTRY_FILE } from "../../model/contract.ts";
import { namesPackage } from "../../model/contracted-package.ts";
import type { Entry } from "../../model/extension.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside } from "../../platform/files.ts";

type Place = Pick<Contract, "entry" | "package">;

/** `base` is the agent folder or a project's config folder. */
export function registryIn(base: string): string {
	return join(base, "extensions", REGISTRY_FILE);
}

/** A registry that is one has been lost, which is not the same as having none. */
export function isDanglingLink(path: string): boolean {
	try {
		return !existsSync(path) && lstatSync(path).isSymbolicLink();
	} catch {
		return false;
	}
}

/** The file or folder that a contract in the registry `file` names. */
export function contractPath({ entry }: Place, file: string): string | undefined {
	return entry === undefined ? undefined : resolve(dirname(file), entry.replaceAll("\\", "/"));
}

export function covers(disk: Disk, contract: Place, file: string, entry: Pick<Entry, "path" | "source">): boolean {
	const path = contractPath(contract, file);
	if (path) return isInside(path, entry.path) || isInside(disk.real(path), disk.real(entry.path));
	return !!entry.source && namesPackage(contract, entry.source);
}
