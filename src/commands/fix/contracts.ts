// Keeps contracts in step with repaired code.
import type { Facts } from "../../engine/facts.ts";
import { editRegistry } from "../../inputs/registry/edit.ts";
import type { Repair } from "../../model/repair.ts";
import { Updater } from "../sync/updater.ts";

/** A contract that lists a migrated event or API follows the code. Returns whether a registry changed. */
export function updateContracts(facts: Facts, { migrated }: Repair): boolean {
	const changed = facts.extensions.map((extension) => {
		const { contract, id } = extension;
		const isMigrated = (name: string): boolean =>
			migrated.some((item) => item.extension === id && name.split(/[.:]/).at(-1) === item.symbol);
		if (
			!contract ||
			contract.registry.owner === "package" ||
			![...(contract.provides ?? []), ...(contract.uses ?? [])].some(isMigrated)
		)
			return false;
		return editRegistry(contract.registry.file, (registry) =>
			new Updater(facts, registry, { changes: [], stale: [], leftAlone: [] }, isMigrated).update(extension),
		);
	});
	return changed.includes(true);
}
