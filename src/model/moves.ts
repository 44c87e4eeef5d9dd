// What the commands about other releases add to a report.
import type { Finding, Verdict } from "./finding.ts";
import type { Host } from "./host.ts";

export interface Moves {
	/** From `compare`. */
	comparison?: Comparison;
	/** From `range`. */
	ranges?: SupportedRange[];
}

export interface Comparison {
	from: Pick<Host, "name" | "version" | "path">;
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
}
