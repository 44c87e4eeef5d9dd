// Marks the faults that `fix` can repair. It runs in every check, so it does no work that it can leave out.
import type { Fault } from "../../model/finding.ts";
import type { MigrationInput } from "./migrate.ts";

/** A larger file is a bundle. It is slow to parse, and its source is the place to repair it. */
const LARGEST_FILE = 500_000;

export async function withMigrations(faults: Fault[], input: MigrationInput): Promise<Fault[]> {
	const isInOwnCode = ({ location }: Fault): boolean => !!location && !/[\\/]node_modules[\\/]/.test(location.file);
	const migrate = faults.some(isInOwnCode) && (await import("./migrate.ts")).migrator(input, LARGEST_FILE);
	return faults.map((fault) => {
		const attempt = migrate && isInOwnCode(fault) ? migrate(fault) : undefined;
		return { ...fault, migration: attempt && "edits" in attempt ? attempt : undefined };
	});
}
