// Prints a report in the chosen format, and sets the exit code.
import { appendFileSync } from "node:fs";
import { messageOf } from "../model/errors.ts";
import { exitCodeOf, failedReport, type Report } from "../model/report.ts";
import type { Format } from "./invocation.ts";
import { print } from "./print.ts";

export async function output(report: Report, format: Format, withNotes = false): Promise<void> {
	process.exitCode = exitCodeOf(report);
	if (format === "json") return print((await import("../report/json.ts")).json(report));
	if (format === "sarif") return print((await import("../report/sarif.ts")).sarif(report, withNotes));
	if (format === "text") return outputText(report, withNotes);
	const summary = (await import("../report/markdown.ts")).markdown(report, withNotes);
	if (format === "markdown") return print(summary);
	print((await import("../report/github.ts")).github(report, withNotes));
	try {
		if (process.env.GITHUB_STEP_SUMMARY) appendFileSync(process.env.GITHUB_STEP_SUMMARY, summary);
	} catch (error) {
		process.stderr.write(`Could not write the job summary: ${messageOf(error)}\n`);
	}
}

/** Loads the text report's code while the probe works. The delay keeps it out of the way of the probe's start. */
export function prepareOutput(format: Format): void {
	const warmUp = async (): Promise<void> => (await import("../report/text.ts")).loadLibraries();
	if (format === "text") setTimeout(warmUp, 120).unref();
}

async function outputText(report: Report, withNotes: boolean): Promise<void> {
	const [{ Terminal }, { text, showError }] = await Promise.all([
		import("../report/terminal.ts"),
		import("../report/text.ts"),
	]);
	const { comparison, ranges, repair, pi, error } = report;
	const terminal = new Terminal(process.stdout);
	if (!pi && error) return void process.stderr.write(`${showError(new Terminal(process.stderr), error)}\n`);
	if (!comparison && !ranges && !repair) return print(text(terminal, report, withNotes));
	const { comparisonText, diffText, rangesText, repairText } = await import("../report/upgrade-text.ts");
	if (comparison) print(comparisonText(terminal, report, comparison));
	if (ranges) print(rangesText(terminal, report, ranges));
	if (repair) print(diffText(terminal, repair.diff) + (repair.diff && "\n") + repairText(terminal, report, repair));
}

export async function outputFailure(error: NonNullable<Report["error"]>, format: Format): Promise<void> {
	// These formats go to a file, and nobody would see the cause.
	if (format === "sarif" || format === "markdown") await outputText(failedReport(error), false);
	await output(failedReport(error), format);
}
