import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { USAGE } from "../../src/cli/invocation.ts";
import { assertValidReport } from "../support/report-schema.ts";
import { BIN, extension, ROOT, Sandbox, unwrapped } from "../support/sandbox.ts";

const box = new Sandbox({ "a.ts": extension('pi.on("session_switch", () => {});') });

test("each help lists its options within 80 columns, and --version is the package's", async () => {
	for (const command of [undefined, ...Object.keys(USAGE)]) {
		const { exit, stdout } = await box.run(command ? [command, "--help"] : ["-h"]);
		assert.deepEqual([exit, stdout.split("\n").filter((line) => line.length > 80)], [0, []]);
		for (const option of USAGE[command ?? "doctor"][2]) assert.ok(stdout.includes(`  --${option} `), option);
	}
	const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
	assert.equal((await box.run(["--version"])).stdout, `${version}\n`);
});

const mistakes = {
	"--strickt": 'doctor has no option --strickt. → Did you mean "--strict"?',
	synk: '"synk" is neither a command nor a path. → Did you mean "sync"?',
	"--pi": "--pi needs a value. → Write --pi <pi>.",
	"--pi 0.60.0": "pi 0.60.0 cannot be loaded. → Choose a release from 0.74.0 on.",
	"--timeout soon": "--timeout soon is not a number of seconds up to 86400. → Write --timeout 120, for example.",
	"--format xml": 'There is no format "xml". → Choose one of: text, json, github, sarif, markdown.',
	"run -p hello": "run has no option -p. → pi's arguments go after --, as in `pi-contract-doctor run -- -p hello`.",
	"sync --user a.ts": "--user and a path name different registries. → Give one of them.",
};
for (const [line, message] of Object.entries(mistakes)) {
	test(`${line} names the mistake and the next step`, async () => {
		const { exit, stdout, stderr } = await box.run(line.split(" "));
		assert.deepEqual([exit, stdout, unwrapped(stderr)], [2, "", message]);
	});
}

test("without a pi, --json still prints a report, with the install command", async () => {
	const { exit, report } = await box.json([], { env: { PATH: box.home } });
	assertValidReport(report);
	assert.equal(exit, 2);
	assert.match(report.error.advice, /npm install -g @earendil-works\/pi-coding-agent.*--pi latest/);
});

test("a closed pipe keeps the exit code, and prints no error", async () => {
	const { child, done } = box.start(process.execPath, [BIN, "a.ts", "--static"]);
	child.stdout.destroy();
	const { exit, stderr } = await done;
	assert.deepEqual([exit, stderr], [1, ""]);
});

test("a home folder that cannot be written to does not matter", async () => {
	// Permissions do not stop root, but a file in place of the folder does.
	const { exit, codes } = await box.json(["a.ts"], { env: { HOME: box.path("a.ts"), XDG_CACHE_HOME: "" } });
	assert.deepEqual([exit, codes], [1, ["error missing-event session_switch"]]);
});
