// Compares what a contract provides with what the extension really registers, in both directions.
import { isExclusive, isRegistered, TOOL_CALL } from "../../model/contract.ts";
import {
	type BoundContract,
	type Examined,
	failureModeOf,
	hasLoaded,
	locateInContract,
	registrationsOf,
} from "../../model/extension.ts";
import type { Fault } from "../../model/finding.ts";
import { groupBy, unique } from "../../util/lists.ts";
import { didYouMean } from "../../util/spelling.ts";
import { type Charged, locateRegistration, matchesCapability, type SetUp, syncCommand } from "../input.ts";

const MOST_NAMED = 4;

/** Whether the extension registers it while loading, or its source shows that it does so later. */
export function registers(extension: Examined, capability: string): boolean {
	const later = extension.sources.flatMap(({ registrations }) => registrations.filter(({ isLate }) => isLate));
	return (
		registrationsOf(extension).includes(capability) ||
		later.some((entry) => matchesCapability(entry.capability, capability))
	);
}

/** What its contract provides, and a load has shown that it does not register. */
export function missingFrom(extension: Examined): string[] {
	const { contract, entries, unchecked } = extension;
	// An author's contract describes the whole package, of which the user may have switched a part off.
	const isWhole = contract?.registry.owner !== "package" || entries.every(({ enabled }) => enabled);
	if (!hasLoaded(extension) || unchecked || !isWhole) return [];
	return unique(contract?.provides ?? []).filter((name) => isRegistered(name) && !registers(extension, name));
}

export function* capabilities({ extensions }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		const { contract } = extension;
		if (!contract?.provides || !hasLoaded(extension)) continue;
		const missing = missingFrom(extension);
		const undeclared = registrationsOf(extension).filter(
			(capability) => isRegistered(capability) && !contract.provides?.includes(capability),
		);
		// The author of an installed package may rename things.
		const mayDrift = !!extension.package?.installed;
		const lost = missing.filter((capability) => !mayDrift || isReliedOn(extension, capability, extensions));
		for (const symbol of lost) yield [extension, missingFault(extension, contract, symbol, undeclared)];
		const dropped = missing.filter((capability) => !lost.includes(capability));
		if (!mayDrift) for (const symbol of undeclared) yield [extension, undeclaredFault(extension, symbol)];
		else if (dropped.length + undeclared.length > 0) yield [extension, drift(extension, contract, dropped, undeclared)];
	}
	yield* declaredTwice(extensions);
}

function isReliedOn(provider: Examined, capability: string, extensions: Examined[]): boolean {
	const isGuard = capability === TOOL_CALL && failureModeOf(provider) === "fatal";
	return isGuard || extensions.some((other) => other !== provider && other.contract?.requires?.includes(capability));
}

function missingFault(extension: Examined, contract: BoundContract, symbol: string, undeclared: string[]): Fault {
	const candidates = undeclared.filter((capability) => !isDeadEvent(extension, capability));
	const repair = extension.package?.installed ? "Install a release that has it" : "Restore the registration";
	const retire = `If it is gone for good, run ${syncCommand(extension, "--prune")}.`;
	return {
		code: "capability-missing",
		severity: "error",
		evidence: "observed",
		symbol,
		location: locateInContract(contract, "provides", contract.provides?.indexOf(symbol) ?? 0),
		message: `The contract provides ${symbol}, and the extension does not register it.`,
		advice: didYouMean(symbol, candidates) ?? `${repair}. ${retire}`,
	};
}

function undeclaredFault(extension: Examined, symbol: string): Fault {
	return {
		code: "capability-undeclared",
		severity: extension.contract?.registry.owner === "package" ? "note" : "warning",
		evidence: "observed",
		symbol,
		location: locateRegistration(extension, symbol),
		message: `It registers ${symbol}, which its contract does not list.`,
		advice: `Run ${syncCommand(extension)}.`,
	};
}

function drift(extension: Examined, contract: BoundContract, dropped: string[], added: string[]): Fault {
	const some = (names: string[]): string =>
		names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "");
	const changes = [dropped.length > 0 && `no longer ${some(dropped)}`, added.length > 0 && `now ${some(added)}`];
	const isAuthors = contract.registry.owner === "package";
	return {
		code: "package-drift",
		severity: "note",
		evidence: "observed",
		location: locateInContract(contract, "provides"),
		message: `It registers other things than its contract lists: ${changes.filter(Boolean).join("; ")}.`,
		advice: isAuthors
			? "Its author can update the contract."
			: `${syncCommand(extension, "--prune")} updates the contract.`,
	};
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
