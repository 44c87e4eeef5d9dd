// V8's defaults suit a program that runs long and keeps little. A check runs for seconds, and keeps whole syntax trees.
import { createRequire } from "node:module";

/** Bytes of source. A tree is forty times its text. */
const LARGE = 300_000;

const FOR_LARGE_TREES = [
	// Inlining takes longer to compile than it saves in so short a run.
	"--no-turbo-inlining",
	// Nearly all of a tree survives, so more room for young objects only costs memory.
	"--semi-space-growth-factor=1",
	// A search for garbage finds none while a tree is in use, so `dropTrees` asks for one afterwards.
	"--heap-growing-percent=400",
	"--expose-gc",
];

const load = createRequire(import.meta.url);
let isOurs = false;
let [everParsed, sinceLastDrop] = [0, 0];

/** Only the executable calls this. A program that uses the library keeps its own settings. */
export function claimHeap(): void {
	isOurs = true;
}

export function expectTree(sourceBytes: number): void {
	const becomesLarge = everParsed <= LARGE && everParsed + sourceBytes > LARGE;
	if (isOurs && becomesLarge) for (const flag of FOR_LARGE_TREES) load("node:v8").setFlagsFromString(flag);
	everParsed += sourceBytes;
	sinceLastDrop += sourceBytes;
}

/** The trees so far are no longer needed. */
export function dropTrees(): void {
	if (!isOurs || sinceLastDrop < 3 * LARGE) return;
	sinceLastDrop = 0;
	load("node:vm").runInNewContext("gc")();
}
