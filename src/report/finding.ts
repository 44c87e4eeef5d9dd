// One finding for a terminal: where, why, the code, and what to write instead.
import type { Finding, Severity } from "../model/finding.ts";
import { inert, oneLine } from "../util/text.ts";
import { lostFeatures } from "./features.ts";
import { load, type Style, showLocation, type Terminal } from "./terminal.ts";

const STYLES: Record<Severity, Style> = { error: "red", warning: "yellow", note: "cyan" };

export function showFinding(terminal: Terminal, finding: Finding, withFingerprint = false): string {
	const { severity, code, extension, location, message, advice, snippet, thrownAt } = finding;
	const loss = severity !== "note" && lostFeatures([finding]);
	const lines = [
		terminal.paint(
			STYLES[severity],
			terminal.wrap(oneLine(`${severity} ${code}${extension ? ` in ${extension}` : ""}`)),
		),
		location && terminal.paint("dim", terminal.line(showLocation(location), "  ")),
		terminal.wrap(loss ? `${message}\n${severity === "error" ? "Breaks" : "Affects"} ${loss}.` : message, "  "),
		codeFrame(terminal, finding),
		thrownAt && thrownAt.file !== location?.file && terminal.line(`It throws at ${showLocation(thrownAt)}`, "  "),
		terminal.paint("bold", terminal.wrap(advice, "  → ")),
		...(snippet?.before.split("\n").map((line) => terminal.paint("red", terminal.code(line, "    - "))) ?? []),
		...(snippet?.after.split("\n").map((line) => terminal.paint("green", terminal.code(line, "    + "))) ?? []),
		withFingerprint && terminal.paint("dim", terminal.line(`Fingerprint ${finding.fingerprint}`, "  ")),
	];
	return lines.filter(Boolean).join("\n");
}

function codeFrame(terminal: Terminal, { excerpt, location }: Finding): string | undefined {
	if (!excerpt || !location) return undefined;
	const { codeFrameColumns } = load("@babel/code-frame") as typeof import("@babel/code-frame");
	const source = "\n".repeat(excerpt.firstLine - 1) + excerpt.lines.map(inert).join("\n").trimEnd();
	const frame = codeFrameColumns(
		source,
		{ start: { line: location.line, column: excerpt.column } },
		{ linesAbove: location.line - excerpt.firstLine, linesBelow: 2 },
	);
	return frame
		.split("\n")
		.map((line) => terminal.paint(line.startsWith(">") ? "bold" : "dim", terminal.code(line, "  ")))
		.join("\n");
}
