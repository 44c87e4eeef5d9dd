// The report for people: the verdict, what is wrong and what mends it, then a table of the extensions.
import { CODES } from "../model/codes/index.ts";
import type { Finding } from "../model/finding.ts";
import type { ExtensionReport, Report } from "../model/report.ts";
import { cacheFolder } from "../platform/cache.ts";
import { isInside } from "../platform/files.ts";
import { NAME } from "../platform/self.ts";
import { groupBy } from "../util/lists.ts";
import { count, oneLine } from "../util/text.ts";
import { type Detail, showFindings } from "./findings.ts";
import { showTable } from "./table.ts";
import { load, showPath, type Terminal } from "./terminal.ts";
import { findingsToShow, gapsIn, headline, totals } from "./words.ts";

export function loadLibraries(): void {
	for (const name of ["cli-table3", "wrap-ansi", "@babel/code-frame"]) load(name);
}

export function paragraphs(parts: (string | false | undefined)[]): string {
	return `${parts.filter(Boolean).join("\n\n")}\n`;
}

export function showHeadline(terminal: Terminal, report: Report): string {
	const { ok, pi, summary, comparison } = report;
	const isClean = comparison ? comparison.introduced.length === 0 : summary.broken + summary.atRisk === 0;
	const verdict = terminal.paint(
		!ok ? "red" : isClean ? "green" : "yellow",
		terminal.wrap(oneLine(headline(report)), !ok ? "✖ " : isClean ? "✔ " : "! "),
	);
	if (!pi?.path) return verdict;
	const place = isInside(cacheFolder(), pi.path) ? "A copy in the doctor's cache" : showPath(pi.path);
	return `${verdict}\n${terminal.paint("dim", terminal.line(place, "  "))}`;
}

/** What was not checked, and why. */
export function showGaps(terminal: Terminal, report: Report): string {
	const reasons = gapsIn(report).map((gap) => terminal.wrap(gap));
	return [...reasons, ...(report.error ? [showError(terminal, report.error)] : [])].join("\n");
}

export function showError(terminal: Terminal, { message, advice }: { message: string; advice: string }): string {
	return `${terminal.paint("red", terminal.wrap(message))}\n${terminal.wrap(advice, "→ ")}`;
}

export function text(terminal: Terminal, report: Report, detail: Detail = {}): string {
	const footer = [...rehearsals(report), ...tally(report, detail), ...nextSteps(report)];
	return paragraphs([
		showHeadline(terminal, report),
		...showFindings(terminal, report, findingsToShow(report, !!detail.notes), detail),
		report.extensions.length > 0 && showTable(terminal, report, !!detail.verbose),
		[...footer.map((line) => terminal.wrap(line)), showGaps(terminal, report)].filter(Boolean).join("\n"),
	]);
}

function rehearsals({ extensions }: Report): string[] {
	return extensions.flatMap(({ id, rehearsed }) => (rehearsed ? [oneLine(`Exercised ${id}: ${rehearsed}`)] : []));
}

/** The totals, and the flags that show what is left out. */
function tally(report: Report, { notes, verbose }: Detail): string[] {
	const { findings, extensions, summary } = report;
	if (findings.length + summary.ignored === 0) return [];
	const hasShortForm = extensions.some(
		({ package: info, verdict }) => info?.installed && (verdict === "broken" || verdict === "at-risk"),
	);
	const flags = [hasShortForm && !verbose && "--verbose", summary.notes > 0 && !notes && "--notes"].filter(Boolean);
	return [`${totals(report)}.${flags.length > 0 ? ` For more, add ${flags.join(" or ")}.` : ""}`];
}

function nextSteps({ findings, extensions, ok }: Report): string[] {
	const fixable = findings.filter((finding) => finding.fixable && finding.severity !== "note");
	const findingsOf = groupBy(findings, ({ extension }) => extension);
	const has = ({ id }: ExtensionReport, test: (finding: Finding) => unknown): boolean =>
		!!findingsOf.get(id)?.some(test);
	// `sync` cannot describe an extension that does not load.
	const uncontracted = extensions.filter(
		(extension) =>
			has(extension, ({ code }) => code === "uncontracted") && !has(extension, ({ code }) => CODES[code].failsLoad),
	);
	return [
		...(extensions.length === 0 && ok ? [`To search this folder for extensions: \`${NAME} .\``] : []),
		...(fixable.length > 0 ? [`\`${NAME} fix\` can repair ${fixable.length} of these.`] : []),
		...[...groupBy(uncontracted, ({ scope }) => scope)].map(([scope, { length }]) => {
			const command = `\`${NAME} sync${scope === "user" ? " --user" : ""}\``;
			return `${command} writes ${length === 1 ? "a contract" : "contracts"} for ${count(length, `${scope} extension`)}.`;
		}),
	];
}
