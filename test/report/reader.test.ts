// What someone who did not write the extensions reads first, and the limits of the places where it is shown.
import assert from "node:assert/strict";
import { test } from "node:test";
import { summaryOf } from "../../src/model/report.ts";
import { github, LARGEST_JOB_SUMMARY } from "../../src/report/github.ts";
import { markdown } from "../../src/report/markdown.ts";
import { Terminal } from "../../src/report/terminal.ts";
import { text } from "../../src/report/text.ts";
import { extension, PI_VERSION, Sandbox, withCommand } from "../support/sandbox.ts";

function setUpOf(packages) {
	const files = Object.entries(packages).flatMap(([name, source]) => [
		[`~/.pi/agent/npm/node_modules/${name}/package.json`, { name, version: "1.0.0", pi: { extensions: ["index.ts"] } }],
		[`~/.pi/agent/npm/node_modules/${name}/index.ts`, source],
	]);
	const settings = { packages: Object.keys(packages).map((name) => `npm:${name}`) };
	return new Sandbox({ ...Object.fromEntries(files), "~/.pi/agent/settings.json": settings });
}

function reportOf(faults) {
	const findings = faults.map((fault, index) => ({
		code: "missing-export",
		severity: "error",
		extension: "kit",
		message: "It is gone.",
		advice: "Use another.",
		location: { file: `${index}.ts`, line: 2, column: 1 },
		...fault,
	}));
	const info = { name: "kit", version: "1.0.0", source: "npm:kit", installed: true };
	const extensions = [{ id: "kit", verdict: "broken", contract: null, loadMs: null, package: info }];
	const pi = { version: "0.79.10", path: "" };
	return { ok: false, pi, summary: summaryOf(extensions, findings, 0), extensions, findings, skipped: [] };
}

test("ten packages with three faults fit one screen, the most harmful first", async () => {
	const healthy = Array.from({ length: 7 }, (_, index) => [`fine-${index}`, withCommand(`fine${index}`)]);
	const box = setUpOf({
		...Object.fromEntries(healthy),
		"pi-old": extension('pi.on("session_switch", (_, ctx) => ctx.ui.notify("Hi"));'),
		"pi-review": extension(
			'pi.registerCommand("review", { handler: (_, ctx) => ctx.modelRegistry.getApiKey(ctx.model) });',
		),
		"pi-notes": withCommand("notes", 'if (Date.now()) throw new Error("no database");'),
	});
	const { exit, stdout } = await box.run([]);
	const lines = stdout.trimEnd().split("\n");
	assert.equal(exit, 1);
	assert.ok(lines.length <= 40, stdout);
	assert.equal(lines[0], `✖ 3 of 10 extensions are broken on pi ${PI_VERSION}.`);
	assert.deepEqual(lines.slice(3, 6), [
		"✖ pi-notes 1.0.0: stops pi, and without it you lose /notes",
		"  pi stops at start-up: no database",
		"  → `pi-contract-doctor upgrade --to current` looks for a release that works.",
	]);
	assert.equal(lines[7], "✖ pi-review 1.0.0: /review stops working");
	assert.match(stdout, /│ pi-notes 1\.0\.0 +│ broken/);
	assert.doesNotMatch(stdout, /Score|> \d+ \|/);
	assert.match((await box.run(["--verbose"])).stdout, /> 3 \| +pi\.on\("session_switch"[\s\S]*Fingerprint \w{16}/);
});

test("what a package needs of a newer pi is one line, beside what stops working", () => {
	const tooNew = (symbol, addedIn, affects) => ({ symbol, addedIn, affects });
	const report = reportOf([
		...Array.from({ length: 4 }, () => tooNew("compat", "0.80.0", ["command:review"])),
		tooNew("newest", "0.80.10", ["provider:kilo"]),
		tooNew("newer", "0.80.2", ["tool:search"]),
	]);
	assert.equal(
		text(new Terminal(), report).split("\n\n")[1],
		`✖ kit 1.0.0: the provider kilo, /review and the tool search stop working
  Needs pi 0.80.10, for newest and 2 other names.
  → \`pi-contract-doctor upgrade\` moves pi to a release that has it.`,
	);
});

test("a clean static result does not read as unchecked", async () => {
	const { stdout } = await new Sandbox({ "a.ts": withCommand("a") }).run(["a.ts", "--static"]);
	assert.match(stdout, /^✔ No errors in the source of 1 extension[\s\S]*│ source ok │/);
	assert.doesNotMatch(stdout, /unchecked/);
});

test("a path or a command is never split over lines", () => {
	const whole = [
		`/home/${"long/".repeat(20)}index.ts:3:1`,
		"~/My Own Projects/Two Words/index.ts",
		`\`pi install npm:${"x".repeat(70)} --local\``,
	];
	for (const unbroken of whole)
		for (let words = 0; words < 30; words++)
			assert.ok(new Terminal().wrap(`${"and ".repeat(words)}${unbroken} fails.`, "  ").includes(unbroken), unbroken);
});

test("the annotations and the job summary stay within GitHub's limits, and say what is left out", () => {
	const faults = Array.from({ length: 600 }, (_, index) => ({
		severity: index % 2 ? "error" : "warning",
		message: "é".repeat(5000),
	}));
	const report = { ...reportOf(faults), error: { message: "No trust.", advice: "Pass --approve." } };
	const lines = github(report, false).split("\n");
	const annotations = (level) => lines.filter((line) => line.startsWith(`::${level} `));
	assert.deepEqual([annotations("error").length, annotations("warning").length], [10, 10]);
	assert.match(annotations("error")[8], /^::error title=292 more errors::/);
	assert.match(annotations("error")[0], /%0AUse another\.$/);
	assert.ok(annotations("error")[0].length < 4096);
	assert.equal(lines.filter((line) => /\d\.ts/.test(line)).length, 600);

	const summary = markdown(report, false, LARGEST_JOB_SUMMARY);
	assert.ok(Buffer.byteLength(summary) <= LARGEST_JOB_SUMMARY);
	assert.match(summary, /### error.*300 errors, 300 warnings.*The rest does not fit here/s);
	assert.doesNotMatch(summary, /### warning/);
});

test("--fail-on warning fails a check that has only a warning", async () => {
	const box = new Sandbox({ "a.ts": withCommand("model") });
	const [lenient, strict] = [await box.run(["a.ts"]), await box.run(["a.ts", "--fail-on", "warning"])];
	assert.deepEqual([lenient.exit, strict.exit], [0, 1]);
	assert.match(strict.stdout, /^✖ 1 warning on pi .*, and warnings are set to fail\./);
});
