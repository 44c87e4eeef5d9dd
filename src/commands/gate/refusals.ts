// The reasons for which the gate does not start pi.

import { extensionsWith, faultsOf, type Outcome } from "../../engine/verdict.ts";
import { CONTRACT_CODES } from "../../model/codes/contract.ts";
import { type Examined, failureModeOf, idsOf } from "../../model/extension.ts";
import { type Fault, isError, leavesOut, stopsPi } from "../../model/finding.ts";
import type { Report } from "../../model/report.ts";
import { oneLine, shorten } from "../../util/text.ts";
import type { LaunchOptions, Refusal } from "./launch.ts";

/** A core extension that is broken or unchecked, or contracts that do not hold together. */
export function refuseBrokenCore(outcome: Outcome): Refusal | undefined {
	const { facts, faults } = outcome;
	if (facts.obstacle) return { start: false, ...facts.obstacle };
	const broken = facts.extensions.filter(
		(extension) =>
			failureModeOf(extension) === "fatal" && (extension.unchecked || faultsOf(faults, extension).some(isError)),
	);
	if (broken.length === 0 && !faultsOf(faults, undefined).some(breaksContracts)) return undefined;
	const [settingsError] = facts.discovery.settingsErrors;
	return {
		start: false,
		message: causeOf(broken) + (settingsError ? ` pi cannot read ${settingsError}` : ""),
		advice: "Repair it, then start again.",
		report: errorsOf(outcome.report, broken),
	};
}

/** Any other error of the whole set-up does not keep pi from working. */
function breaksContracts(fault: Fault): boolean {
	return isError(fault) && fault.code in CONTRACT_CODES;
}

function causeOf(broken: Examined[]): string {
	if (broken.length === 0) return "The contracts do not hold.";
	const subject = broken.length > 1 ? `extensions ${idsOf(broken)} are` : `extension ${idsOf(broken)} is`;
	const reason = broken.find(({ unchecked }) => unchecked)?.unchecked;
	return `The core ${subject} ${reason ? `unchecked. ${reason}` : "broken."}`;
}

/** Uncontracted extensions that would stop pi, unless the user agrees to start without them. */
export async function refuseStrays(outcome: Outcome, { skipBroken, ask }: LaunchOptions): Promise<Refusal | undefined> {
	const strays = extensionsWith(outcome, stopsPi).filter(({ contract }) => !contract);
	if (strays.length === 0 || skipBroken) return undefined;
	const causes = strays.map((extension) => {
		const message = faultsOf(outcome.faults, extension).find(stopsPi)?.message ?? "";
		return shorten(oneLine(`${extension.id} is broken. ${message}`), 300);
	});
	if (await ask?.(`${causes.join("\n")}\nStart without ${oneLine(idsOf(strays))}?`)) return undefined;
	return {
		start: false,
		message: `${idsOf(strays)} would stop pi.`,
		advice: "Repair it, or start without it: `pi-contract-doctor run --skip-broken`.",
		report: errorsOf(outcome.report, strays),
	};
}

/** Keeps the errors of these extensions, of the set-up, and of whatever they may require. */
function errorsOf(report: Report, extensions: Examined[]): Report {
	const ids = new Set<string | null>([null, ...extensions.map(({ id }) => id)]);
	const errors = report.findings.filter(isError);
	const needsOthers = errors.some(({ code, extension }) => code === "requirement-unmet" && ids.has(extension));
	const findings = errors.filter(
		(error) => ids.has(error.extension) || (needsOthers && (leavesOut(error) || error.code === "capability-missing")),
	);
	return { ...report, findings };
}
