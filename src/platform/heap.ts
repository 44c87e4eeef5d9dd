// V8's defaults suit a program that runs long and keeps little. A check runs for seconds, and keeps whole syntax trees.

/** Bytes of source. A tree is forty times its text. */
const LARGE = 300_000;

const NODE = Number.parseInt(process.versions.node, 10);
/** V8 prints a complaint about a flag that it does not know, so a later Node is left as it is. */
const NEWEST_TRIED = 26;

const FOR_LARGE_TREES = [
	// The best compiler takes longer than it saves in so short a run. From Node 24 on, a quicker one does the work.
	"--no-turbo-inlining",
	...(NODE >= 24 ? ["--invocation-count-for-turbofan=50000", "--invocation-count-for-maglev=1500"] : []),
	// Nearly all of a tree survives, so more room for young objects only costs memory.
	"--semi-space-growth-factor=1",
	// A search for garbage finds none while a tree is in use, so `dropTrees` asks for one afterwards.
	"--heap-growing-percent=400",
	"--expose-gc",
];

let isOurs = false;
let [everParsed, sinceLastDrop] = [0, 0];

/** Only the executable calls this. A program that uses the library keeps its own settings. */
export function claimHeap(): void {
	isOurs = NODE <= NEWEST_TRIED;
}

export function expectTree(sourceBytes: number): void {
	const becomesLarge = everParsed <= LARGE && everParsed + sourceBytes > LARGE;
	if (isOurs && becomesLarge)
		for (const flag of FOR_LARGE_TREES) process.getBuiltinModule("node:v8").setFlagsFromString(flag);
	everParsed += sourceBytes;
	sinceLastDrop += sourceBytes;
}

/** The trees so far are no longer needed. */
export function dropTrees(): void {
	if (!isOurs || sinceLastDrop < LARGE) return;
	sinceLastDrop = 0;
	process.getBuiltinModule("node:vm").runInNewContext("gc")();
}
