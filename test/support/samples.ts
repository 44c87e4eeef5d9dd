// The samples that the source alone decides.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SAMPLES } from "./sandbox.ts";

export const SOURCE_SAMPLES = JSON.parse(readFileSync(join(SAMPLES, "cases.json"), "utf8")).filter(({ sample }) =>
	/^(silent|traps|healthy|hidden)\//.test(sample),
);

/** Each file's text by its name, the entry first. */
export function filesOf(sample) {
	const folder = join(SAMPLES, sample);
	const names = globSync("**/*.{ts,js,cjs,mjs}", { cwd: folder }).sort(
		(a, b) => Number(b.startsWith("index")) - Number(a.startsWith("index")),
	);
	return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}
