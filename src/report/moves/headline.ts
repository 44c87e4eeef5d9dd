// The verdict on a move to another pi, in one sentence.
import gte from "semver/functions/gte.js";
import { type Finding, isError } from "../../model/finding.ts";
import { type Comparison, isRisk } from "../../model/moves.ts";
import type { Report } from "../../model/report.ts";
import { unique } from "../../util/lists.ts";
import { count } from "../../util/text.ts";

export function comparisonHeadline({ pi, error }: Report, { from, verdict, introduced }: Comparison): string {
	const to = pi?.version ?? from.version;
	const move = `${gte(to, from.version) ? "upgrade" : "downgrade"} from pi ${from.version} to ${to}`;
	if (verdict === "breaks") return `Not safe to ${move}: it breaks ${ownersOf(introduced.filter(isError))}.`;
	if (error) return `Could not tell whether it is safe to ${move}.`;
	const risks = introduced.filter(isRisk);
	if (verdict === "risky") return `Risky to ${move}: ${count(risks.length, "new warning")} for ${ownersOf(risks)}.`;
	const deprecations = `, with ${count(introduced.length, "new deprecation")} for ${ownersOf(introduced)}`;
	return `Safe to ${move}${introduced.length > 0 ? deprecations : ""}.`;
}

function ownersOf(findings: Finding[]): string {
	return unique(findings.map(({ extension }) => extension ?? "the registry")).join(", ");
}
