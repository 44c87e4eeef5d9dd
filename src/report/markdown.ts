// The report as Markdown, for a job summary or a pull request.
import type { Finding } from "../model/finding.ts";
import type { Report } from "../model/report.ts";
import { inert, oneLine } from "../util/text.ts";
import { lostFeatures } from "./features.ts";
import { rowsOf } from "./table.ts";
import { findingsToShow, gapsIn, headline, totals } from "./words.ts";

/** Foreign text as one line without markup. */
export function escaped(text: string): string {
	return oneLine(text)
		.replace(/[\\`*_[\]<>|~&!$]/g, "\\$&")
		.replace(/^[-+=#]/, "\\$&");
}

/** For a reader who gets Markdown as it is written. A code block stays as it is. */
export function unescaped(markdown: string): string {
	return markdown.replace(/^(`{3,}).*\n[\s\S]*?^\1$|\\([^\w\s]|_)/gm, (whole, _fence, character) => character ?? whole);
}

/** Foreign text as plain prose on GitHub: no markup, no link, and no mention of a person or an issue. */
export function prose(text: string): string {
	return escaped(text).replace(/[@#](?=\w)|:(?=\/\/)|\bwww(?=\.)|\bGH(?=-\d)/gi, "$&\u200b");
}

/** Its fence is longer than any inside it. */
export function codeBlock(text: string, language = "text"): string {
	const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
	return `${fence}${language}\n${inert(text)}\n${fence}`;
}

export function findingMarkdown(finding: Finding): string {
	const { severity, code, extension, location, message, advice, excerpt, snippet } = finding;
	const lost = lostFeatures([finding]);
	const signed = (sign: string, text: string): string => text.replace(/^/gm, `${sign} `);
	return [
		`### ${severity}: ${code}${extension ? ` in ${prose(extension)}` : ""}`,
		location && prose(`${location.file}:${location.line}:${location.column}`),
		prose(message),
		lost && `**Affects:** ${prose(lost)}`,
		excerpt && codeBlock(excerpt.lines.join("\n"), "ts"),
		`**What to do:** ${prose(advice)}`,
		snippet && codeBlock(`${signed("-", snippet.before)}\n${signed("+", snippet.after)}`, "diff"),
	]
		.filter(Boolean)
		.join("\n\n");
}

/** `room` is in bytes. What does not fit is left out whole, the least harmful first, and the text says so. */
export function markdown(report: Report, withNotes: boolean, room = Infinity): string {
	const { extensions, error, ranges, repair } = report;
	const row = (cells: string[]): string => `| ${cells.map(prose).join(" | ")} |`;
	const table = (head: string[], rows: string[][]): string =>
		[row(head), `|${" --- |".repeat(head.length)}`, ...rows.map(row)].join("\n");
	const opening = [
		`## ${prose(headline(report))}`,
		error && `${codeBlock(error.message)}\n\n${prose(error.advice)}`,
		extensions.length > 0 &&
			table(
				["Extension", "Verdict", "Contract"],
				rowsOf(report).map(({ label, standing, contract }) => [label, standing, contract]),
			),
		ranges?.length &&
			table(
				["Extension", "Works on pi"],
				ranges.map(({ extension, piRange }) => [extension, piRange ?? "none"]),
			),
		repair?.diff && codeBlock(repair.diff, "diff"),
	];
	const closing = report.pi
		? [
				`${totals(report)}.`,
				gapsIn(report)
					.map((gap) => `- ${prose(gap)}`)
					.join("\n"),
			]
		: [];
	const parts = [...opening, ...findingsToShow(report, withNotes).map(findingMarkdown), ...closing];
	return within(
		room,
		parts.flatMap((part) => part || []),
	);
}

function within(room: number, parts: string[]): string {
	const whole = `${parts.join("\n\n")}\n`;
	if (Buffer.byteLength(whole) <= room) return whole;
	const notice = "The rest does not fit here. `--format markdown` prints all of it.\n";
	let left = room - notice.length;
	if (left < 0) return "";
	const kept: string[] = [];
	for (const part of parts) {
		const size = Buffer.byteLength(`${part}\n\n`);
		if (size > left) continue;
		left -= size;
		kept.push(part);
	}
	return [...kept, notice].join("\n\n");
}
