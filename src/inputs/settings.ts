// Reads and edits single entries of pi's settings.json. pi writes that file too, so the rest is never touched.
import { existsSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import lockfile from "proper-lockfile";
import { CannotCheck, messageOf } from "../model/errors.ts";
import { readForEditing, writeAtomically } from "../platform/files.ts";

const jsonc = createRequire(import.meta.url)("jsonc-parser") as typeof import("jsonc-parser");

/** A source, or a source with filters. */
export type PackageEntry = string | { source: string; extensions?: string[]; autoload?: boolean };

export interface Settings {
	packages?: PackageEntry[];
	extensions?: string[];
	npmCommand?: string[];
	selfUpdateCommand?: string[];
}

/** The path of a value, and what it becomes. Undefined removes it. */
export type SettingsEdit = [path: (string | number)[], value: unknown];

export function sourceOf(entry: PackageEntry): string {
	return typeof entry === "string" ? entry : entry.source;
}

export function readSettings(file: string): Settings {
	return read(file).settings;
}

/** Holds the lock that pi takes, from the reading to the writing. */
export async function editSettings(
	file: string,
	decide: (settings: Settings) => SettingsEdit | undefined,
): Promise<void> {
	mkdirSync(dirname(file), { recursive: true });
	// A pi that was killed leaves its lock behind, which counts for ten seconds.
	const release = await lockfile.lock(file, { realpath: false, retries: { retries: 60, factor: 1, minTimeout: 250 } });
	try {
		const { mark, text, settings } = read(file);
		const edit = decide(settings);
		if (!edit) return;
		const [indentation = "  "] = /^[ \t]+/m.exec(text) ?? [];
		const formattingOptions = { insertSpaces: indentation[0] === " ", tabSize: indentation.length };
		const isOneWord = typeof edit[1] === "string";
		const edits = jsonc.modify(text, ...edit, isOneWord ? {} : { formattingOptions });
		writeAtomically(file, mark + jsonc.applyEdits(text, edits));
	} finally {
		await release();
	}
}

/** Gives the entry that has one of these sources another. Its filters and its place in the list stay. */
export function replaceSource(file: string, known: string[], source: string): Promise<void> {
	return editSettings(file, ({ packages = [] }) => {
		const index = packages.findIndex((entry) => known.includes(sourceOf(entry)));
		const entry = packages[index];
		if (entry === undefined || sourceOf(entry) === source) return undefined;
		return [typeof entry === "string" ? ["packages", index] : ["packages", index, "source"], source];
	});
}

export function listsSource(file: string, known: string[]): boolean {
	return !!readSettings(file).packages?.some((entry) => known.includes(sourceOf(entry)));
}

function read(file: string): { mark: string; text: string; settings: Settings } {
	try {
		const { mark, text } = existsSync(file) ? readForEditing(file) : { mark: "", text: "" };
		return { mark, text: text.trim() ? text : "{}\n", settings: JSON.parse(text.trim() || "{}") ?? {} };
	} catch (error) {
		throw new CannotCheck(`Could not read ${file}: ${messageOf(error)}`, "Correct it. It must be plain JSON in UTF-8.");
	}
}
