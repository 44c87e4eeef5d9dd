// The graph of `requires` and `provides`: cycles, and requirements that nothing meets.

import { ignoreOf } from "../../model/contract.ts";
import { type BoundContract, type Examined, idsOf, locateInContract } from "../../model/extension.ts";
import type { Fault } from "../../model/finding.ts";
import { remember, unique } from "../../util/lists.ts";
import { didYouMean } from "../../util/spelling.ts";
import type { Charged } from "../input.ts";
import { missingFrom } from "./capabilities.ts";

type ProvidersOf = Map<string, Examined[]>;
/** Whether a provider does not supply a capability after all. */
type Fails = (provider: Examined, capability: string) => boolean;

/** `unfit` holds the extensions that will not run. Whatever depends on them joins them, unless it accepts that. */
export function* requirements(
	extensions: Examined[],
	unfit: Set<Examined>,
	isAccepted: (charged: Charged) => boolean,
): Iterable<Charged> {
	const providersOf: ProvidersOf = new Map();
	for (const extension of extensions)
		for (const capability of extension.contract?.provides ?? [])
			remember(providersOf, capability, () => []).push(extension);

	const fails: Fails = (provider, capability) => unfit.has(provider) || lacks(provider, capability);
	const faultsOf = (extension: Examined): Charged[] =>
		unmetBy(extension, providersOf, fails).map((capability) => [
			extension,
			unmet(extension.contract as BoundContract, capability, providersOf),
		]);
	for (let before = -1; before !== unfit.size; ) {
		before = unfit.size;
		for (const extension of extensions)
			if (!unfit.has(extension) && !faultsOf(extension).every(isAccepted)) unfit.add(extension);
	}
	yield* extensions.flatMap(faultsOf);

	const dependenciesOf = (extension: Examined): Examined[] =>
		(extension.contract?.requires ?? [])
			.flatMap((capability) => providersOf.get(capability) ?? [])
			.filter((provider) => provider !== extension);
	yield* cyclesIn(extensions, dependenciesOf).map(cycleFault);
}

function lacks(provider: Examined, capability: string): boolean {
	const isAccepted = provider.contract && ignoreOf(provider.contract, "capability-missing", capability);
	return !isAccepted && missingFrom(provider).includes(capability);
}

function unmetBy(extension: Examined, providersOf: ProvidersOf, fails: Fails): string[] {
	const { requires = [], registry } = extension.contract ?? {};
	return unique(requires).filter((capability) => {
		const providers = providersOf.get(capability);
		if (providers) return providers.every((provider) => provider !== extension && fails(provider, capability));
		// With paths, only some of a registry's extensions are checked. The others are taken at their word.
		return !registry?.contracts.some(({ provides }) => provides?.includes(capability));
	});
}

function unmet(contract: BoundContract, symbol: string, providersOf: ProvidersOf): Fault {
	const providers = providersOf.get(symbol) ?? [];
	const names = idsOf(providers);
	const trouble = providers.every((provider) => lacks(provider, symbol)) ? "does not register it" : "cannot run";
	const supply = "Add it to the provides of the extension that supplies it, or drop the requirement.";
	return {
		code: "requirement-unmet",
		severity: "error",
		evidence: "static",
		symbol,
		location: locateInContract(contract, "requires", contract.requires?.indexOf(symbol) ?? 0),
		message: `It requires ${symbol}, ${names ? `and ${names}, which provides it, ${trouble}` : "which no contract provides"}.`,
		advice: names ? `Repair ${names}.` : (didYouMean(symbol, providersOf.keys()) ?? supply),
	};
}

function cycleFault(cycle: Examined[]): Charged {
	const [first] = cycle as [Examined];
	const symbol = [...cycle, first].map(({ id }) => id).join(" -> ");
	const fault: Fault = {
		code: "requirement-cycle",
		severity: "error",
		evidence: "static",
		symbol,
		location: locateInContract(first.contract as BoundContract, "requires"),
		message: `These require one another: ${symbol}.`,
		advice: "Remove one of the requirements.",
	};
	// A stranger's file never blocks start-up, so the stranger is charged instead of the set-up.
	return [cycle.find(({ contract }) => contract?.registry.owner === "package"), fault];
}

/** One cycle for each edge that leads back into the path being walked. */
function cyclesIn<T>(nodes: T[], next: (node: T) => T[]): T[][] {
	const cycles: T[][] = [];
	const finished = new Set<T>();
	for (const start of nodes) {
		// The path, with the edges that each of its nodes has left.
		const path = new Map<T, T[]>();
		const stack: T[] = [];
		const enter = (node: T): void => {
			path.set(node, [...new Set(next(node))]);
			stack.push(node);
		};
		if (!finished.has(start)) enter(start);
		for (let node = stack.at(-1); node !== undefined; node = stack.at(-1)) {
			const target = path.get(node)?.shift();
			if (target === undefined) {
				finished.add(node);
				path.delete(node);
				stack.pop();
			} else if (path.has(target)) cycles.push(stack.slice(stack.indexOf(target)));
			else if (!finished.has(target)) enter(target);
		}
	}
	return cycles;
}
