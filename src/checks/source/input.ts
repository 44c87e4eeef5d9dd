// What every source check is given.
import type { Fault, Severity } from "../../model/finding.ts";
import type { Profile } from "../../model/profile.ts";
import type { Access } from "../../model/summary.ts";
import { Fate, type Reading } from "./reading.ts";

export type SourceCheck = (reading: Reading, profile?: Profile) => Iterable<Fault>;

/** Of a fault that is an error wherever it certainly happens. */
export function severityBy(fate: Fate): Severity {
	if (fate === Fate.Certain) return "error";
	return fate > Fate.Avoided ? "warning" : "note";
}

/** The warning for a read that gives `undefined` on every pi. `lack` says who has no such name, and where. */
export function alwaysUndefined(reading: Reading, { name, site }: Access, lack: string, advice: string): Fault {
	return {
		code: "missing-member",
		severity: "warning",
		evidence: "static",
		use: "runtime-call",
		symbol: name,
		...reading.placeOf(site),
		message: `${lack}, so this is always undefined.`,
		advice,
	};
}
