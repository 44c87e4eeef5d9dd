// The sentences that several formats share.
import type { Finding, Verdict } from "../model/finding.ts";
import type { ExtensionReport, Report } from "../model/report.ts";
import { groupBy } from "../util/lists.ts";
import { count, someOf } from "../util/text.ts";
import { byHarm } from "./harm.ts";
import { comparisonHeadline } from "./moves/headline.ts";

export function headline(report: Report): string {
	const { summary, pi, comparison, error, ok } = report;
	if (!pi) return "Could not check.";
	if (comparison) return comparisonHeadline(report, comparison);
	const all = count(summary.extensions, "extension");
	const on = `on pi ${pi.version}`;
	if (summary.broken > 0)
		return `${summary.broken} of ${all} ${summary.broken === 1 ? "is" : "are"} broken ${on}${ok ? ", but only optional ones" : ""}.`;
	if (error) return `Could not fully check ${shareUnchecked(report)}${all} ${on}.`;
	if (!ok && summary.errors > 0) return `The set-up has ${count(summary.errors, "error")} ${on}.`;
	if (!ok) return `${count(summary.warnings, "warning")} ${on}, and warnings are set to fail.`;
	if (summary.extensions === 0) return `No extensions to check ${on}.`;
	const state = hasGap(report, "load")
		? `No errors in the source of ${all}`
		: `${all} ${summary.extensions === 1 ? "works" : "work"}`;
	return `${state} ${on}${summary.atRisk > 0 ? `, ${summary.atRisk} with warnings` : ""}.`;
}

/** Such as "2 of ", where only some are to blame. */
function shareUnchecked(report: Report): string {
	const { length } = report.extensions.filter(({ id }) => hasGap(report, id));
	return length > 0 && length < report.extensions.length ? `${length} of ` : "";
}

function hasGap({ skipped }: Report, check: string): boolean {
	return skipped.some((gap) => gap.check === check);
}

/** A verdict as people read it. */
export type Standing = Verdict | "source ok";

/** An extension whose source is clean is `unchecked` in a static report only because it was not loaded. */
export function standingOf(report: Report, { id, verdict }: ExtensionReport): Standing {
	const isClean = verdict === "unchecked" && hasGap(report, "load") && !hasGap(report, id);
	return isClean ? "source ok" : verdict;
}

/** What was not checked, with each reason once. The report's error may have given one already. */
export function gapsIn({ skipped, error }: Report): string[] {
	const untold = skipped.filter(({ reason }) => !error?.message.includes(reason));
	return [...groupBy(untold, ({ reason }) => reason)].map(
		([reason, gaps]) =>
			`Skipped ${someOf(
				gaps.map(({ check }) => check),
				1,
			)}: ${reason}`,
	);
}

/** What a reader of this report should act on: for a comparison, only what the move introduces. */
export function findingsToShow(report: Report, withNotes: boolean): Finding[] {
	const all = report.findings.filter(({ severity }) => withNotes || severity !== "note");
	return byHarm(report, report.comparison?.introduced ?? all);
}

export function totals({ summary: { errors, warnings, notes, ignored } }: Report): string {
	return [
		count(errors, "error"),
		count(warnings, "warning"),
		count(notes, "note"),
		...(ignored > 0 ? [`${ignored} ignored`] : []),
	].join(", ");
}
