// The graph of `requires` and `provides`: cycles, and requirements that nothing meets.
import { type BoundContract, type Examined, locateInContract } from "../../model/extension.ts";
import { groupBy } from "../../model/lists.ts";
import { didYouMean } from "../../model/spelling.ts";
import type { Charged } from "../input.ts";

/** `unfit` holds the extensions that will not run. Whatever depends on them joins them. */
export function* requirements(extensions: Examined[], unfit: Set<Examined>): Iterable<Charged> {
	const contracted = extensions.filter((extension) => extension.contract);
	const offers = contracted.flatMap(
		(extension) => extension.contract?.provides?.map((capability) => ({ capability, extension })) ?? [],
	);
	const offersOf = groupBy(offers, ({ capability }) => capability);
	const providersOf = (capability: string): Examined[] =>
		offersOf.get(capability)?.map(({ extension }) => extension) ?? [];
	// With paths, only some of a registry's extensions are checked. The others are taken at their word.
	const isPromised = ({ registry }: BoundContract, capability: string): boolean =>
		providersOf(capability).length === 0 && registry.contracts.some(({ provides }) => provides?.includes(capability));

	const reported = new Set<string>();
	for (let before = -1; before !== unfit.size; ) {
		before = unfit.size;
		for (const extension of contracted) {
			const contract = extension.contract as BoundContract;
			for (const [index, symbol] of (contract.requires ?? []).entries()) {
				const providers = providersOf(symbol);
				if (
					providers.some((provider) => provider === extension || !unfit.has(provider)) ||
					isPromised(contract, symbol)
				)
					continue;
				if (reported.has(`${extension.id} ${symbol}`) || !reported.add(`${extension.id} ${symbol}`)) continue;
				unfit.add(extension);
				const names = providers.map(({ id }) => id).join(" and ");
				const message = `It requires ${symbol}, ${names ? `and ${names}, which provides it, cannot run` : "which no contract provides"}.`;
				const advice = names
					? `Repair ${names}.`
					: (didYouMean(symbol, offersOf.keys()) ??
						"Add it to the provides of the extension that supplies it, or drop the requirement.");
				yield [
					extension,
					{
						code: "requirement-unmet",
						severity: "error",
						evidence: "static",
						symbol,
						location: locateInContract(contract, "requires", index),
						message,
						advice,
					},
				];
			}
		}
	}

	const dependenciesOf = (extension: Examined): Examined[] =>
		extension.contract?.requires?.flatMap((capability) =>
			providersOf(capability).filter((provider) => provider !== extension),
		) ?? [];
	for (const cycle of cyclesIn(contracted, dependenciesOf)) {
		const [first] = cycle as [Examined];
		const symbol = [...cycle, first].map(({ id }) => id).join(" -> ");
		// A stranger's file never blocks start-up.
		const stranger = cycle.find(({ contract }) => contract?.registry.owner === "package");
		const location = locateInContract(first.contract as BoundContract, "requires");
		yield [
			stranger,
			{
				code: "requirement-cycle",
				severity: "error",
				evidence: "static",
				symbol,
				location,
				message: `These require one another: ${symbol}.`,
				advice: "Remove one of the requirements.",
			},
		];
	}
}

/** One cycle for each edge that leads back into the path being walked. */
export function cyclesIn<T>(nodes: T[], next: (node: T) => T[]): T[][] {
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
