// Runs the scripts of action.yml as a runner would.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { extension, PI, ROOT, registry, Sandbox, withCommand } from "../support/sandbox.ts";

const scripts = readFileSync(join(ROOT, "action.yml"), "utf8").match(/(?<=run: \|\n)( {8}.*\n)+/g);

test("the action is strict unless told otherwise, and takes its paths as text", async () => {
	const box = new Sandbox({
		".pi/extensions/old.ts": extension('pi.on("session_switch", () => {});'),
		".pi/extensions/contracts.json": registry({ old: {} }),
		"a $(b) *.ts": extension(""),
		"warned.ts": withCommand("settings"),
		"throws.ts": extension('pi.on("session_start", () => nothing());'),
	});
	const runWith = async (inputs) => {
		const defaults = { INPUT_PI: PI, INPUT_PATHS: "", INPUT_STRICT: "true", INPUT_STATIC: "false" };
		const env = { GITHUB_ACTION_PATH: ROOT, ...defaults, ...inputs };
		const [build, _sandbox, check] = scripts.map((script) => ["-eo", "pipefail", "-c", script]);
		assert.equal((await box.exec("bash", build, { env })).exit, 0);
		const result = await box.exec("bash", check, { env });
		return [result.exit, result.stdout.match(/^::error file=[^,]*/gm)];
	};
	assert.deepEqual(await runWith({}), [1, ["::error file=.pi/extensions/old.ts"]]);
	assert.deepEqual(await runWith({ INPUT_STRICT: "false" }), [0, ["::error file=.pi/extensions/old.ts"]]);
	assert.deepEqual(await runWith({ INPUT_PATHS: "a $(b) *.ts\n" }), [0, null]);
	assert.deepEqual(await runWith({ INPUT_PATHS: "warned.ts", INPUT_FAIL_ON: "error" }), [0, null]);
	assert.deepEqual(await runWith({ INPUT_PATHS: "warned.ts", INPUT_FAIL_ON: "warning" }), [1, null]);
	assert.deepEqual(await runWith({ INPUT_PATHS: "throws.ts", INPUT_EXERCISE: "true" }), [
		1,
		["::error file=throws.ts"],
	]);
});
