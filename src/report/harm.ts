// Orders findings by what they cost the user.
import { type Finding, SEVERITIES, stopsPi } from "../model/finding.ts";
import { isRisk } from "../model/moves.ts";
import type { Report } from "../model/report.ts";
import { GUARD } from "./features.ts";

/** The worst first. Equals keep their order, which is the one in which pi loads them. */
export function byHarm({ extensions }: Pick<Report, "extensions">, findings: Finding[]): Finding[] {
	const core = new Set(extensions.filter(({ contract }) => contract?.failureMode === "fatal").map(({ id }) => id));
	const affects = (finding: Finding, kind: RegExp): boolean => !!finding.affects?.some((name) => kind.test(name));
	const harms: ((finding: Finding) => boolean)[] = [
		stopsPi,
		({ extension }) => extension === null || core.has(extension),
		(finding) => !!finding.affects?.includes(GUARD),
		(finding) => affects(finding, /^provider:/),
		(finding) => affects(finding, /^(command|tool):/),
		() => true,
	];
	const rankOf = (finding: Finding): number =>
		isRisk(finding) ? harms.findIndex((does) => does(finding)) : harms.length;
	return findings.toSorted(
		(a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || rankOf(a) - rankOf(b),
	);
}
