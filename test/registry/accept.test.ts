// `accept`, from a finding's fingerprint to an ignore in the right registry.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { NOTES, REGISTRY, THROWS } from "../gate/project.ts";
import { Sandbox, unwrapped, withCommand } from "../support/sandbox.ts";

const DEAD_EVENTS =
	'pi.on("session_switch", () => console.error("moved")); pi.on("session_fork", () => console.error("moved"));';

test("it writes the contract that is missing, then adds to it, and keeps the user's text", async () => {
	const box = new Sandbox({
		[NOTES]: withCommand("notes", DEAD_EVENTS),
		[REGISTRY]: '// Mine.\n{ "schemaVersion": 1, "extensions": [] }\n',
	}).trust();
	const errors = (await box.json([])).report.findings.filter(({ severity }) => severity === "error");
	const outputs = [];
	for (const { fingerprint } of errors)
		outputs.push((await box.run(["accept", fingerprint, "--reason", 'For "old" releases.'])).stdout);
	const [first, second] = errors.map(({ symbol }) => `  - notes: ignores missing-event ${symbol}\n`);
	assert.deepEqual(outputs, [
		`Wrote ${REGISTRY}:\n  - notes: new contract, degrade\n${first}`,
		`Wrote ${REGISTRY}:\n${second}`,
	]);
	const { report } = await box.json(["--strict"]);
	assert.deepEqual([report.ok, report.findings, report.summary.ignored], [true, [], 2]);
	assert.match(box.read(REGISTRY), /^\/\/ Mine\.\n.*For \\"old\\" releases/s);
});

test("an installed package's finding goes into the user's registry, also from a static check", async () => {
	const box = new Sandbox({
		"~/.pi/agent/settings.json": { packages: ["npm:kit"] },
		"~/.pi/agent/npm/node_modules/kit/package.json": { name: "kit", version: "1.0.0" },
		"~/.pi/agent/npm/node_modules/kit/extensions/kit.ts": withCommand("kit", DEAD_EVENTS),
	});
	const [{ fingerprint, symbol }] = (await box.json(["--static"])).report.findings;
	await box.run(["accept", fingerprint, "--static", "--reason", "Unused."]);
	const [contract] = JSON.parse(box.read("~/.pi/agent/extensions/contracts.json")).extensions;
	assert.deepEqual(
		[contract.package, contract.provides, contract.ignore],
		["npm:kit", undefined, [{ code: "missing-event", symbol, reason: "Unused." }]],
	);
});

test("it refuses what stops pi, an unknown fingerprint and an empty reason, and writes nothing", async () => {
	const box = new Sandbox({ [NOTES]: THROWS }).trust();
	const [{ fingerprint }] = (await box.json([])).report.findings;
	for (const [args, cause] of [
		[[fingerprint, "--reason", "Known."], /load-failed stops pi, so it cannot be accepted/],
		[["0123456789abcdef", "--static", "--reason", "Known."], /No finding has the fingerprint 0123456789abcdef/],
		[[fingerprint, "--reason", " "], /accept needs a reason/],
	]) {
		const { exit, stderr } = await box.run(["accept", ...args]);
		assert.match(unwrapped(stderr), cause);
		assert.deepEqual([exit, existsSync(box.path(REGISTRY))], [2, false]);
	}
});
