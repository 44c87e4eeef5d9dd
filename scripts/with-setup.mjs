// Runs `node ...arguments` in a checkout that is ready: a Node that pi runs on, the sandbox, dependencies and a fresh build.
// Each step is skipped when it is already done, and writes to stderr only.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { root, run, useCondaProgram } from "./tools.mjs";

function nodeForPi() {
	const [major, minor] = process.versions.node.split(".").map(Number);
	if (major > 22 || (major === 22 && minor >= 19)) return process.execPath;
	return useCondaProgram("node", "nodejs=24", `pi needs Node 22.19 or later, and this is ${process.version}.`);
}

/** The sandbox's one program on Linux. */
function sandboxFolders() {
	if (process.platform !== "linux" || spawnSync("bwrap", ["--version"]).status === 0) return [];
	return [dirname(useCondaProgram("bwrap", "bubblewrap", "The sandbox needs bubblewrap."))];
}

function changedAt(path) {
	const stats = statSync(join(root, path));
	const inside = stats.isDirectory() ? readdirSync(join(root, path)).map((name) => changedAt(join(path, name))) : [];
	return Math.max(stats.mtimeMs, ...inside);
}

function isStale(product, sources) {
	return !existsSync(join(root, product)) || sources.some((source) => changedAt(source) > changedAt(product));
}

const node = nodeForPi();
process.env.PATH = [dirname(node), process.env.PATH, ...sandboxFolders()].join(delimiter);
if (isStale("node_modules/.package-lock.json", ["package-lock.json"])) {
	run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
}
if (isStale("dist/validate-contracts.cjs", ["src", "schemas", "tsconfig.json", "scripts/build.mjs"])) {
	run(node, ["scripts/build.mjs"]);
}
process.exitCode = spawnSync(node, process.argv.slice(2), { stdio: "inherit" }).status ?? 1;
