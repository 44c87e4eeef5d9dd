// Contracts for installed packages, whose authors rename things and whose users remove them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ours } from "../gate/project.ts";
import { registry, Sandbox, unwrapped, withCommand } from "../support/sandbox.ts";

const REGISTRY = "~/.pi/agent/extensions/contracts.json";
const SETTINGS = "~/.pi/agent/settings.json";
const GUARDS = 'pi.on("tool_call", () => ({ block: true }));';

function withPackages(sources, contracts) {
	const files = Object.entries(sources).flatMap(([name, source]) => [
		[`~/.pi/agent/npm/node_modules/${name}/package.json`, { name, version: "2.0.0" }],
		[`~/.pi/agent/npm/node_modules/${name}/extensions/index.ts`, source],
	]);
	return new Sandbox({
		...Object.fromEntries(files),
		[SETTINGS]: { packages: Object.keys(sources).map((name) => `npm:${name}`) },
		[REGISTRY]: registry(
			Object.fromEntries(Object.entries(contracts).map(([id, fields]) => [id, { package: `npm:${id}`, ...fields }])),
		),
	});
}

const summaryOf = ({ findings }) => findings.map(({ severity, code, extension }) => `${severity} ${code} ${extension}`);

test("renamed commands and a stale use are one note a package, and pi starts in silence", async () => {
	const old = ["command:a", "command:b", "command:c", "command:d", "tool:e"];
	const box = withPackages(
		{ safe: withCommand("safe", GUARDS), kit: withCommand("kit") },
		{
			safe: { failureMode: "fatal", provides: ["event:tool_call", "command:old"], uses: ["ctx.ui.nothing"] },
			kit: { provides: old },
		},
	);
	const { exit, report } = await box.json(["--strict"]);
	assert.deepEqual([exit, summaryOf(report)], [0, ["note package-drift safe", "note package-drift kit"]]);
	assert.match(report.findings[1].message, /no longer command:a, .* and 1 more; now command:kit\.$/);
	const { commands, stderr } = await box.gate();
	assert.deepEqual([ours(commands), stderr], [["safe", "kit"], ""]);
});

test("drift is an error where a guard stops guarding, or another contract needs what went", async () => {
	const box = withPackages(
		{ safe: withCommand("safe"), kit: withCommand("kit"), user: withCommand("user") },
		{
			safe: { failureMode: "fatal", provides: ["event:tool_call", "command:safe"] },
			kit: { provides: ["command:kit", "tool:search"] },
			user: { requires: ["tool:search"] },
		},
	);
	assert.deepEqual(summaryOf((await box.json([])).report), [
		"error capability-missing safe",
		"error capability-missing kit",
		"error requirement-unmet user",
	]);
});

test("a removed package is a note, or for a core one a refusal with the command that retires it", async () => {
	const box = withPackages({}, { kit: {}, safe: { failureMode: "fatal" } });
	assert.deepEqual(summaryOf((await box.json([])).report), ["error entry-missing safe", "note entry-missing kit"]);
	const refused = await box.gate();
	assert.equal(refused.exit, 1);
	assert.match(unwrapped(refused.stderr), /npm:safe is not in pi's settings.*`pi-contract-doctor sync --user --prune`/);
	await box.run(["sync", "--user", "--prune"]);
	assert.deepEqual(JSON.parse(box.read(REGISTRY)).extensions, []);
});

test("a core package that pi has yet to install is left to the watch, and is not pruned", async () => {
	const box = withPackages({}, { kit: {}, safe: { failureMode: "fatal", uses: ["ctx.ui.nothing"] } });
	box.write({ [SETTINGS]: { packages: ["npm:safe@2.0.0"] } });
	const { commands, stdout, stderr } = await box.gate();
	assert.deepEqual([ours(commands), stderr], [["lift-block"], ""]);
	assert.match(stdout, /Tools are blocked\. The core extension safe is not loaded/);
	await box.run(["sync", "--user", "--prune"]);
	assert.deepEqual(
		JSON.parse(box.read(REGISTRY)).extensions.map(({ id }) => id),
		["safe"],
	);
});

test("pi remove through the gate retires the contract, but only once it has worked", async () => {
	const box = withPackages({ safe: withCommand("safe") }, { safe: { failureMode: "fatal" }, other: {} });
	const before = box.read(REGISTRY);
	assert.equal((await box.run(["run", "--", "remove", "npm:other"])).exit, 1);
	assert.equal(box.read(REGISTRY), before);
	const { exit, stderr } = await box.run(["run", "--", "remove", "npm:safe"]);
	assert.match(stderr, /^pi-contract-doctor: Took the contract of safe out of .*contracts\.json\.$/m);
	assert.deepEqual([exit, JSON.parse(box.read(REGISTRY)).extensions.map(({ id }) => id)], [0, ["other"]]);
});
