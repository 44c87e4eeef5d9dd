// Runs the source checks on files held in a scratch folder, against the shipped surface of any known release.
import { checkSource } from "../../src/checks/source/index.ts";
import { readOn } from "../../src/engine/summaries.ts";
import { shippedInstall, targetOf } from "../../src/inputs/surface/target.ts";
import { Past } from "../../src/pi/past.ts";
import { Disk } from "../../src/platform/disk.ts";
import { remember } from "../../src/util/lists.ts";
import { codesOf, extension, PI_VERSION, Sandbox } from "./sandbox.ts";

export const AGENT = "@earendil-works/pi-coding-agent";
export const AI = "@earendil-works/pi-ai";
export const CORE = "@earendil-works/pi-agent-core";
export const TUI = "@earendil-works/pi-tui";

const pasts = new Map();

/** `files` is the entry's source, or a map of files whose first is the entry. */
export async function factsOf(files, version = PI_VERSION) {
	const all = typeof files === "string" ? { "index.ts": files } : files;
	const sandbox = new Sandbox(all);
	const past = remember(pasts, version, () => new Past(targetOf(shippedInstall(version))));
	const workspace = { disk: new Disk(), useCache: false };
	const answers = await readOn(workspace, sandbox.path(Object.keys(all)[0]), [past], (reading) => checkSource(reading));
	if (typeof answers === "string") throw new Error(answers);
	return answers[0];
}

/** The errors and warnings, each as `severity code symbol`. */
export async function faultsIn(files, version) {
	return codesOf((await factsOf(files, version)).faults);
}

/** An extension with one command whose handler has this body. */
export function command(body, imports = "") {
	return extension(`pi.registerCommand("c", { handler: async (args, ctx) => {\n${body}\n} });`, imports);
}
