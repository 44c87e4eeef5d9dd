// Reads an entry's source and analyses it with all that is known of pi.
import { KnownTypes } from "../analysis/flow/known.ts";
import { Analysis } from "../analysis/summarise.ts";
import { readProgram, type Serving } from "../inputs/sources/program.ts";
import { type History, MODULES } from "../model/surface.ts";
import { RULES } from "../pi/behaviour/index.ts";
import type { Disk } from "../platform/disk.ts";
import { dropTrees } from "../platform/heap.ts";
import { remember } from "../util/lists.ts";

const knownTypes = new WeakMap<History, KnownTypes>();

export async function analyse(
	disk: Disk,
	path: string,
	history: History,
	texts?: Map<string, string>,
): Promise<Analysis> {
	dropTrees();
	const known = remember(knownTypes, history, () => new KnownTypes(history));
	const serving: Serving = (specifier) => {
		if (!known.has([MODULES], specifier)) return "never";
		return known.isStable([MODULES], specifier) ? "always" : "sometimes";
	};
	return new Analysis(await readProgram(disk, path, serving, texts), known, RULES);
}
