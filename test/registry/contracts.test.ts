// What contracts make of faults: exit codes, ignores, and whose registry counts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CONTRACTS, GUARD, NOTES, ours, project, REGISTRY, THROWS } from "../gate/project.ts";
import { registry, Sandbox, withCommand } from "../support/sandbox.ts";

const DEAD_EVENT = 'pi.on("session_switch", () => console.error("moved"));';

test("faults of optional extensions fail only with --strict", async () => {
	const box = project({
		[NOTES]: withCommand("notes", DEAD_EVENT),
		".pi/extensions/off.ts": withCommand("off"),
		".pi/settings.json": { extensions: ["!off.ts"] },
		[REGISTRY]: registry({
			guard: { failureMode: "fatal", provides: [] },
			notes: {
				provides: ["command:notes", "event:session_switch", "tool:note"],
				requires: ["core:db"],
				uses: ["ctx.ui.nothing"],
			},
			off: {},
			gone: {},
		}),
	}).trust();
	const { exit, codes } = await box.json([]);
	assert.deepEqual(codes.toSorted(), [
		"error capability-missing tool:note",
		"error entry-missing gone.ts",
		"error missing-event session_switch",
		"error requirement-unmet core:db",
		"error uses-missing ctx.ui.nothing",
		"warning capability-undeclared command:guard",
		"warning entry-disabled off.ts",
	]);
	assert.deepEqual([exit, (await box.json(["--strict"])).exit], [0, 1]);
});

test("an uncontracted extension with an error fails the check, and starts with a warning", async () => {
	const box = project({ ".pi/extensions/stray.ts": withCommand("stray", DEAD_EVENT) }).trust();
	assert.equal((await box.json([])).exit, 1);
	const { commands, stderr } = await box.gate();
	assert.deepEqual(ours(commands), ["guard", "notes", "stray"]);
	assert.match(stderr, /stray has errors on this pi/);
});

test("an ignore accepts its own finding only, and never one that stops pi", async () => {
	const ignore = (code, symbol) => ({ code, symbol, reason: "Known." });
	const box = project({
		[GUARD]: withCommand("guard", `${DEAD_EVENT} pi.on("session_fork", () => console.error("moved"));`),
		[NOTES]: THROWS,
		[REGISTRY]: registry({
			guard: { ...CONTRACTS.guard, ignore: [ignore("missing-event", "session_switch"), ignore("out-of-range")] },
			notes: { ignore: [ignore("load-failed")] },
		}),
	}).trust();
	const { codes, report } = await box.json([]);
	assert.deepEqual([codes, report.summary.ignored], [["error missing-event session_fork", "error load-failed"], 1]);
	assert.deepEqual(
		report.findings.filter(({ severity }) => severity === "note").map(({ advice }) => advice),
		["Remove it.", "Remove it. No ignore can accept what stops pi."],
	);
});

test("an accepted requirement does not rule out what depends on its owner", async () => {
	const ignore = [{ code: "requirement-unmet", reason: "It has a fallback." }];
	const notes = { provides: ["command:notes"], requires: ["core:db"], ignore };
	const box = project({
		[REGISTRY]: registry({ guard: { failureMode: "fatal", requires: ["command:notes"] }, notes }),
	});
	const { exit, codes } = await box.json(["--approve"]);
	assert.deepEqual([exit, codes], [0, []]);
});

function withPackage(authorsRegistry, files = {}) {
	const root = "~/.pi/agent/npm/node_modules/kit";
	return new Sandbox({
		"~/.pi/agent/settings.json": { packages: ["npm:kit@1.0.0"] },
		[`${root}/package.json`]: { name: "kit", version: "1.0.0", pi: { extensions: ["kit.ts"] } },
		[`${root}/kit.ts`]: withCommand("kit", DEAD_EVENT),
		[`${root}/contracts.json`]: authorsRegistry,
		...files,
	});
}

test("an author's registry never blocks start-up", async () => {
	const box = withPackage(registry({ kit: { failureMode: "fatal", piRange: "<1.0.0" } }));
	const { exit, codes } = await box.json([]);
	assert.deepEqual([exit, codes], [0, ["error missing-event session_switch", "warning out-of-range <1.0.0"]]);
	assert.deepEqual(ours((await box.gate()).commands), ["kit"]);
	assert.deepEqual(ours((await withPackage('{ "schemaVersion": 9 }').gate()).commands), ["kit"]);
});

test("an author's registry is found in the folder of the package's entries too", async () => {
	const root = "~/.pi/agent/npm/node_modules/kit";
	const box = new Sandbox({
		"~/.pi/agent/settings.json": { packages: ["npm:kit"] },
		[`${root}/package.json`]: { name: "kit", version: "1.0.0" },
		[`${root}/extensions/kit.ts`]: withCommand("kit"),
		[`${root}/extensions/contracts.json`]: registry({ kit: { piRange: "<1.0.0" } }),
	});
	assert.deepEqual((await box.json(["--static"])).codes, ["warning out-of-range <1.0.0"]);
});

test("a file that a package holds but does not load is not named after it", async () => {
	const box = new Sandbox({
		"package.json": { name: "kit", pi: { extensions: ["src/main.ts"] } },
		"src/main.ts": withCommand("main"),
		"examples/demo.ts": withCommand("demo"),
	});
	const { report } = await box.json(["src/main.ts", "examples/demo.ts", "--static"]);
	assert.deepEqual(report.extensions.map(({ id }) => id).sort(), ["demo", "kit/main"]);
});

test("the user's own contract for a package goes before its author's", async () => {
	const box = withPackage(registry({ kit: {} }), {
		"~/.pi/agent/extensions/contracts.json": registry({ mine: { package: "npm:kit", failureMode: "fatal" } }),
	});
	const { exit, stderr } = await box.gate();
	assert.equal(exit, 1);
	assert.match(stderr, /The core extension mine is broken/);
});

test("a package name stays one word in a suggested command", async () => {
	const box = new Sandbox({ [REGISTRY]: registry({ a: { package: "npm:a; echo 'b'" } }) });
	const { report } = await box.json(["--static"]);
	assert.match(report.findings[0].advice, /^Run `pi install -l 'npm:a; echo '\\''b'\\'''`/);
});

test("advice names the sync that reaches the registry", async () => {
	const box = new Sandbox({
		"~/.pi/agent/extensions/mine.ts": withCommand("mine"),
		"~/.pi/agent/extensions/contracts.json": registry({ mine: { provides: [] } }),
		".pi/settings.json": { packages: ["npm:kit@1.0.0"] },
		".pi/npm/node_modules/kit/package.json": { name: "kit", version: "1.0.0", pi: { extensions: ["kit.ts"] } },
		".pi/npm/node_modules/kit/kit.ts": withCommand("kit"),
	});
	const { report } = await box.json(["--approve"]);
	assert.deepEqual(
		report.findings.map(({ code, advice }) => `${code}: ${advice}`),
		[
			"capability-undeclared: Run `pi-contract-doctor sync --user`.",
			"uncontracted: Run `pi-contract-doctor sync` to write one.",
		],
	);
});

test("a misspelt event is not suggested for the contract", async () => {
	const box = new Sandbox({
		".pi/extensions/a.ts": withCommand("a", 'pi.on("tool_cal", () => work());'),
		[REGISTRY]: registry({ a: { provides: ["command:a", "event:tool_call"] } }),
	});
	const { report } = await box.json(["--approve"]);
	assert.match(report.findings.find(({ code }) => code === "capability-missing").advice, /^Restore the registration/);
});

test("a capability in two contracts and a cycle are errors of the set-up", async () => {
	const box = project({
		[REGISTRY]: registry({
			guard: { provides: ["core:a", "core:both"], requires: ["core:b"] },
			notes: { provides: ["core:b", "core:both"], requires: ["core:a"] },
		}),
	});
	const { exit, codes, report } = await box.json(["--static"]);
	assert.deepEqual(
		[exit, codes.toSorted(), report.findings.map(({ extension }) => extension)],
		[1, ["error capability-declared-twice core:both", "error requirement-cycle guard -> notes -> guard"], [null, null]],
	);
});

test("a launcher's entries are checked under one warning, and the registry's range is one finding", async () => {
	const contracts = (piRange) => ({
		guard: { failureMode: "fatal", piRange, provides: ["command:guard", "core:policy"] },
		notes: { piRange, requires: ["core:policy"] },
		ask: { entry: "vendor/kit/ask", failureMode: "fatal", piRange },
		clip: { entry: "../../tools/clip.ts", piRange },
	});
	const box = project({
		".pi/extensions/vendor/kit/ask/index.ts": withCommand("ask"),
		"tools/clip.ts": withCommand("clip", DEAD_EVENT),
		[REGISTRY]: registry(contracts("<1.0.0"), { piRange: "<1.0.0" }),
	}).trust();
	assert.deepEqual((await box.json([])).codes, [
		"error out-of-range <1.0.0",
		"error missing-event session_switch",
		"warning launcher-loaded",
	]);

	box.write({ [REGISTRY]: registry(contracts("*")) });
	assert.match((await box.gate()).stderr, /The core extension ask is broken/);
	const { commands } = await box.gate([], ["-e", ".pi/extensions/vendor/kit/ask"]);
	assert.deepEqual(ours(commands), ["ask", "guard", "notes"]);
});
