// Reads and parses the files that an entry reaches. Parsing runs on ast-grep's threads.
import { createRequire } from "node:module";
import { importsOf, isMarkedAsType, type Program, type ResolvedImport } from "../../analysis/imports.ts";
import { SourceFile } from "../../analysis/tree.ts";
import { LimitExceeded } from "../../model/errors.ts";
import type { Disk } from "../../platform/disk.ts";
import { remember } from "../../util/lists.ts";
import { fileAt, resolveImport } from "./resolve.ts";

// As an ES module, Node would first scan the whole package for its export names.
const { Lang, parseAsync } = createRequire(import.meta.url)("@ast-grep/napi") as typeof import("@ast-grep/napi");

const MEGABYTE = 2 ** 20;
const LARGEST_FILE = 32 * MEGABYTE;
const LARGEST_PROGRAM = 96 * MEGABYTE;

/** Parsed files by path. Sharing one between analyses of the same files saves the parsing. */
export type ParsedFiles = Map<string, Promise<SourceFile>>;

export async function readProgram(
	disk: Disk,
	entryPath: string,
	isServed: (specifier: string) => boolean,
	parsed: ParsedFiles = new Map(),
): Promise<Program> {
	const files = new Map<string, Promise<SourceFile>>();
	const importsByFile = new Map<SourceFile, Promise<ResolvedImport>[]>();
	let size = 0;

	const open = (path: string): Promise<SourceFile> =>
		remember(files, path, async () => {
			size += disk.size(path);
			if (disk.size(path) > LARGEST_FILE)
				throw new LimitExceeded(`${path} is larger than ${LARGEST_FILE / MEGABYTE} MB.`);
			if (size > LARGEST_PROGRAM)
				throw new LimitExceeded(`Its files add up to more than ${LARGEST_PROGRAM / MEGABYTE} MB.`);
			const file = await remember(parsed, path, () => parse(path, disk.text(path)));
			const imports = importsOf(file).map(async (entry): Promise<ResolvedImport> => {
				const resolution = resolveImport(disk, entry.specifier, path, isServed);
				if (typeof resolution === "string") return { ...entry, imported: resolution };
				return {
					...entry,
					imported: entry.statement && isMarkedAsType(entry.statement) ? "opaque" : await open(resolution.file),
				};
			});
			// The loop below meets each failure in its turn.
			for (const pending of imports) pending.catch(() => {});
			importsByFile.set(file, imports);
			return file;
		});

	const entry = await open(fileAt(disk, entryPath) ?? entryPath);
	// The order must not depend on which parse finished first.
	const reached = new Set([entry]);
	const imports: ResolvedImport[] = [];
	for (const file of reached) {
		for (const resolved of await Promise.all(importsByFile.get(file) ?? [])) {
			imports.push(resolved);
			if (typeof resolved.imported !== "string") reached.add(resolved.imported);
		}
	}
	return { entry, files: [...reached], imports };
}

export async function parse(path: string, text: string): Promise<SourceFile> {
	const language = /\.[cm]?ts$/.test(path) ? Lang.TypeScript : path.endsWith(".tsx") ? Lang.Tsx : Lang.JavaScript;
	// The parser's error recovery is very slow on a binary file, which pi refuses anyway.
	const source = (text.slice(0, 8000).match(/[\0\ufffd]/g)?.length ?? 0) > 100 ? "" : text;
	return new SourceFile(path, source, (await parseAsync(language, source)).root());
}
