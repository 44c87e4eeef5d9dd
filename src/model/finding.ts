// What the checks find.
import { CODES, type Code } from "./codes/index.ts";

export type Severity = "error" | "warning" | "note";
export type Verdict = "ok" | "at-risk" | "broken" | "unchecked";
export type Evidence = "observed" | "static" | "changelog";
export type ChangeKind = "removed" | "renamed" | "deprecated" | "changed";
export type UseKind = "runtime-call" | "import-value" | "import-type";

export const SEVERITIES: readonly Severity[] = ["error", "warning", "note"];

/** Lines and columns count from 1. */
export interface Location {
	file: string;
	line: number;
	column: number;
}

export interface Change {
	kind: ChangeKind;
	version?: string;
	replacement?: string;
	/** The entry in pi's changelog. */
	entry?: string;
}

/** Replaces the characters from `start` up to `end` of a file's text. */
export interface Edit {
	start: number;
	end: number;
	text: string;
}

/** A mechanical repair of the finding's file. */
export interface Migration {
	edits: Edit[];
	/** The first pi release on which the repaired code works. */
	worksFrom: string;
}

/** What a check returns. Its file path is absolute. */
export interface Fault {
	code: Code;
	severity: Severity;
	evidence: Evidence;
	symbol?: string;
	location?: Location;
	message: string;
	advice: string;
	/** Where it throws, if that is not its location. */
	thrownAt?: Location;
	/** It throws while the extension loads, so a load that succeeds disproves it. */
	throwsAtLoad?: true;
	use?: UseKind;
	/** The capabilities whose code leads there, such as `command:review` or `provider:kilo`. */
	affects?: string[];
	change?: Change;
	/** The release that brings an API which is too new for this pi. */
	addedIn?: string;
	snippet?: { before: string; after: string };
	migration?: Migration;
	/** Every place in the location's file that has this fault, the location included. */
	places?: Location[];
	/** The surface type that lacks or has changed `symbol`. */
	owner?: string;
}

/** A fault as it is reported. Its file path is relative to the working folder. */
export interface Finding extends Omit<Fault, "migration" | "places" | "owner" | "throwsAtLoad"> {
	/** The extension's id, or null for a fault of the whole set-up. */
	extension: string | null;
	fingerprint: string;
	/** Whether `fix` can repair it. */
	fixable: boolean;
	/** The source lines around the location. `column` is the location's column in `lines`, which are cut where they are long. */
	excerpt?: { firstLine: number; column: number; lines: string[] };
}

/** With one of these pi does not start, or goes down. */
export function stopsPi(fault: Pick<Fault, "code" | "severity">): boolean {
	return isError(fault) && !!CODES[fault.code].stopsPi;
}

/** With one of these a `degrade` extension is left out of pi's start. */
export function leavesOut(fault: Pick<Fault, "code" | "severity">): boolean {
	const when = CODES[fault.code].leavesOut;
	return stopsPi(fault) || when === "always" || (when === "as-error" && isError(fault));
}

export function isError(fault: Pick<Fault, "severity">): boolean {
	return fault.severity === "error";
}

export function startOf(file: string): Location {
	return { file, line: 1, column: 1 };
}
