// The report for people: the verdict, a table of the extensions, then each fault once.

import { CODES } from "../model/codes/index.ts";
import type { Verdict } from "../model/finding.ts";
import { type Finding, isError } from "../model/finding.ts";
import type { ExtensionReport, Report } from "../model/report.ts";
import { cacheFolder } from "../platform/cache.ts";
import { isInside } from "../platform/files.ts";
import { NAME } from "../platform/self.ts";
import { groupBy } from "../util/lists.ts";
import { count, oneLine } from "../util/text.ts";
import { showFinding } from "./finding.ts";
import { load, type Style, showPath, type Terminal } from "./terminal.ts";
import { findingsToShow, headline, piCommand, totals } from "./words.ts";

const STYLES: Record<Verdict, Style> = { ok: "green", "at-risk": "yellow", broken: "red", unchecked: "dim" };
/** A load below this is not worth a mention. */
const SLOW_MS = 50;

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
	return `${verdict}\n${terminal.paint("dim", terminal.wrap(place, "  "))}`;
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
	const findingsOf = groupBy(findings, ({ extension }) => extension);
	const has = ({ id }: ExtensionReport, test: (finding: Finding) => unknown): boolean =>
		!!findingsOf.get(id)?.some(test);
	// A newer release does not help a package that is already too new for this pi.
	const outdated = extensions.filter((extension) => has(extension, (finding) => isError(finding) && !finding.addedIn));
	// `sync` cannot describe an extension that does not load.
	const uncontracted = extensions.filter(
		(extension) =>
			has(extension, ({ code }) => code === "uncontracted") && !has(extension, ({ code }) => CODES[code].failsLoad),
	);
	return [
		...(fixable.length > 0 ? [`\`${NAME} fix\` can repair ${fixable.length} of these.`] : []),
		...new Set(outdated.flatMap(renewalOf)),
		...[...groupBy(uncontracted, ({ scope }) => scope)].map(([scope, group]) => {
			return `${count(group.length, `${scope} extension`)} ${group.length === 1 ? "has" : "have"} no contract. \`${NAME} sync${scope === "user" ? " --user" : ""}\` writes ${group.length === 1 ? "it" : "them"}.`;
		}),
	];
}

function renewalOf({ package: info, scope }: ExtensionReport): string[] {
	if (!info?.source) return [];
	const { name, source } = info;
	// `pi update` leaves a pinned npm version as it is.
	const renew = source.startsWith("npm:")
		? piCommand("install", `${source}@latest`, scope)
		: piCommand("update", source);
	return [`${oneLine(name)} is an installed package: try ${renew}, or ${piCommand("remove", source, scope)}.`];
}
