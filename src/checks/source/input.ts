// What every source check is given.
import type { Fault, Severity } from "../../model/finding.ts";
import type { Profile } from "../../model/profile.ts";
import { Fate, type Reading } from "./reading.ts";

export type SourceCheck = (reading: Reading, profile?: Profile) => Iterable<Fault>;

/** Of a fault that is an error wherever it certainly happens. */
export function severityBy(fate: Fate): Severity {
	if (fate === Fate.Certain) return "error";
	return fate > Fate.Avoided ? "warning" : "note";
}
