// The source lines around a finding: cut to one width, and without secrets.
import type { Finding, Location } from "../model/finding.ts";
import { mask, unmask } from "../util/secrets.ts";

const LINES_AROUND = 2;
const WIDTH = 66;
/** How far into a minified line secrets are looked for, on each side of the finding. */
const SEARCHED = 4000;

export function excerptAt(lines: string[], { line, column }: Location): Finding["excerpt"] {
	if (line > lines.length) return undefined;
	const firstLine = Math.max(1, line - LINES_AROUND);
	const start = Math.max(0, column - SEARCHED);
	// The line above may hold the name that shows a value to be secret.
	const searched = [lines[firstLine - 2] ?? "", ...lines.slice(firstLine - 1, line + LINES_AROUND)];
	const [, ...masked] = mask(searched.map((text) => text.slice(start, column + SEARCHED)).join("\n")).split("\n");
	const widen = (text: string): string => text.replaceAll("\t", "  ");
	const around = masked.map(widen);
	const lead = widen(masked[line - firstLine]?.slice(0, column - 1 - start) ?? "");
	const indentation = Math.min(
		lead.length,
		...around.filter((text) => text.trim()).map((text) => text.length - text.trimStart().length),
	);
	const from = lead.length - indentation > WIDTH - 20 ? lead.length - 30 : indentation;
	const cut = (text: string): string => {
		const head = text.slice(0, from).trim() ? "…" : text.slice(from, from + 1);
		const tail = text.length > from + WIDTH ? "…" : "";
		return unmask(head + text.slice(from + 1, from + WIDTH) + tail).toWellFormed();
	};
	return { firstLine, column: cut(lead).length + 1, lines: around.map(cut) };
}
