// Finds the recipe for each fault, and runs it.
import type { Fault } from "../../model/finding.ts";
import { remember } from "../../util/lists.ts";
import type { Past } from "../past.ts";
import { type FileEdit, Hit, type Recipe } from "./hit.ts";
import { authStorage, modelApiKey } from "./recipes/credentials.ts";
import { promptOfCustomRun, sessionEvent } from "./recipes/events.ts";
import { executeOrder } from "./recipes/execute.ts";
import { commandPath, movedExport, oldScope, renamed, skillSource, supportsXhigh } from "./recipes/names.ts";
import { providerContext } from "./recipes/provider-context.ts";
import { sessionIdHeader, variableName } from "./recipes/providers.ts";
import { defaultFolders, modelRuntime, sessionFolder, toolNames } from "./recipes/sessions.ts";
import { azureProvider, commandSource, editorKeybindings, keybindingId } from "./recipes/strings.ts";
import { cachedLines, emptyRenderer, emptySchema } from "./recipes/tools.ts";
import { Refusal } from "./refusal.ts";
import { Source } from "./source.ts";

/** A fault gets the first that matches. */
const RECIPES: Recipe[] = [
	oldScope,
	sessionEvent,
	promptOfCustomRun,
	executeOrder,
	emptySchema,
	emptyRenderer,
	cachedLines,
	modelApiKey,
	authStorage,
	variableName,
	sessionIdHeader,
	providerContext,
	modelRuntime,
	toolNames,
	defaultFolders,
	sessionFolder,
	editorKeybindings,
	keybindingId,
	commandSource,
	azureProvider,
	supportsXhigh,
	commandPath,
	skillSource,
	renamed,
	movedExport,
];

export interface MigrationInput {
	past: Past;
	/** The files that the extension reaches. */
	files: string[];
	textOf(file: string): string;
}

export interface Rewriting {
	edits: Required<FileEdit>[];
	/** The first pi release on which the repaired code works. */
	worksFrom: string;
}

export type Attempt = Rewriting | { refusal: string };

/** The installed package that a file is in, or "" for the user's own code. */
export function packageFolderOf(file: string): string {
	return /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? "";
}

/** Returns a function that tries to repair a fault, and gives nothing where no recipe is for it. */
export function migrator(input: MigrationInput, largestFile = Infinity): (fault: Fault) => Attempt | undefined {
	const opened = new Map<string, Source>();
	const open = (file: string): Source =>
		remember(opened, file, () => new Source(file, input.textOf(file), largestFile));
	return (fault) => {
		const recipe = RECIPES.find(({ matches }) => matches(fault, input.past));
		const file = fault.location?.file;
		// A note marks code that is there for other releases.
		if (!recipe || !file || (fault.severity === "note" && recipe !== oldScope)) return undefined;
		const ownFiles = input.files.filter((other) => packageFolderOf(other) === packageFolderOf(file));
		const hit = new Hit(fault, input.past, open(file), ownFiles.map(open));
		try {
			const edits = recipe.rewrite(hit).map((edit) => ({ file, ...edit }));
			// Several places can call for the same edit, such as one import.
			return {
				edits: [...new Map(edits.map((edit) => [JSON.stringify(edit), edit])).values()],
				worksFrom: hit.worksFrom,
			};
		} catch (error) {
			if (error instanceof Refusal) return { refusal: error.message };
			throw error;
		}
	};
}
