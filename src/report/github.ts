// The report as GitHub Actions annotations.

import { resolve } from "node:path";
import { CODES } from "../model/codes/index.ts";
import type { Finding, Severity } from "../model/finding.ts";
import type { Report } from "../model/report.ts";
import { relativePath } from "../platform/files.ts";
import { groupBy } from "../util/lists.ts";
import { count, inert, oneLine, shorten } from "../util/text.ts";
import { findingsToShow, headline } from "./words.ts";

/** GitHub's limits for one step: the summary's bytes, the annotations of each level, and a message's characters. */
export const LARGEST_JOB_SUMMARY = 2 ** 20;
const MOST_ANNOTATIONS = 10;
const LONGEST_MESSAGE = 4096;

const LEVELS: Record<Severity, string> = { error: "error", warning: "warning", note: "notice" };

/** GitHub wants paths from the repository's root, wherever the step runs. */
export function repositoryPath(file: string): string {
	return relativePath(process.env.GITHUB_WORKSPACE ?? ".", resolve(file));
}

function command(name: string, properties: Record<string, string | number | undefined>, message: string): string {
	const escapeAll = (text: string, special: RegExp): string => inert(text).replace(special, encodeURIComponent);
	const pairs = Object.entries(properties).flatMap(([key, value]) =>
		value === undefined ? [] : [`${key}=${escapeAll(String(value), /[%\n:,]/g)}`],
	);
	return `::${name} ${pairs.join(",")}::${escapeAll(shorten(inert(message), LONGEST_MESSAGE), /[%\n]/g)}`;
}

function annotationOf({ severity, code, extension, location, message, advice }: Finding): string {
	const properties = {
		file: location && repositoryPath(location.file),
		line: location?.line,
		col: location?.column,
		title: `${CODES[code].title} (${code})${extension ? ` in ${extension}` : ""}`,
	};
	return command(LEVELS[severity], properties, `${shorten(message, LONGEST_MESSAGE / 2)}\n${advice}`);
}

/** GitHub drops the annotations past its limit without a word, so the last one counts the rest and the log lists them. */
function annotationsOf(severity: Severity, findings: Finding[], room: number): string[] {
	if (findings.length <= room) return findings.map(annotationOf);
	const rest = findings.slice(room - 1);
	const title = count(rest.length, `more ${severity}`);
	return [
		...findings.slice(0, room - 1).map(annotationOf),
		command(LEVELS[severity], { title }, "The job summary and this step's log list them."),
		...rest.map(({ code, location, message }) => {
			const place = location ? ` ${repositoryPath(location.file)}:${location.line}:${location.column}` : "";
			return logLine(`${severity} ${code}${place}: ${message}`);
		}),
	];
}

function logLine(text: string): string {
	return oneLine(text).replaceAll("##[", "## [");
}

export function github(report: Report, withNotes: boolean): string {
	const { error } = report;
	const failure = error ? [command("error", { title: "Could not check" }, `${error.message}\n${error.advice}`)] : [];
	const annotations = [...groupBy(findingsToShow(report, withNotes), ({ severity }) => severity)].flatMap(
		([severity, findings]) =>
			annotationsOf(severity, findings, MOST_ANNOTATIONS - (severity === "error" ? failure.length : 0)),
	);
	return `${[...annotations, ...failure, logLine(`pi-contract-doctor: ${headline(report)}`)].join("\n")}\n`;
}
