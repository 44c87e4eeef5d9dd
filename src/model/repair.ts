// What `fix` adds to a report.
import type { Finding, Location } from "./finding.ts";

export interface Migrated {
	extension: string;
	symbol: string;
	location: Location;
}

export interface Repair {
	/** A unified diff. */
	diff: string;
	written: boolean;
	migrated: Migrated[];
	heldBack: (Migrated & { reason: string })[];
	/** The new errors for which the files were restored. */
	undoneBy: Finding[];
}
