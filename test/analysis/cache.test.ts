import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { check } from "../../dist/index.js";
import { Disk } from "../../src/platform/disk.ts";
import { areCurrent } from "../../src/platform/stamps.ts";
import { extension, PI, Sandbox } from "../support/sandbox.ts";

const contract = (piRange, uses) => ({
	schemaVersion: 1,
	extensions: [{ id: "a", entry: "a/index.ts", piRange, failureMode: "fatal", uses }],
});

/** What each file can hold. Null deletes it. The helpers are all of one size. */
const STATES = {
	"a/index.ts": [
		extension("help(pi);", 'import { help } from "./helper";'),
		extension("help(pi);", 'import { help } from "kit";'),
	],
	"a/helper.ts": [
		'export const help = (p) => p.on("session_fork", go);',
		'export const help = (p) => p.on("session_tree", go);',
		null,
	],
	"a/helper.js": ['export const help = (p) => p.on("tool_calls", go);', null],
	"a/node_modules/kit/package.json": [{ name: "kit", pi: {} }, { name: "kit" }, null],
	"a/node_modules/kit/index.js": ["export const help = (p) => p.nothing();", "export const help = (p) => p.getFlag();"],
	"b.ts": [extension("pi.getFlags();"), extension(""), null],
	"contracts.json": [contract(">=1.0.0", []), contract("<1.0.0", []), contract("*", ["ctx.gone"]), null],
};

test("after any edits, a cached result equals an uncached one", async () => {
	const sandbox = new Sandbox(
		Object.fromEntries(Object.entries(STATES).map(([file, [first]]) => [`extensions/${file}`, first])),
	);
	process.env.XDG_CACHE_HOME = sandbox.env.XDG_CACHE_HOME;
	const options = { cwd: sandbox.path("extensions"), paths: ["."], pi: PI, approve: true, static: true };
	const edit = fc.oneof(
		...Object.entries(STATES).map(([file, states]) =>
			fc.tuple(fc.constant(`extensions/${file}`), fc.constantFrom(...states)),
		),
	);
	const seen = new Set();
	const property = fc.asyncProperty(fc.array(edit, { minLength: 2, maxLength: 3 }), async (edits) => {
		for (const [file, state] of edits)
			state === null ? rmSync(sandbox.path(file), { force: true }) : sandbox.write({ [file]: state });
		// A result is kept only once its files are older than the run.
		await new Promise((resolve) => setTimeout(resolve, 5));
		const fresh = JSON.stringify(await check({ ...options, cache: false }));
		for (const _ of ["written", "read"]) assert.equal(JSON.stringify(await check(options)), fresh);
		seen.add(fresh);
	});
	await fc.assert(property, { seed: 3, numRuns: 40, endOnFailure: true });
	assert.ok(seen.size > 10);
});

test("a stamp that ignores contents outlives an edit to its file, but not its removal", async () => {
	const sandbox = new Sandbox({ "a.ts": extension("") });
	const disk = new Disk();
	disk.isFile(sandbox.path("a.ts"));
	disk.ignoreContents(/\.ts$/);
	sandbox.write({ "a.ts": extension("work();") });
	assert.equal(areCurrent(disk.stamps), true);
	rmSync(sandbox.path("a.ts"));
	assert.equal(areCurrent(disk.stamps), false);
});
