// The rewritten files, in memory.
import { isDeepStrictEqual } from "node:util";
import { createTwoFilesPatch } from "diff";
import { parseSync } from "oxc-parser";
import { applyEdits } from "../../pi/migrations/edits.ts";
import type { Rewriting } from "../../pi/migrations/migrate.ts";
import { readForEditing, readText, relativePath } from "../../platform/files.ts";
import { groupBy, remember } from "../../util/lists.ts";

export interface Rewrite {
	/** The byte-order mark, if the file has one. */
	mark: string;
	before: string;
	after: string;
}

type Edits = Rewriting["edits"];

export class Draft {
	readonly rewrites = new Map<string, Rewrite>();
	private readonly originals = new Map<string, string>();
	private staged: Edits[] = [];

	textOf(file: string): string {
		return this.rewrites.get(file)?.after ?? remember(this.originals, file, () => readText(file));
	}

	/** Whether these edits touch others that are staged. They can then be worked out anew after the commit. */
	collides(edits: Edits): boolean {
		const others = this.staged.flat();
		return (
			!this.has(edits) &&
			edits.some((edit) =>
				others.some(({ file, start, end }) => file === edit.file && start <= edit.end && edit.start <= end),
			)
		);
	}

	/** Why the edits would damage a file, if they would. */
	damageBy(edits: Edits): string | undefined {
		for (const [file, own] of groupBy(edits, ({ file }) => file)) {
			if (!isUtf8(file)) return "The file is not UTF-8, so a rewrite would damage it.";
			const text = this.textOf(file);
			if (errorsIn(file, text, false) > 0) return "The file has a syntax error. Correct that first.";
			const others = this.has(edits) ? [] : this.staged.flat().filter((edit) => edit.file === file);
			if (errorsIn(file, applyEdits(text, [...others, ...own]), true) > errorsIn(file, text, true))
				return "The rewritten code would not be valid.";
		}
		return undefined;
	}

	/** Two faults, or two extensions that share a file, can have one repair. */
	stage(edits: Edits): void {
		if (!this.has(edits)) this.staged.push(edits);
	}

	/** Applies what is staged, and returns the files that changed. */
	commit(): string[] {
		const byFile = groupBy(this.staged.flat(), ({ file }) => file);
		this.staged = [];
		for (const [file, edits] of byFile) {
			const before = this.textOf(file);
			const rewrite = remember(this.rewrites, file, () => ({ mark: readForEditing(file).mark, before, after: before }));
			rewrite.after = applyEdits(before, edits);
		}
		return [...byFile.keys()];
	}

	diff(cwd: string): string {
		const patches = [...this.rewrites].map(([file, { mark, before, after }]) => {
			const name = relativePath(cwd, file);
			return createTwoFilesPatch(`a/${name}`, `b/${name}`, mark + before, mark + after, undefined, undefined, {
				context: 3,
			});
		});
		return patches.map((patch) => patch.replace(/^=+\n/, "")).join("");
	}

	private has(edits: Edits): boolean {
		return this.staged.some((other) => isDeepStrictEqual(other, edits));
	}
}

function isUtf8(file: string): boolean {
	try {
		readForEditing(file);
		return true;
	} catch {
		return false;
	}
}

/** `withScopes` also counts what the grammar alone allows, such as a name that is declared twice. */
function errorsIn(file: string, text: string, withScopes: boolean): number {
	const lang = /\.[cm]?ts$/.test(file) ? "ts" : "tsx";
	return parseSync(file, text, { lang, showSemanticErrors: withScopes }).errors.length;
}
