// Findings for a terminal, the worst first: in full for the reader's own code, and in short for an installed package.
import type { Finding } from "../model/finding.ts";
import type { ExtensionReport, Report } from "../model/report.ts";
import { groupBy } from "../util/lists.ts";
import { oneLine } from "../util/text.ts";
import { showFinding } from "./finding.ts";
import { byHarm } from "./harm.ts";
import { accountOf, labelOf, needsNewerPi } from "./packages.ts";
import { showLocation, type Terminal } from "./terminal.ts";

/** How much a report shows. */
export interface Detail {
	notes?: boolean;
	/** Every finding in full, also those of installed packages. */
	verbose?: boolean;
}

type Context = Pick<Report, "pi" | "extensions">;

/** One paragraph for each finding, or for each group of them that is told as one. */
export function showFindings(
	terminal: Terminal,
	report: Context,
	findings: Finding[],
	{ verbose }: Detail = {},
): string[] {
	const extensions = new Map(report.extensions.map((extension) => [extension.id, extension]));
	const ownerOf = ({ extension }: Finding): ExtensionReport | undefined => extensions.get(extension ?? "");
	const paragraphOf = (finding: Finding): unknown => {
		const owner = ownerOf(finding);
		if (verbose || !owner || finding.severity === "note") return finding;
		if (owner.package?.installed) return labelOf(owner);
		return finding.addedIn ? owner : finding;
	};
	return [...groupBy(byHarm(report, findings), paragraphOf)].map(([key, group]) => {
		const [first] = group as [Finding];
		const owner = ownerOf(first);
		if (owner && typeof key === "string") return showPackage(terminal, report, owner, group);
		return group.length > 1 ? showTooNew(terminal, group) : showFinding(terminal, first, verbose);
	});
}

function showPackage(terminal: Terminal, report: Context, extension: ExtensionReport, findings: Finding[]): string {
	const { isBroken, loss, causes, remedy } = accountOf(report, extension, findings);
	return [
		terminal.paint(
			isBroken ? "red" : "yellow",
			terminal.wrap(`${labelOf(extension)}: ${loss}`, isBroken ? "✖ " : "! "),
		),
		...causes.map((cause) => terminal.wrap(cause, "  ")),
		...(remedy ? [terminal.paint("bold", terminal.wrap(remedy, "  → "))] : []),
	].join("\n");
}

/** The uses of a newer pi share one cause, and one upgrade mends them all. */
function showTooNew(terminal: Terminal, findings: Finding[]): string {
	const [{ severity, extension }] = findings as [Finding];
	const places = findings.flatMap(({ location, symbol = "" }) =>
		location ? [`${showLocation(location)}  ${oneLine(symbol)}`] : [],
	);
	return [
		terminal.paint(severity === "error" ? "red" : "yellow", terminal.wrap(oneLine(`${severity} in ${extension}`))),
		terminal.wrap(needsNewerPi(findings) ?? "", "  "),
		...places.map((place) => terminal.paint("dim", terminal.line(place, "    "))),
		terminal.paint("bold", terminal.wrap("Upgrade pi, or test for these before you use them.", "  → ")),
	].join("\n");
}
