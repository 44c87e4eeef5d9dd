// Prints a report in the chosen format, and sets the exit code.
import { appendFileSync, statSync } from "node:fs";
import { messageOf } from "../model/errors.ts";
import { exitCodeOf, failedReport, type Report } from "../model/report.ts";
import type { Detail } from "../report/findings.ts";
import type { Terminal } from "../report/terminal.ts";
import { withoutSecrets } from "../util/secrets.ts";
import type { Format } from "./invocation.ts";
import { print } from "./print.ts";

export interface Presentation extends Detail {
	/** The text format of a command that has its own. */
	text?: (terminal: Terminal, report: Report, detail: Detail) => string;
}

export async function output(whole: Report, format: Format, presentation: Presentation = {}): Promise<void> {
	// The engine's part is redacted already, but not what a command has added to it.
	const report = withoutSecrets(whole);
	const withNotes = !!presentation.notes;
	process.exitCode = exitCodeOf(report);
	if (format === "json") return print((await import("../report/json.ts")).json(report));
	if (format === "sarif") return print((await import("../report/sarif.ts")).sarif(report, withNotes));
	if (format === "text") return outputText(report, presentation);
	const { markdown } = await import("../report/markdown.ts");
	if (format === "markdown") return print(markdown(report, withNotes));
	const { github, LARGEST_JOB_SUMMARY } = await import("../report/github.ts");
	print(github(report, withNotes));
	const file = process.env.GITHUB_STEP_SUMMARY;
	if (!file) return;
	try {
		const room = LARGEST_JOB_SUMMARY - (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
		appendFileSync(file, markdown(report, withNotes, room));
	} catch (error) {
		process.stderr.write(`Could not write the job summary: ${messageOf(error)}\n`);
	}
}

/** Loads the text report's code while the probe works. The delay keeps it out of the way of the probe's start. */
export function prepareOutput(format: Format): void {
	const warmUp = async (): Promise<void> => (await import("../report/text.ts")).loadLibraries();
	if (format === "text") setTimeout(warmUp, 120).unref();
}

async function outputText(report: Report, presentation: Presentation = {}): Promise<void> {
	const [{ Terminal }, { text, showError }] = await Promise.all([
		import("../report/terminal.ts"),
		import("../report/text.ts"),
	]);
	if (!report.pi && report.error) process.stderr.write(`${showError(new Terminal(process.stderr), report.error)}\n`);
	else print((presentation.text ?? text)(new Terminal(process.stdout), report, presentation));
}

export async function outputFailure(error: NonNullable<Report["error"]>, format: Format): Promise<void> {
	// These formats go to a file, and nobody would see the cause.
	if (format === "sarif" || format === "markdown") await outputText(withoutSecrets(failedReport(error)));
	await output(failedReport(error), format);
}
