// The report as GitHub Actions annotations.

import { resolve } from "node:path";
import { CODES } from "../model/codes/index.ts";
import type { Report } from "../model/report.ts";
import { relativePath } from "../platform/files.ts";
import { inert, oneLine } from "../util/text.ts";
import { findingsToShow, headline } from "./words.ts";

/** GitHub wants paths from the repository's root, wherever the step runs. */
export function repositoryPath(file: string): string {
	return relativePath(process.env.GITHUB_WORKSPACE ?? ".", resolve(file));
}

function command(name: string, properties: Record<string, string | number | undefined>, message: string): string {
	const escapeAll = (text: string, special: RegExp): string => inert(text).replace(special, encodeURIComponent);
	const pairs = Object.entries(properties).flatMap(([key, value]) =>
		value === undefined ? [] : [`${key}=${escapeAll(String(value), /[%\n:,]/g)}`],
	);
	return `::${name} ${pairs.join(",")}::${escapeAll(message, /[%\n]/g)}`;
}

export function github(report: Report, withNotes: boolean): string {
	const annotations = findingsToShow(report, withNotes).map(
		({ severity, code, extension, location, message, advice }) => {
			const properties = {
				file: location && repositoryPath(location.file),
				line: location?.line,
				col: location?.column,
				title: `${CODES[code].title} (${code})${extension ? ` in ${extension}` : ""}`,
			};
			return command(severity === "note" ? "notice" : severity, properties, `${message}\n${advice}`);
		},
	);
	if (report.error)
		annotations.push(command("error", { title: "Could not check" }, `${report.error.message}\n${report.error.advice}`));
	return `${[...annotations, `pi-contract-doctor: ${oneLine(headline(report)).replaceAll("##[", "## [")}`].join("\n")}\n`;
}
