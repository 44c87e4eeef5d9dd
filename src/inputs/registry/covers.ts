// Which entries a contract is about. The watch uses this too, so it imports nothing heavy.
import { dirname, resolve } from "node:path";
import type { Contract } from "../../model/contract.ts";
import { type Entry, packageIdentity } from "../../model/extension.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside } from "../../platform/files.ts";

type Place = Pick<Contract, "entry" | "package">;

/** The file or folder that a contract in the registry `file` names. */
export function contractPath({ entry }: Place, file: string): string | undefined {
	return entry === undefined ? undefined : resolve(dirname(file), entry.replaceAll("\\", "/"));
}

export function covers(disk: Disk, contract: Place, file: string, entry: Pick<Entry, "path" | "source">): boolean {
	const path = contractPath(contract, file);
	if (path) return isInside(path, entry.path) || isInside(disk.real(path), disk.real(entry.path));
	return !!entry.source && namesPackage(contract, entry.source);
}

/** Whether the contract is for the package that pi's settings name as `source`, in any version. */
export function namesPackage(contract: Place, source: string): boolean {
	return contract.package !== undefined && packageIdentity(source) === packageIdentity(contract.package);
}
