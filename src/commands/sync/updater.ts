// Brings the contracts in a registry's text in line with what the extensions register and use.
import { registers } from "../../checks/contract/capabilities.ts";
import type { Facts } from "../../engine/facts.ts";
import type { RegistryText } from "../../inputs/registry/edit.ts";
import { isExclusive, isRegistered } from "../../model/contract.ts";
import { type BoundContract, type Examined, hasLoaded, registrationsOf } from "../../model/extension.ts";
import { NAME } from "../../platform/self.ts";
import { unique } from "../../util/lists.ts";
import type { Draft } from "./first-contract.ts";

export interface Updates {
	changes: string[];
	/** What only --prune would remove. */
	stale: string[];
	/** The extensions that got no contract, or whose contract was not updated, each with the reason. */
	leftAlone: string[];
}

/** Why its registrations cannot be written down. */
export function gapInKnowledge(extension: Examined): string | undefined {
	if (extension.loads?.some(({ failure }) => failure)) return "it fails to load";
	return hasLoaded(extension) ? extension.unchecked : "it is switched off";
}

/** Whether `--check` holds it to its contract. Plain pi does not load a launcher's, and the doctor's own change with it. */
export function isHeldToContract(extension: Examined): boolean {
	return !extension.entries.some(({ byLauncher }) => byLauncher) && extension.package?.name !== NAME;
}

export class Updater {
	/**
	 * Whether a contract was absent or untrue. What only the source adds does not count,
	 * or each better analysis would fail `--check` on code that has not changed.
	 */
	hasDrift = false;
	private readonly facts: Facts;
	private readonly registry: RegistryText;
	private readonly result: Updates;
	private readonly mayRemove: (name: string) => boolean;
	private readonly claimed: Set<string>;

	constructor(facts: Facts, registry: RegistryText, result: Updates, mayRemove: (name: string) => boolean) {
		this.facts = facts;
		this.registry = registry;
		this.result = result;
		this.mayRemove = mayRemove;
		this.claimed = new Set(
			facts.extensions.flatMap(({ contract }) =>
				contract?.registry.owner === "package" ? [] : (contract?.provides ?? []),
			),
		);
	}

	update(extension: Examined): void {
		if (extension.entries.length === 0) return;
		const gap = gapInKnowledge(extension);
		if (gap) return void this.result.leftAlone.push(`${extension.id}: ${gap}`);
		const contract = extension.contract as BoundContract;
		const { index, provides = [], uses = [], contractVersion = 1 } = contract;

		const added = this.claim([extension]).filter((capability) => !provides.includes(capability));
		const dropped = provides.filter((capability) => isRegistered(capability) && !registers(extension, capability));
		if (this.revise(contract, "provides", added, dropped))
			this.registry.set(index, "contractVersion", contractVersion + 1);

		const used = usesOf([extension]);
		const unused = uses.filter((name) => !used.includes(name));
		const absent = unused.filter((name) => name in this.facts.missingUses);
		// A name that the user added and this pi has is theirs to keep, until they prune.
		const stale = unused.filter((name) => this.mayRemove(name) || absent.includes(name));
		const newlyUsed = used.filter((name) => !uses.includes(name));
		this.revise(contract, "uses", newlyUsed, stale);

		const observed = added.filter((capability) => registrationsOf(extension).includes(capability));
		if (isHeldToContract(extension) && [...observed, ...dropped, ...absent].length > 0) this.hasDrift = true;
	}

	/** Returns the new contract's id. It lists what is registered and used, where that is known in full. */
	add({ group, contract, mode }: Draft): string {
		const taken = this.registry.ids;
		let { id } = contract;
		for (let number = 2; taken.includes(id); number++) id = `${contract.id}-${number}`;
		const lists = group.some(gapInKnowledge) ? {} : { provides: this.claim(group), uses: usesOf(group) };
		this.registry.add({ ...contract, id, ...lists });
		this.result.changes.push(`${id}: new contract, ${mode}`);
		this.hasDrift = true;
		return id;
	}

	/** Returns whether the list changed. */
	private revise(contract: BoundContract, field: "provides" | "uses", added: string[], stale: string[]): boolean {
		const { id, index, [field]: current = [] } = contract;
		const removed = stale.filter(this.mayRemove);
		for (const name of stale) if (!removed.includes(name)) this.result.stale.push(`${id}: no longer ${field} ${name}`);
		if (added.length + removed.length === 0) return false;
		this.registry.setList(index, field, [...current.filter((name) => !removed.includes(name)), ...added]);
		const signed = [...added.map((name) => `+${name}`), ...removed.map((name) => `-${name}`)];
		this.result.changes.push(`${id}: ${field} ${signed.join(", ")}`);
		return true;
	}

	/** What these extensions register, now or later, less the exclusive names that another contract holds. */
	private claim(group: Examined[]): string[] {
		const later = group.flatMap(({ sources }) =>
			sources.flatMap(({ registrations }) =>
				registrations.filter(({ isLate, capability }) => isLate && !capability.includes("*")),
			),
		);
		const all = unique([...group.flatMap(registrationsOf), ...later.map(({ capability }) => capability)])
			.filter(isRegistered)
			.sort();
		const free = all.filter((capability) => !isExclusive(capability) || !this.claimed.has(capability));
		for (const capability of free) this.claimed.add(capability);
		return free;
	}
}

function usesOf(group: Examined[]): string[] {
	return unique(group.flatMap(({ sources }) => sources.flatMap(({ uses }) => uses))).sort();
}
