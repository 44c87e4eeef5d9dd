// Colour and line wrapping for a terminal.
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { resolve, sep } from "node:path";
import { styleText } from "node:util";
import type { Location } from "../model/finding.ts";
import { inert, oneLine } from "../util/text.ts";

/** Loads a CommonJS library when it is first needed. Most reports need only some of them. */
export const load = createRequire(import.meta.url);

export type Style = "red" | "yellow" | "green" | "dim" | "bold" | "cyan";

export class Terminal {
	readonly width: number;
	private readonly hasColour: boolean;

	constructor({ isTTY, columns }: { isTTY?: boolean; columns?: number } = {}) {
		this.width = isTTY && columns ? Math.max(40, Math.min(columns, 120)) : 80;
		this.hasColour = !!isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
	}

	paint(style: Style, text: string): string {
		return this.hasColour
			? text
					.split("\n")
					.map((line) => styleText(style, line, { validateStream: false }))
					.join("\n")
			: text;
	}

	/** Makes any text safe to print, and fits it to the width. Lines after the first are indented like it. */
	wrap(text: string, lead = ""): string {
		const safe = inert(text).replaceAll("\t", "  ");
		const room = this.width - lead.length;
		const fits = safe.split("\n").every((line) => line.length <= room && /^[ -\u04ff\u2010-\u2026]*$/.test(line));
		const lines = (fits ? safe : fold(safe, room)).split("\n");
		// GitHub Actions runs a line of output that starts with `::`, or holds `##[`, as a command.
		return lines
			.map(
				(line, index) =>
					(index === 0 ? lead : " ".repeat(lead.length)) +
					line.replace(/^(\s*):(?=:)/, "$1: ").replaceAll("##[", "## ["),
			)
			.join("\n");
	}
}

/** A command in backticks stays on one line where it fits, so that it can be copied. */
function fold(text: string, width: number): string {
	const joined = text.replace(/`[^`\n]+`/g, (code) => (code.length < width ? code.replaceAll(" ", "\u00a0") : code));
	return (load("wrap-ansi") as typeof import("wrap-ansi"))(joined, width, { hard: true }).replaceAll("\u00a0", " ");
}

/** A path from the report, from the home folder where that is shorter. */
export function showPath(path: string): string {
	const absolute = resolve(path);
	const fromHome = absolute.startsWith(homedir() + sep) ? `~${absolute.slice(homedir().length)}` : absolute;
	return oneLine(fromHome.length < path.length ? fromHome : path);
}

export function showLocation({ file, line, column }: Location): string {
	return `${showPath(file)}:${line}:${column}`;
}
