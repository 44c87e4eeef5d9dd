// What `fix` adds to a report.
import type { Code } from "./codes/index.ts";
import type { Finding, Location } from "./finding.ts";

/** A fault that a migration is for. Its location is the one from before the repair. */
export interface Migrated {
	extension: string;
	code: Code;
	symbol: string;
	location: Location;
}

export interface Repair {
	/** A unified diff. */
	diff: string;
	written: boolean;
	/** `worksFrom` is the first pi release on which the repaired code works. */
	migrated: (Migrated & { worksFrom: string })[];
	heldBack: (Migrated & { reason: string })[];
	/** The new errors for which an extension's files were restored. */
	undoneBy: Finding[];
	/** The version of the user's own pi, where the repaired code needs a newer one. */
	outgrows?: string;
}
