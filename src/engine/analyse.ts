// Reads an entry's source and analyses it with all that is known of pi.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { KnownTypes } from "../analysis/flow/known.ts";
import { Analysis } from "../analysis/summarise.ts";
import { readProgram, type Serving } from "../inputs/sources/program.ts";
import { type History, MODULES } from "../model/surface.ts";
import { RULES } from "../pi/behaviour/index.ts";
import type { Disk } from "../platform/disk.ts";
import { remember } from "../util/lists.ts";

const knownTypes = new WeakMap<History, KnownTypes>();

const LARGE_PROGRAM = 400_000;
let lastSize = 0;

/** A tree is forty times its text. Left to itself, V8 would keep several dead ones before it looks. */
function collectGarbage(): void {
	setFlagsFromString("--expose-gc");
	runInNewContext("gc")();
}

export async function analyse(
	disk: Disk,
	path: string,
	history: History,
	texts?: Map<string, string>,
): Promise<Analysis> {
	if (lastSize > LARGE_PROGRAM) collectGarbage();
	const known = remember(knownTypes, history, () => new KnownTypes(history));
	const serving: Serving = (specifier) => {
		if (!known.has([MODULES], specifier)) return "never";
		return known.isStable([MODULES], specifier) ? "always" : "sometimes";
	};
	const program = await readProgram(disk, path, serving, texts);
	lastSize = program.files.reduce((size, { text }) => size + text.length, 0);
	return new Analysis(program, known, RULES);
}
