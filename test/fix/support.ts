// What the tests of `fix` share.
import { join } from "node:path";
import { fix } from "../../src/commands/fix.ts";
import { downloadPi } from "../../src/inputs/host/download.ts";
import { OLD_PI_PACKAGE } from "../../src/model/host.ts";
import { PI, Sandbox } from "../support/sandbox.ts";

/** The executable of a pi from before every change that `fix` repairs. */
export async function oldPi() {
	return join(await downloadPi("0.50.7", undefined, OLD_PI_PACKAGE), "dist/cli.js");
}

/**
 * Repairs many small extensions in one static run.
 * Each source is an entry's text, or a map of files with an `index.ts`. Each result has the entry's `text` afterwards,
 * the `reasons` for what was held back, and the symbols that were `migrated` or are `left` as errors and warnings.
 */
export async function repairAll(sources) {
	const sandbox = new Sandbox();
	for (const [index, source] of sources.entries())
		for (const [name, text] of Object.entries(typeof source === "string" ? { "index.ts": source } : source))
			sandbox.write({ [`e${index}/${name}`]: text });
	const paths = sources.map((_, index) => `e${index}/index.ts`);
	const options = { cwd: sandbox.cwd, agentDir: sandbox.path("~/agent"), pi: PI, approve: true, cache: false };
	const { repair, findings } = await fix({ ...options, paths, static: true, write: true });
	return paths.map((path, index) => {
		const isOwn = ({ location }) => location?.file.startsWith(`e${index}/`);
		return {
			migrated: repair.migrated.filter(isOwn).map(({ symbol }) => symbol),
			text: sandbox.read(path),
			reasons: repair.heldBack.filter(isOwn).map(({ reason }) => reason),
			undoneBy: repair.undoneBy.filter(isOwn).map(({ message }) => message),
			snippets: findings.filter(isOwn).flatMap(({ snippet }) => snippet ?? []),
			left: findings.filter((finding) => isOwn(finding) && finding.severity !== "note").map(({ symbol }) => symbol),
		};
	});
}
