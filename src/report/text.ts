// The report for people: the verdict, a table of the extensions, then each fault once.
import { groupBy } from "../model/lists.ts";
import type { ExtensionReport, Report, Verdict } from "../model/report.ts";
import { count, oneLine, shellWord } from "../model/text.ts";
import { NAME } from "../platform/self.ts";
import { showFinding } from "./finding.ts";
import { load, type Style, showPath, type Terminal } from "./terminal.ts";
import { findingsToShow, headline, totals } from "./words.ts";

const STYLES: Record<Verdict, Style> = { ok: "green", "at-risk": "yellow", broken: "red", unchecked: "dim" };
/** A load below this is not worth a mention. */
const SLOW_MS = 50;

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
	return pi?.path ? `${verdict}\n${terminal.paint("dim", terminal.wrap(showPath(pi.path), "  "))}` : verdict;
}

/** What was not checked, and why. */
export function showGaps(terminal: Terminal, { skipped, error }: Report): string {
	const reasons = skipped
		.filter(({ reason }) => !error?.message.includes(reason))
		.map(({ check, reason }) => terminal.wrap(`Skipped ${check}: ${reason}`));
	return [...reasons, ...(error ? [showError(terminal, error)] : [])].join("\n");
}

export function showError(terminal: Terminal, { message, advice }: { message: string; advice: string }): string {
	return `${terminal.paint("red", terminal.wrap(message))}\n${terminal.wrap(advice, "→ ")}`;
}

export function text(terminal: Terminal, report: Report, withNotes: boolean): string {
	const { extensions, summary } = report;
	const folded = summary.notes > 0 && !withNotes ? " (--notes shows them)" : "";
	const footer = [
		...(report.findings.length + summary.ignored > 0 ? [`${totals(report)}${folded}.`] : []),
		...slowest(extensions),
		...nextSteps(report),
	];
	return paragraphs([
		showHeadline(terminal, report),
		extensions.length > 0 && table(terminal, extensions),
		...findingsToShow(report, withNotes).map((finding) => showFinding(terminal, finding)),
		footer.map((line) => terminal.wrap(line)).join("\n"),
		showGaps(terminal, report),
	]);
}

function table(terminal: Terminal, extensions: ExtensionReport[]): string {
	const Table = load("cli-table3") as typeof import("cli-table3");
	const nameOf = ({ id, package: info }: ExtensionReport): string =>
		oneLine(info?.installed && info.version ? `${id} ${info.version}` : id);
	const widest = Math.max(9, ...extensions.map((extension) => nameOf(extension).replace(/[^ -\u04ff]/g, "..").length));
	const layout = new Table({
		head: ["Extension", "Verdict", "Contract", "Score", "Load"],
		style: { head: [], border: [], compact: true },
		colWidths: [Math.max(11, Math.min(widest + 2, terminal.width - 45))],
		colAligns: ["left", "left", "left", "right", "right"],
	});
	for (const extension of extensions) {
		const { verdict, contract, score, loadMs } = extension;
		layout.push([
			nameOf(extension),
			terminal.paint(STYLES[verdict], verdict),
			contract?.failureMode ?? "none",
			score,
			loadMs === null ? "-" : `${loadMs} ms`,
		]);
	}
	return layout.toString();
}

function slowest(extensions: ExtensionReport[]): string[] {
	// The first load also pays for the loader's own start.
	const slow = extensions
		.filter(({ loadMs }) => (loadMs ?? 0) >= SLOW_MS)
		.sort((a, b) => (b.loadMs ?? 0) - (a.loadMs ?? 0));
	return slow.length > 0 && extensions.length > 1
		? [
				`Slowest to load: ${slow
					.slice(0, 3)
					.map(({ id, loadMs }) => `${oneLine(id)} (${loadMs} ms)`)
					.join(", ")}.`,
			]
		: [];
}

function nextSteps({ findings, extensions }: Report): string[] {
	const fixable = findings.filter((finding) => finding.fixable && finding.severity !== "note");
	const packages = extensions.flatMap(({ verdict, package: info }) =>
		verdict === "broken" && info?.source ? [shellWord(oneLine(info.source))] : [],
	);
	const uncontracted = extensions.filter(({ id }) =>
		findings.some((finding) => finding.code === "uncontracted" && finding.extension === id),
	);
	return [
		...(fixable.length > 0 ? [`\`${NAME} fix\` can repair ${fixable.length} of these.`] : []),
		...[...new Set(packages)].map(
			(source) => `${source} is an installed package: try \`pi update ${source}\`, or \`pi remove ${source}\`.`,
		),
		...[...groupBy(uncontracted, ({ scope }) => scope)].map(([scope, group]) => {
			return `${count(group.length, `${scope} extension`)} ${group.length === 1 ? "has" : "have"} no contract. \`${NAME} sync${scope === "user" ? " --user" : ""}\` writes ${group.length === 1 ? "it" : "them"}.`;
		}),
	];
}
