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

	/**
	 * Makes any text safe to print, and fits it to the width. Lines after the first are indented like it.
	 * A path or a command is never split, so that it can be copied: one that is too long sticks out.
	 */
	wrap(text: string, lead = ""): string {
		const safe = printable(text);
		const room = this.width - lead.length;
		return indent(fits(safe, room) ? safe : fold(safe, room), lead);
	}

	/** Safe to print, and as long as it is. */
	line(text: string, lead = ""): string {
		return indent(printable(text), lead);
	}

	/** Safe to print, and broken wherever it reaches the edge. */
	code(text: string, lead = ""): string {
		const safe = printable(text);
		const room = this.width - lead.length;
		return indent(fits(safe, room) ? safe : wrapAnsi(safe, room, { hard: true, trim: false }), lead);
	}
}

const wrapAnsi: typeof import("wrap-ansi") = (...args) => load("wrap-ansi")(...args);

/** A command in backticks, or a path with up to two spaces in a folder's name. */
const UNBROKEN = /`[^`\n]+`|[\\/][^\s\\/,;:]{1,80}(?: [^\s\\/,;:.]{1,80}){1,3}(?=[\\/]\S)/g;

function fold(text: string, width: number): string {
	const joined = text.replace(UNBROKEN, (run) => run.replaceAll(" ", "\u00a0"));
	return wrapAnsi(joined, width).replaceAll("\u00a0", " ");
}

function printable(text: string): string {
	return inert(text).replaceAll("\t", "  ");
}

/** Without measuring: these characters are all one column wide. */
function fits(text: string, width: number): boolean {
	return text.split("\n").every((line) => line.length <= width && /^[ -\u04ff\u2010-\u2026]*$/.test(line));
}

function indent(text: string, lead: string): string {
	// GitHub Actions runs a line of output that starts with `::`, or holds `##[`, as a command.
	const lines = text.split("\n").map((line) => line.replace(/^(\s*):(?=:)/, "$1: ").replaceAll("##[", "## ["));
	return lead + lines.join(`\n${" ".repeat(lead.length)}`);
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
