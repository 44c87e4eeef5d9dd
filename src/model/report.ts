// The result of a check. schemas/report.schema.json describes the same shape.
import type { FailureMode } from "./contract.ts";
import type { PackageInfo, Scope } from "./extension.ts";
import type { Finding, Severity, Verdict } from "./finding.ts";
import type { Moves } from "./moves.ts";
import type { Repair } from "./repair.ts";

export interface ExtensionReport {
	id: string;
	/** Relative to the working folder. */
	entry: string;
	scope: Scope;
	package?: Omit<PackageInfo, "root">;
	contract: { failureMode: FailureMode; piRange?: string; contractVersion?: number; registry: string } | null;
	verdict: Verdict;
	score: number;
	registrations: string[];
	loadMs: number | null;
	/** What `--exercise` ran of it, in a sentence. */
	rehearsed?: string;
}

export interface Skipped {
	check: string;
	reason: string;
}

export interface Summary {
	extensions: number;
	broken: number;
	atRisk: number;
	unchecked: number;
	errors: number;
	warnings: number;
	notes: number;
	ignored: number;
}

export interface Report extends Moves {
	schemaVersion: 1;
	ok: boolean;
	/** Null where no pi was found. */
	pi: { name: string; version: string; path: string } | null;
	summary: Summary;
	extensions: ExtensionReport[];
	findings: Finding[];
	skipped: Skipped[];
	/** Why the check could not be made in full. The exit code is then 2. */
	error?: { message: string; advice: string };
	/** From `fix`. */
	repair?: Repair;
}

export function exitCodeOf(report: Report): 0 | 1 | 2 {
	if (report.error) return 2;
	return report.ok ? 0 : 1;
}

export function summaryOf(extensions: ExtensionReport[], findings: Finding[], ignored: number): Summary {
	const withVerdict = (wanted: Verdict): number => extensions.filter(({ verdict }) => verdict === wanted).length;
	const withSeverity = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
	return {
		extensions: extensions.length,
		broken: withVerdict("broken"),
		atRisk: withVerdict("at-risk"),
		unchecked: withVerdict("unchecked"),
		errors: withSeverity("error"),
		warnings: withSeverity("warning"),
		notes: withSeverity("note"),
		ignored,
	};
}

/** The report of a check that could not start. */
export function failedReport(error: NonNullable<Report["error"]>): Report {
	const summary = summaryOf([], [], 0);
	const skipped = [{ check: "all", reason: error.message }];
	return { schemaVersion: 1, ok: false, pi: null, summary, extensions: [], findings: [], skipped, error };
}
