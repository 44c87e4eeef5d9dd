import assert from "node:assert/strict";
import { cpSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { GUARD, NOTES, REGISTRY, SUBAGENTS, THROWS } from "../gate/project.ts";
import {
	BIN,
	extension,
	PI_VERSION,
	piFolder,
	ROOT,
	registry,
	Sandbox,
	unwrapped,
	withCommand,
} from "../support/sandbox.ts";

/** These need packages of their own, or register the same tools as another example. */
const CANNOT_JOIN =
	/^(built-in-tool-renderer|custom-provider-anthropic|gondolin|minimal-mode|sandbox|ssh|tool-override|with-deps)(\.ts)?$/;

for (const version of [PI_VERSION, "0.74.0"]) {
	test(`the examples of pi ${version} pass once they are synced, and a second sync writes nothing`, async () => {
		const box = new Sandbox();
		const folder = await piFolder(version);
		const filter = (path) => !CANNOT_JOIN.test(basename(path));
		cpSync(join(folder, "examples/extensions"), box.path(".pi/extensions"), { recursive: true, filter });
		const args = ["--approve", "--pi", folder];
		assert.deepEqual((await box.json(["sync", ...args])).report.leftAlone, []);
		const { exit, report } = await box.json(args);
		assert.deepEqual([exit, report.summary.errors], [0, 0]);
		assert.ok(report.extensions.length > 50 && report.extensions.every(({ contract }) => contract));
		const written = statSync(box.path(REGISTRY)).ctimeMs;
		assert.equal((await box.run(["sync", ...args])).stdout, `${REGISTRY} is up to date.\n`);
		assert.equal(statSync(box.path(REGISTRY)).ctimeMs, written);
	});
}

test("a new contract holds what registers and what is used, and a guard is fatal", async () => {
	const box = new Sandbox({
		[GUARD]: extension('pi.on("tool_call", async (_, ctx) => ({ block: !(await ctx.ui.confirm("a", "b")) }));'),
		[NOTES]: THROWS,
	}).trust();
	const { exit, stdout } = await box.run(["sync"]);
	assert.deepEqual(
		[exit, stdout],
		[
			0,
			`Wrote ${REGISTRY}:\n  - guard: new contract, fatal because it can block tool calls\nLeft alone:\n  - notes: it fails to load\n`,
		],
	);
	const [{ uses, ...contract }] = JSON.parse(box.read(REGISTRY)).extensions;
	assert.ok(uses.includes("ctx.ui.confirm"));
	assert.deepEqual(contract, {
		id: "guard",
		entry: "guard.ts",
		contractVersion: 1,
		piRange: ">=0.74.0",
		failureMode: "fatal",
		requires: [],
		provides: ["event:tool_call"],
	});
});

test("an update keeps the user's text, --check writes nothing, and only --prune removes", async () => {
	const text = (version, provides, more) =>
		`\ufeff{\r\n  // Mine.\r\n  "schemaVersion": 1,\r\n  "extensions": [\r\n    { "id": "n", "entry": "notes.ts", "contractVersion": ${version}, "piRange": "*", "failureMode": "fatal", "provides": [${provides}], "uses": ["pi.registerCommand"] },${more}\r\n  ]\r\n}`;
	const gone = '\r\n    { "id": "gone", "entry": "gone.ts", "failureMode": "degrade" },';
	const box = new Sandbox({
		[NOTES]: withCommand("new"),
		[REGISTRY]: text(1, '"core:a", "command:old"', gone),
	}).trust();
	const after = async (...args) => [(await box.run(["sync", ...args])).exit, box.read(REGISTRY)];
	assert.deepEqual(await after("--check"), [1, text(1, '"core:a", "command:old"', gone)]);
	assert.deepEqual(await after(), [0, text(2, '"core:a", "command:old", "command:new"', gone)]);
	assert.deepEqual(await after("--prune"), [0, text(3, '"core:a", "command:new"', "")]);
	assert.equal((await after("--check"))[0], 0);
});

test("each registry gets its own extensions, and a project's gets no home path", async () => {
	const box = new Sandbox({
		[NOTES]: withCommand("notes"),
		".pi/settings.json": { extensions: ["~/private.ts"] },
		"~/private.ts": withCommand("private"),
		"~/.pi/agent/settings.json": { packages: ["npm:kit@1.0.0"] },
		"~/.pi/agent/extensions/mine.ts": withCommand("mine"),
		"~/.pi/agent/npm/node_modules/kit/package.json": { name: "kit", version: "1.0.0" },
		"~/.pi/agent/npm/node_modules/kit/extensions/a.ts": withCommand("a"),
		"~/.pi/agent/npm/node_modules/kit/extensions/b.ts": withCommand("b"),
		"own/package.json": { name: "own", pi: { extensions: ["src/index.ts"] } },
		"own/src/index.ts": withCommand("own"),
	}).trust();
	const synced = async (args, file) => {
		await box.run(["sync", ...args]);
		return JSON.parse(box.read(file)).extensions.map(
			(contract) => `${contract.entry ?? contract.package} ${contract.provides}`,
		);
	};
	assert.deepEqual(await synced([], REGISTRY), ["notes.ts command:notes"]);
	assert.deepEqual(await synced(["--user"], "~/.pi/agent/extensions/contracts.json"), [
		"mine.ts command:mine",
		"npm:kit command:a,command:b",
	]);
	assert.deepEqual(await synced(["own"], "own/contracts.json"), ["src/index.ts command:own"]);
});

test("`sync .` in a project writes the registry that the gate reads", async () => {
	const box = new Sandbox({ [NOTES]: withCommand("notes") }).trust();
	await box.run(["sync", "."]);
	assert.equal((await box.json([])).report.extensions[0].contract?.registry, REGISTRY);
});

test("a write that runs out of room leaves the registry as it was", async () => {
	const before = `// ${"A long comment. ".repeat(5000)}\n{ "schemaVersion": 1, "extensions": [] }`;
	const box = new Sandbox({ [NOTES]: withCommand("notes"), [REGISTRY]: before }).trust();
	const { exit, stderr } = await box.exec("sh", ["-c", 'ulimit -f 64; exec "$@"', "sh", process.execPath, BIN, "sync"]);
	assert.deepEqual(
		[exit, box.read(REGISTRY), readdirSync(box.path(".pi/extensions"))],
		[2, before, ["contracts.json", "notes.ts"]],
	);
	assert.match(unwrapped(stderr), /Could not write .*contracts\.json.*EFBIG.*free disk space/);
});

test("a new contract has the code's own lower bound, and is fatal for a guard of any make", async () => {
	const handling = (body) => extension(`pi.on("tool_call", (event, ctx) => { ${body} });`);
	const box = new Sandbox({
		"~/.pi/agent/settings.json": { packages: [ROOT] },
		"~/.pi/agent/extensions/agents.ts": SUBAGENTS,
		"~/.pi/agent/extensions/throws.ts": handling('if (event.toolName === "bash") throw new Error("No.");'),
		"~/.pi/agent/extensions/builds.ts": handling("const answer = {}; answer.block = true; return answer;"),
		"~/.pi/agent/extensions/logs.ts": handling("/* return { block: true }; */ console.error(ctx.isProjectTrusted());"),
		"~/.pi/agent/extensions/opaque.ts": handling("return globalThis.policy(event);"),
	});
	const { report } = await box.json(["sync", "--user"]);
	const written = JSON.parse(box.read("~/.pi/agent/extensions/contracts.json")).extensions;
	assert.deepEqual(Object.fromEntries(written.map(({ id, failureMode }) => [id, failureMode])), {
		agents: "degrade",
		throws: "fatal",
		builds: "fatal",
		logs: "degrade",
		opaque: "degrade",
		"check-extensions": "degrade",
		"contract-watch": "degrade",
	});
	assert.equal(written.find(({ id }) => id === "logs").piRange, ">=0.79.1");
	assert.deepEqual(
		report.changes.filter((change) => change.includes("could not be judged")),
		["agents", "opaque"].map(
			(id) => `${id}: new contract, degrade. Its tool_call handler could not be judged: make it fatal if it is a guard`,
		),
	);
});

test("--check passes where only the source, or a launcher's entry, has more to say", async () => {
	const late =
		'pi.on("session_start", (_, ctx) => { ctx.ui.notify("a"); pi.registerCommand("late", { handler() {} }); });';
	const box = new Sandbox({
		[NOTES]: extension(late),
		"tools/copy.ts": withCommand("copy"),
		[REGISTRY]: registry({ notes: { provides: ["event:session_start"] }, copy: { entry: "../../tools/copy.ts" } }),
	}).trust();
	const { exit, stdout } = await box.run(["sync", "--check"]);
	assert.equal(exit, 0);
	assert.match(unwrapped(stdout), /holds, and can say more.*\+command:late.*\+ctx.ui.notify.*\+command:copy/);
});

test("a package that is not installed gets no contract, and is not fetched", async () => {
	const { exit, stderr } = await new Sandbox().run(["sync", "npm:kit"]);
	assert.equal(exit, 2);
	assert.match(unwrapped(stderr), /npm:kit is not installed here/);
});
