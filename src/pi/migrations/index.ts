// Gives each fault that has one its mechanical repair.
import type { Fault } from "../../model/finding.ts";
import type { Past } from "../past.ts";

export interface MigrationInput {
	past: Past;
	/** The files that the extension reaches. */
	files: string[];
	textOf(file: string): string;
}

export async function withMigrations(faults: Fault[], _input: MigrationInput): Promise<Fault[]> {
	return faults;
}
