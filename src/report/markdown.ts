// The report as Markdown, for a job summary or a pull request.
import type { Finding } from "../model/finding.ts";
import type { Report } from "../model/report.ts";
import { inert, oneLine } from "../util/text.ts";
import { findingsToShow, headline, totals } from "./words.ts";

/** Foreign text as plain prose: no markup, no link, and no mention of a person or an issue. */
export function prose(text: string): string {
	return oneLine(text)
		.replace(/[\\`*_[\]<>|~&!$]/g, "\\$&")
		.replace(/[@#](?=\w)|:(?=\/\/)|\bwww(?=\.)|\bGH(?=-\d)/gi, "$&\u200b")
		.replace(/^[-+=#]/, "\\$&");
}

/** Its fence is longer than any inside it. */
export function codeBlock(text: string, language = "text"): string {
	const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
	return `${fence}${language}\n${inert(text)}\n${fence}`;
}

export function findingMarkdown({
	severity,
	code,
	extension,
	location,
	message,
	advice,
	excerpt,
	snippet,
}: Finding): string {
	const signed = (sign: string, text: string): string => text.replace(/^/gm, `${sign} `);
	return [
		`### ${severity}: ${code}${extension ? ` in ${prose(extension)}` : ""}`,
		location && prose(`${location.file}:${location.line}:${location.column}`),
		prose(message),
		excerpt && codeBlock(excerpt.lines.join("\n"), "ts"),
		`**What to do:** ${prose(advice)}`,
		snippet && codeBlock(`${signed("-", snippet.before)}\n${signed("+", snippet.after)}`, "diff"),
	]
		.filter(Boolean)
		.join("\n\n");
}

export function markdown(report: Report, withNotes: boolean): string {
	const { extensions, skipped, error, ranges, repair } = report;
	const row = (cells: (string | number)[]): string => `| ${cells.map((cell) => prose(String(cell))).join(" | ")} |`;
	const table = (head: string[], rows: (string | number)[][]): string =>
		[row(head), `|${" --- |".repeat(head.length)}`, ...rows.map(row)].join("\n");
	const parts = [
		`## ${prose(headline(report))}`,
		error && `${codeBlock(error.message)}\n\n${prose(error.advice)}`,
		extensions.length > 0 &&
			table(
				["Extension", "Verdict", "Contract", "Score"],
				extensions.map(({ id, verdict, contract, score }) => [id, verdict, contract?.failureMode ?? "none", score]),
			),
		ranges?.length &&
			table(
				["Extension", "Works on pi"],
				ranges.map(({ extension, piRange }) => [extension, piRange ?? "none"]),
			),
		repair?.diff && codeBlock(repair.diff, "diff"),
		...findingsToShow(report, withNotes).map(findingMarkdown),
		report.pi && `${totals(report)}.`,
		report.pi && skipped.map(({ check, reason }) => `- Skipped ${prose(check)}: ${prose(reason)}`).join("\n"),
	];
	return `${parts.filter(Boolean).join("\n\n")}\n`;
}
