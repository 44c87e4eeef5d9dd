// Reads and parses the files that an entry reaches.
import { setImmediate } from "node:timers/promises";
import type { SourceFile } from "../../analysis/syntax/file.ts";
import { importsOf, isMarkedAsType, type Program, type ResolvedImport } from "../../analysis/syntax/imports.ts";
import { LimitExceeded } from "../../model/errors.ts";
import type { Disk } from "../../platform/disk.ts";
import { expectTree } from "../../platform/heap.ts";
import { remember } from "../../util/lists.ts";
import { fileAt } from "./lookup.ts";
import { parse } from "./parse.ts";
import { resolveImport } from "./resolve.ts";

const MEGABYTE = 2 ** 20;
const LARGEST_FILE = 32 * MEGABYTE;
const LARGEST_PROGRAM = 96 * MEGABYTE;

/** How the known releases serve a specifier. */
export type Serving = (specifier: string) => "always" | "sometimes" | "never";

/** `texts` stand in for the files at those paths. */
export async function readProgram(
	disk: Disk,
	entryPath: string,
	serving: Serving,
	texts?: Map<string, string>,
): Promise<Program> {
	const files = new Map<string, SourceFile>();
	let size = 0;
	const open = (path: string): SourceFile =>
		remember(files, path, () => {
			size += disk.size(path);
			if (disk.size(path) > LARGEST_FILE)
				throw new LimitExceeded(`${path} is larger than ${LARGEST_FILE / MEGABYTE} MB.`);
			if (size > LARGEST_PROGRAM)
				throw new LimitExceeded(`Its files add up to more than ${LARGEST_PROGRAM / MEGABYTE} MB.`);
			expectTree(disk.size(path));
			return parse(path, texts?.get(path) ?? disk.text(path));
		});

	const entry = open(fileAt(disk, entryPath) ?? entryPath);
	const imports: ResolvedImport[] = [];
	const libraries = new Set<string>();
	// The map grows while it is walked.
	for (const file of files.values()) {
		for (const found of importsOf(file)) {
			const { specifier, statement } = found;
			const resolve = (isServed: boolean) => resolveImport(disk, specifier, file.path, isServed, libraries);
			const resolution = resolve(serving(specifier) !== "never");
			const hasOwnCopy = resolution === "pi" && serving(specifier) === "sometimes" && resolve(false) === "opaque";
			const imported =
				typeof resolution === "string" ? resolution : isMarkedAsType(statement) ? "opaque" : open(resolution.file);
			imports.push({ ...found, imported, ...(hasOwnCopy && { hasOwnCopy }) });
			// The probe may be waiting for its next task.
			await setImmediate();
		}
	}
	return { entry, files: [...files.values()], imports, libraries: [...libraries] };
}
