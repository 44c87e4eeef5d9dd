// The report as SARIF 2.1.0, for code scanning.
import { CODES } from "../model/codes/index.ts";
import type { Report } from "../model/report.ts";
import { NAME, ownVersion } from "../platform/self.ts";
import { unique } from "../util/lists.ts";
import { inert } from "../util/text.ts";
import { repositoryPath } from "./github.ts";
import { json } from "./json.ts";
import { findingsToShow } from "./words.ts";

/** In a SARIF message, brackets make a link and braces a placeholder. */
function message(text: string): { text: string } {
	return {
		text: inert(text)
			.replace(/[\\[\]]/g, "\\$&")
			.replace(/[{}]/g, "$&$&"),
	};
}

export function sarif(report: Report, withNotes: boolean): string {
	const shown = findingsToShow(report, withNotes);
	const findings = shown.filter(({ location }) => location);
	const codes = unique(findings.map(({ code }) => code));
	const rules = codes.map((id) => ({
		id,
		shortDescription: { text: CODES[id].title },
		help: { text: `Run \`${NAME} explain ${id}\`.` },
	}));
	const results = findings.map(({ code, severity, location, fingerprint, extension, advice, message: text }) => ({
		ruleId: code,
		ruleIndex: codes.indexOf(code),
		level: severity,
		message: message(`${text} ${advice}`),
		locations: location && [
			{
				physicalLocation: {
					artifactLocation: { uri: repositoryPath(location.file).split("/").map(encodeURIComponent).join("/") },
					region: { startLine: location.line, startColumn: location.column },
				},
			},
		],
		partialFingerprints: { "piContractDoctor/v1": fingerprint },
		properties: { extension },
	}));
	// Code scanning rejects a result that has no place in a file.
	const placeless = shown.filter(({ location }) => !location);
	const notifications = [...placeless, ...(report.error ? [{ severity: "error", ...report.error }] : [])].map(
		({ severity, message: text, advice }) => ({ level: severity, message: message(`${text} ${advice}`) }),
	);
	const run = {
		tool: { driver: { name: NAME, version: ownVersion(), rules } },
		invocations: [{ executionSuccessful: !report.error, toolExecutionNotifications: notifications }],
		columnKind: "utf16CodeUnits",
		results,
	};
	return json({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}
