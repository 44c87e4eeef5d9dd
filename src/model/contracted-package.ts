// Which of pi's package sources a contract is for.
import type { Contract } from "./contract.ts";
import { packageIdentity } from "./extension.ts";

/** `source` is as pi's settings name it. Its version or ref does not matter. */
export function namesPackage(contract: Pick<Contract, "package">, source: string): boolean {
	return contract.package !== undefined && packageIdentity(source) === packageIdentity(contract.package);
}
