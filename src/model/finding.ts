// What the checks find.

/** Every finding code with its title. docs/findings.md has a section for each. */
export const CODES = {
	"load-failed": "Fails to load",
	"load-exited": "Exits while loading",
	"load-hung": "Never finishes loading",
	"load-crashed": "Crashes pi after loading",
	"invalid-provider": "Provider that pi rejects",
	"duplicate-registration": "Name registered twice",
	"duplicate-command": "Command registered twice",
	"shadowed-command": "Command hidden by a built-in",
	"shortcut-clash": "Shortcut already taken",
	"background-work": "Background work started while loading",
	"package-not-installed": "Package not installed",
	"handler-threw": "Event handler throws",
	"missing-module": "Module that this pi does not serve",
	"missing-export": "Export that this pi lacks",
	"missing-member": "Method or property that this pi lacks",
	"missing-event": "Event that this pi never emits",
	"ignored-option": "Option that this pi does not read",
	"deprecated-api": "Deprecated API",
	"changed-api": "API named in a breaking change",
	"changed-behaviour": "Code written for another behaviour",
	"wrong-argument": "Argument of the wrong kind",
	"stale-context": "Context used after its session ended",
	"type-error": "Type error against pi's API",
	"unsupported-by-host": "Feature lost on another host",
	"source-not-analysed": "Source that could not be analysed",
	"entry-missing": "Contracted extension not found",
	"entry-disabled": "Contracted extension that pi does not load",
	"out-of-range": "pi outside the declared range",
	"capability-missing": "Declared capability not registered",
	"capability-undeclared": "Registration missing from the contract",
	"capability-declared-twice": "Capability declared twice",
	"requirement-unmet": "Requirement not met",
	"requirement-cycle": "Requirements form a cycle",
	"uses-missing": "Declared API that this pi lacks",
	"unused-ignore": "Ignore that matches nothing",
	uncontracted: "Extension without a contract",
} as const;

export type Code = keyof typeof CODES;
export type Severity = "error" | "warning" | "note";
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
	use?: UseKind;
	change?: Change;
	/** The release that brings an API which is too new for this pi. */
	addedIn?: string;
	snippet?: { before: string; after: string };
	migration?: Migration;
}

/** A fault as it is reported. Its file path is relative to the working folder. */
export interface Finding extends Omit<Fault, "migration"> {
	/** The extension's id, or null for a fault of the whole set-up. */
	extension: string | null;
	fingerprint: string;
	/** Whether `fix` can repair it. */
	fixable: boolean;
	/** The source lines around the location. `column` is the location's column in `lines`, which are cut where they are long. */
	excerpt?: { firstLine: number; column: number; lines: string[] };
}

/** With one of these pi does not start, or goes down. */
export function stopsPi({ code, severity }: Fault): boolean {
	return (
		severity === "error" &&
		(code.startsWith("load-") || code === "invalid-provider" || code === "duplicate-registration")
	);
}

/** With one of these a `degrade` extension is left out of pi's start. */
export function leavesOut(fault: Fault): boolean {
	const breaksContract =
		/^(entry-missing|out-of-range|capability-missing|requirement-unmet)$/.test(fault.code) && isError(fault);
	return stopsPi(fault) || breaksContract || fault.code === "entry-disabled";
}

export function isError(fault: Pick<Fault, "severity">): boolean {
	return fault.severity === "error";
}

export function startOf(file: string): Location {
	return { file, line: 1, column: 1 };
}
