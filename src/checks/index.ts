// Runs the checks of loads and contracts, and applies the contracts' ignores.

import type { Code } from "../model/codes/index.ts";
import { CODES } from "../model/codes/index.ts";
import { type Ignore, ignoreOf } from "../model/contract.ts";
import { type Examined, locateInContract } from "../model/extension.ts";
import { type Fault, leavesOut, stopsPi } from "../model/finding.ts";
import { groupBy } from "../util/lists.ts";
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
import { registrationFlaw } from "./load/registration-flaw.ts";
import { withSightings } from "./load/same-cause.ts";
import { sightingsOf } from "./load/session-incident.ts";
import { packageIncomplete } from "./package/package-incomplete.ts";
import { publication } from "./package/publication.ts";

/** A rehearsal can see the faults that these foresee. */
const CODE_CHECKS: SetUpCheck[] = [loadFailure, registrationFlaw, backgroundWork];
const OTHER_CHECKS: SetUpCheck[] = [
	packageNotInstalled,
	packageIncomplete,
	publication,
	entry,
	range,
	capabilities,
	uses,
	nameClash,
];

export const SET_UP_CHECKS = [...CODE_CHECKS, ...OTHER_CHECKS];

function* faultsInCode(setUp: SetUp, unfit: ReadonlySet<Examined>): Iterable<Charged> {
	const foreseen = groupBy(
		CODE_CHECKS.flatMap((check) => [...check(setUp, unfit)]),
		([extension]) => extension,
	);
	for (const extension of setUp.extensions) {
		const own = foreseen.get(extension)?.map(([, fault]) => fault) ?? [];
		for (const fault of withSightings(own, sightingsOf(extension))) yield [extension, fault];
	}
}

/** The contract's ignore that accepts a fault. None can make pi start. */
export function ignoreFor(extension: Examined | undefined, fault: Fault): Ignore | undefined {
	return stopsPi(fault) || !extension?.contract ? undefined : ignoreOf(extension.contract, fault.code, fault.symbol);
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
	const faults: Charged[] = [];
	const unfit = new Set<Examined>();
	for (const check of [faultsInCode, ...OTHER_CHECKS]) {
		for (const [extension, fault] of [...check(setUp, unfit)].filter(isKept)) {
			faults.push([extension, fault]);
			if (extension && leavesOut(fault)) unfit.add(extension);
		}
	}
	// Requirements come last, because they depend on which extensions the other faults rule out.
	const isAccepted = (charged: Charged): boolean => !!ignoreFor(...charged);
	faults.push(...[...requirements(setUp.extensions, unfit, isAccepted)].filter(isKept));
	for (const extension of setUp.extensions)
		for (const fault of unusedIgnores(extension, used)) faults.push([extension, fault]);
	return { faults, ignored };
}

/** Without a load, an ignore may be meant for a finding that could not arise. */
function* unusedIgnores({ contract, loads }: Examined, used: Set<object>): Iterable<Fault> {
	if (!contract || !loads) return;
	for (const [index, ignore] of (contract.ignore ?? []).entries()) {
		if (used.has(ignore)) continue;
		const symbol = [ignore.code, ignore.symbol].filter(Boolean).join(" ");
		yield {
			code: "unused-ignore",
			severity: "note",
			evidence: "static",
			symbol,
			location: locateInContract(contract, "ignore", index),
			message: `The ignore of ${symbol} matches nothing on this pi.`,
			advice: CODES[ignore.code as Code].stopsPi ? "Remove it. No ignore can accept what stops pi." : "Remove it.",
		};
	}
}
