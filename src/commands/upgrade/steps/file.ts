// Rewrites one of the user's files: a repair, or a registry.
import { existsSync, readFileSync } from "node:fs";
import { CannotCheck } from "../../../model/errors.ts";
import { writeAtomically } from "../../../platform/files.ts";
import type { FileStep, StepKind } from "./step.ts";

/** With its byte-order mark. Undefined where there is no file. */
export function contentsOf(file: string): string | undefined {
	return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

export const fileStep: StepKind<FileStep> = {
	describe: ({ file }) => `the text of ${file}`,
	apply({ file, before, after }) {
		if (contentsOf(file) !== before)
			throw new CannotCheck(`${file} changed while the plan was being made.`, "Run upgrade again.");
		writeAtomically(file, after);
	},
	isEditedSince: ({ file, before, after }) => ![before, after].some((text) => text === contentsOf(file)),
	revert({ file, before }) {
		if (contentsOf(file) !== before) writeAtomically(file, before);
	},
};
