// Marks the faults that `fix` can repair. It runs in every check, so it does no work that it can leave out.
import type { Fault } from "../../model/finding.ts";
import type { MigrationInput } from "./migrate.ts";

/** A larger file is a bundle. It is slow to parse, and its source is the place to repair it. */
const LARGEST_FILE = 500_000;

export async function withMigrations(faults: Fault[], input: MigrationInput): Promise<Fault[]> {
	const migrate = faults.some(isCandidate) && (await import("./migrate.ts")).migrator(input, LARGEST_FILE);
	const migrationOf = (fault: Fault): Fault["migration"] => {
		try {
			const attempt = migrate && isCandidate(fault) ? migrate(fault) : undefined;
			return attempt && "edits" in attempt ? attempt : undefined;
		} catch {
			// A bug in a recipe must not cost the extension its verdict. `fix` itself reports it.
			return undefined;
		}
	};
	return faults.map((fault) => ({ ...fault, migration: migrationOf(fault) }));
}

function isCandidate({ location, severity, code }: Fault): boolean {
	const isInOwnCode = !!location && !/[\\/]node_modules[\\/]/.test(location.file);
	return isInOwnCode && (severity !== "note" || code === "deprecated-api");
}
