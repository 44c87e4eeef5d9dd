// What the commands about other releases add to a report.
import { CODES } from "./codes/index.ts";
import { type Finding, isError, type Verdict } from "./finding.ts";
import type { Host } from "./host.ts";
import type { Plan } from "./plan.ts";

export interface Moves {
	/** From `compare`. */
	comparison?: Comparison;
	/** From `range`. */
	ranges?: SupportedRange[];
	/** From `range`: the releases on which every extension works. Null where there is none. */
	setUpRange?: string | null;
	/** From `range`. */
	peerRanges?: PeerRange[];
	/** From `upgrade`. */
	plan?: Plan;
}

export type MoveVerdict = "safe" | "risky" | "breaks";

/** Whether a finding that a move introduces keeps it from being safe. */
export function isRisk({ code, severity }: Pick<Finding, "code" | "severity">): boolean {
	return severity === "error" || (severity === "warning" && !CODES[code].stillWorks);
}

export function verdictOnMove(introduced: Finding[]): MoveVerdict {
	if (introduced.some(isError)) return "breaks";
	return introduced.some(isRisk) ? "risky" : "safe";
}

export interface Comparison {
	from: Pick<Host, "name" | "version" | "path">;
	verdict: MoveVerdict;
	introduced: Finding[];
	resolved: Finding[];
	registrations: { extension: string; gained: string[]; lost: string[] }[];
	/** The entries between the two releases that touch this code. */
	changelog: { version: string; text: string; extensions: string[] }[];
	/** For each installed package that breaks. `latest` is null where npm could not be asked. */
	updates: { package: string; installed: string; latest: string | null }[];
}

/** The first error on a release just outside a range. */
export interface Bound extends Pick<Finding, "code" | "symbol" | "message" | "location"> {
	version: string;
}

export interface SupportedRange {
	extension: string;
	/** Null where it works on no release. */
	piRange: string | null;
	tested: { version: string; verdict: Verdict; evidence: "observed" | "static" }[];
	bounds: Bound[];
	/** With --write: whether a contract now holds it. */
	written?: boolean;
	/** What the contract holds. Unlike `piRange`, it has no end where the newest release works. */
	stored?: string;
}

/** A package's `peerDependencies` beside what was found. Each range is null where it holds no release. */
export interface PeerRange {
	package: string;
	/** The one of pi's packages that it names. */
	peer: string;
	declared: string;
	allowedButBroken: string | null;
	workingButExcluded: string | null;
	suggested: string | null;
}
