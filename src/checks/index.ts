// Runs the checks of loads and contracts, and applies the contracts' ignores.
import type { Ignore } from "../model/contract.ts";
import { type Examined, locateInContract } from "../model/extension.ts";
import { type Fault, leavesOut, stopsPi } from "../model/finding.ts";
import { capabilities } from "./contract/capabilities.ts";
import { entry } from "./contract/entry.ts";
import { range } from "./contract/range.ts";
import { requirements } from "./contract/requirements.ts";
import { uses } from "./contract/uses.ts";
import type { Charged, SetUp, SetUpCheck } from "./input.ts";
import { backgroundWork } from "./load/background-work.ts";
import { loadFailure } from "./load/load-failure.ts";
import { nameClash } from "./load/name-clash.ts";
import { packageNotInstalled } from "./load/package-not-installed.ts";
import { sessionIncident } from "./load/session-incident.ts";

export const SET_UP_CHECKS: SetUpCheck[] = [
	loadFailure,
	nameClash,
	backgroundWork,
	packageNotInstalled,
	sessionIncident,
	entry,
	range,
	capabilities,
	uses,
];

/** The contract's ignore that accepts a fault. None can make pi start. */
export function ignoreFor(extension: Examined | undefined, fault: Fault): Ignore | undefined {
	return stopsPi(fault)
		? undefined
		: extension?.contract?.ignore?.find(
				({ code, symbol }) => code === fault.code && (symbol === undefined || symbol === fault.symbol),
			);
}

export function checkSetUp(setUp: SetUp): { faults: Charged[]; ignored: number } {
	const used = new Set<object>();
	let ignored = 0;
	const isKept = ([extension, fault]: Charged): boolean => {
		const ignore = ignoreFor(extension, fault);
		if (!ignore) return true;
		used.add(ignore);
		ignored++;
		return false;
	};
	const faults = SET_UP_CHECKS.flatMap((check) => [...check(setUp)]).filter(isKept);
	// Requirements come last, because they depend on which extensions the other faults rule out.
	const unfit = new Set(faults.flatMap(([extension, fault]) => (extension && leavesOut(fault) ? [extension] : [])));
	faults.push(...[...requirements(setUp.extensions, unfit)].filter(isKept));
	for (const extension of setUp.extensions)
		faults.push(...unusedIgnores(extension, used).map((fault): Charged => [extension, fault]));
	return { faults, ignored };
}

function unusedIgnores({ contract }: Examined, used: Set<object>): Fault[] {
	return (contract?.ignore ?? []).flatMap((ignore, index) => {
		if (!contract || used.has(ignore)) return [];
		const symbol = [ignore.code, ignore.symbol].filter(Boolean).join(" ");
		const location = locateInContract(contract, "ignore", index);
		return [
			{
				code: "unused-ignore",
				severity: "note",
				evidence: "static",
				symbol,
				location,
				message: `The ignore of ${symbol} matches nothing on this pi.`,
				advice: "Remove it.",
			},
		];
	});
}
