// Real programs that only some tests need. Each is fetched once, into the ignored .tools folder.
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "../../src/platform/cleanup.ts";
import { installInto } from "../../src/platform/npm.ts";
import { ROOT } from "./sandbox.ts";

/** The folder of an npm package. */
export async function packageFolder(name, range) {
	const parent = join(ROOT, ".tools/packages");
	const root = join(parent, `${name.replace("/", "+")}@${range}`);
	if (!existsSync(root)) {
		mkdirSync(parent, { recursive: true });
		await withScratchFolder(async (staging) => {
			await installInto(staging, { [name]: range });
			if (!existsSync(root)) renameSync(staging, root);
		}, parent);
	}
	return join(root, "node_modules", name);
}

export async function bun() {
	const cpu = process.arch === "arm64" ? "aarch64" : process.arch;
	return join(await packageFolder(`@oven/bun-${process.platform}-${cpu}`, "1"), "bin/bun");
}
