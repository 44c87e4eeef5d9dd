// Compares what a contract provides with what the extension really registers, in both directions.
import { isExclusive, isRegistered } from "../../model/contract.ts";
import {
	type BoundContract,
	type Examined,
	hasLoaded,
	locateInContract,
	registrationsOf,
} from "../../model/extension.ts";
import { groupBy } from "../../util/lists.ts";
import { didYouMean } from "../../util/spelling.ts";
import { type Charged, locateRegistration, matchesCapability, type SetUp, syncCommand } from "../input.ts";

/** Whether the extension registers it while loading, or its source shows that it does so later. */
export function registers(extension: Examined, capability: string): boolean {
	const later = extension.sources.flatMap(({ registrations }) => registrations.filter(({ isLate }) => isLate));
	return (
		registrationsOf(extension).includes(capability) ||
		later.some((entry) => matchesCapability(entry.capability, capability))
	);
}

export function* capabilities({ extensions }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		const { contract } = extension;
		if (!contract?.provides || !hasLoaded(extension)) continue;
		const undeclared = registrationsOf(extension).filter(
			(capability) => isRegistered(capability) && !contract.provides?.includes(capability),
		);
		// An author's contract describes the whole package, of which the user may have switched a part off.
		const isWhole = contract.registry.owner !== "package" || extension.entries.every(({ enabled }) => enabled);
		for (const [index, symbol] of contract.provides.entries()) {
			if (!isRegistered(symbol) || registers(extension, symbol) || !isWhole || extension.unchecked) continue;
			const advice =
				didYouMean(
					symbol,
					undeclared.filter((capability) => !isDeadEvent(extension, capability)),
				) ?? `Restore the registration. If it is gone for good, run ${syncCommand(extension, "--prune")}.`;
			const message = `The contract provides ${symbol}, and the extension does not register it.`;
			yield [
				extension,
				{
					code: "capability-missing",
					severity: "error",
					evidence: "observed",
					symbol,
					location: locateInContract(contract, "provides", index),
					message,
					advice,
				},
			];
		}
		for (const symbol of undeclared) {
			const severity = contract.registry.owner === "package" ? "note" : "warning";
			const message = `It registers ${symbol}, which its contract does not list.`;
			yield [
				extension,
				{
					code: "capability-undeclared",
					severity,
					evidence: "observed",
					symbol,
					location: locateRegistration(extension, symbol),
					message,
					advice: `Run ${syncCommand(extension)}.`,
				},
			];
		}
	}
	yield* declaredTwice(extensions);
}

function isDeadEvent({ sources }: Examined, capability: string): boolean {
	return sources.some(({ faults }) =>
		faults.some(({ code, symbol }) => code === "missing-event" && capability === `event:${symbol}`),
	);
}

function* declaredTwice(extensions: Examined[]): Iterable<Charged> {
	const claims = extensions.flatMap((extension) => {
		const contract = extension.contract as BoundContract;
		return contract && contract.registry.owner !== "package"
			? [...new Set(contract.provides)].map((capability) => ({ extension, contract, capability }))
			: [];
	});
	for (const [symbol, group] of groupBy(claims, ({ capability }) => capability)) {
		const last = group.at(-1);
		if (!last || group.length < 2 || symbol.startsWith("event:")) continue;
		// A clash that the load showed is reported from there.
		if (!isExclusive(symbol) && group.every(({ extension }) => registrationsOf(extension).includes(symbol))) continue;
		yield [
			isExclusive(symbol) ? undefined : last.extension,
			{
				code: "capability-declared-twice",
				severity: isExclusive(symbol) ? "error" : "warning",
				evidence: "static",
				symbol,
				location: locateInContract(last.contract, "provides", last.contract.provides?.indexOf(symbol) ?? 0),
				message: `${group.map(({ extension }) => extension.id).join(" and ")} each provide ${symbol}.`,
				advice: "Keep it in one contract.",
			},
		];
	}
}
