// The sentences that several formats share.
import gte from "semver/functions/gte.js";
import type { Scope } from "../model/extension.ts";
import { type Finding, isError } from "../model/finding.ts";
import type { Report } from "../model/report.ts";
import { unique } from "../util/lists.ts";
import { count, oneLine, shellWord } from "../util/text.ts";

export function headline(report: Report): string {
	const { summary, pi, comparison, error, ok } = report;
	if (!pi) return "Could not check.";
	if (comparison) {
		const move = `${gte(pi.version, comparison.from.version) ? "upgrade" : "downgrade"} from pi ${comparison.from.version} to ${pi.version}`;
		const { introduced } = comparison;
		if (introduced.some(isError)) return `Not safe to ${move}: it breaks ${ownersOf(introduced.filter(isError))}.`;
		if (error) return `Could not tell whether it is safe to ${move}.`;
		const warnings = `, with ${count(introduced.length, "new warning")} for ${ownersOf(introduced)}`;
		return `Safe to ${move}${introduced.length > 0 ? warnings : ""}.`;
	}
	const all = count(summary.extensions, "extension");
	const on = `on pi ${pi.version}`;
	if (summary.broken > 0)
		return `${summary.broken} of ${all} ${summary.broken === 1 ? "is" : "are"} broken ${on}${ok ? ", but only optional ones" : ""}.`;
	if (error) return `Could not fully check ${all} ${on}.`;
	if (!ok) return `The contracts do not hold ${on}.`;
	if (summary.extensions === 0) return `No extensions to check ${on}.`;
	const state = report.skipped.some(({ check }) => check === "load")
		? `No errors in the source of ${all}`
		: `${all} ${summary.extensions === 1 ? "works" : "work"}`;
	return `${state} ${on}${summary.atRisk > 0 ? `, ${summary.atRisk} with warnings` : ""}.`;
}

function ownersOf(findings: Finding[]): string {
	return unique(findings.map(({ extension }) => extension ?? "the registry")).join(", ");
}

/** One of pi's package commands, ready to paste. */
export function piCommand(verb: string, source: string, scope?: Scope): string {
	return `\`pi ${verb}${scope === "project" ? " -l" : ""} ${shellWord(oneLine(source))}\``;
}

/** What a reader of this report should act on: for a comparison, only what the move introduces. */
export function findingsToShow(report: Report, withNotes: boolean): Finding[] {
	return report.comparison?.introduced ?? report.findings.filter(({ severity }) => withNotes || severity !== "note");
}

export function totals({ summary: { errors, warnings, notes, ignored } }: Report): string {
	return [
		count(errors, "error"),
		count(warnings, "warning"),
		count(notes, "note"),
		...(ignored > 0 ? [`${ignored} ignored`] : []),
	].join(", ");
}
