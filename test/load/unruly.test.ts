// Extensions and folders that misbehave. Each gets its own result, and the others are still checked.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BIN, extension, isRunning, registry, Sandbox, until, withCommand } from "../support/sandbox.ts";

const NODE = 'import { spawn } from "node:child_process"; import fs from "node:fs";';
const SPAWNS_A_DAEMON = `const { pid } = spawn("sleep", ["300"], { detached: true, stdio: "ignore" });
	process.on("SIGTERM", () => {});`;

function inProject(files) {
	return Object.fromEntries(Object.entries(files).map(([name, text]) => [`.pi/extensions/${name}`, text]));
}

function outcomes({ extensions, findings }) {
	const errorsOf = (id) =>
		findings
			.filter(({ extension, severity }) => extension === id && severity === "error")
			.map(({ code, location }) => `${code} ${location.file.replace(".pi/extensions/", "")}:${location.line}`);
	return Object.fromEntries(extensions.map(({ id, verdict }) => [id, errorsOf(id).join() || verdict]));
}

test("a load failure is placed at the line that caused it", async () => {
	const box = new Sandbox(
		inProject({
			"action.ts": extension("const unused = 1;\n\tpi.getAllTools();"),
			"binary.ts": Buffer.from(Array.from({ length: 20_000 }, (_, index) => (index * 7919) % 256)),
			"cycle/index.ts": withCommand("cycle", "", 'import "./other.ts";'),
			"cycle/other.ts": 'import "./index.ts";',
			"helper/index.ts": extension("open();", 'import { open } from "./db.ts";'),
			"helper/db.ts": 'interface A {\n\ta: 1;\n}\nexport function open() {\n\tthrow new Error("no");\n}\n',
			"plain.js": "// One.\n// Two.\nnull.field;\nexport default () => {};\n",
			"provider.ts": extension('\n\tpi.registerProvider("half", { models: [{ id: "m" }] });'),
			"string.ts": extension('throw "text";'),
			"syntax.ts": extension("const a = 1 |> 2 <| ;"),
			"unresolved.ts": extension("gone();", '\nimport gone from "./gone.ts";'),
		}),
	);
	assert.deepEqual(outcomes((await box.json(["--approve"])).report), {
		action: "load-failed action.ts:4",
		binary: "load-failed binary.ts:1",
		cycle: "ok",
		helper: "load-failed helper/db.ts:5",
		plain: "load-failed plain.js:3",
		provider: "invalid-provider provider.ts:4",
		string: "load-failed string.ts:1",
		syntax: "load-failed syntax.ts:3",
		unresolved: "load-failed unresolved.ts:2",
	});
});

test("output, input, hangs, kills and late throws are charged to their own extension", async () => {
	const box = new Sandbox(
		inProject({
			"a-floods.ts": extension(
				'for (let n = 0; n < 300; n++) { console.log("x".repeat(1e5)); console.error("y".repeat(1e5)); }',
			),
			"b-reads.ts": extension("fs.readFileSync(0);", NODE),
			"c-spawns.ts": extension(`${SPAWNS_A_DAEMON} fs.writeFileSync("pid", String(pid)); process.chdir("/");`, NODE),
			"d-throws-later.ts": extension('setTimeout(() => { throw new Error("late"); });'),
			"e-rejects.ts": extension('Promise.reject(new Error("unhandled"));'),
			"f-never-settles.ts": "export default () => new Promise(() => {});",
			"g-spins.ts": extension("while (Date.now());"),
			"h-kills.ts": extension('process.kill(process.pid, "SIGKILL");'),
			"i-healthy.ts": withCommand("healthy"),
		}),
	);
	const { report, stderr } = await box.json(["--approve", "--timeout", "4"]);
	assert.deepEqual(outcomes(report), {
		"a-floods": "ok",
		"b-reads": "ok",
		"c-spawns": "ok",
		"d-throws-later": "load-crashed d-throws-later.ts:3",
		"e-rejects": "load-crashed e-rejects.ts:3",
		"f-never-settles": "load-hung f-never-settles.ts:1",
		"g-spins": "load-hung g-spins.ts:1",
		"h-kills": "load-exited h-kills.ts:1",
		"i-healthy": "ok",
	});
	assert.equal(stderr, "");
	await until(() => !isRunning(box.read("pid")));
});

test("an extension that uses all memory is named", async () => {
	const box = new Sandbox(
		inProject({
			"a.ts": extension("const all = []; while (pi) all.push(new Array(1e6).fill(0.5));"),
			"b.ts": withCommand("b"),
		}),
	);
	const { report } = await box.json(["--approve"], { env: { NODE_OPTIONS: "--max-old-space-size=300" } });
	assert.deepEqual(outcomes(report), { a: "load-exited a.ts:1", b: "ok" });
	assert.match(report.findings[0].message, /^It runs out of memory while loading/);
});

for (const signal of ["SIGINT", "SIGTERM"]) {
	test(`after ${signal} no process and no scratch folder is left`, async () => {
		const waits = `${SPAWNS_A_DAEMON} return new Promise(() => setTimeout(() => fs.writeFileSync("pids", pid + " " + process.pid), 50));`;
		const box = new Sandbox({ "a.ts": extension(waits, NODE) });
		const TMPDIR = box.path("~/tmp");
		mkdirSync(TMPDIR);
		const { child, done } = box.start(process.execPath, [BIN, "a.ts"], { env: { TMPDIR } });
		await until(() => existsSync(box.path("pids")));
		child.kill(signal);
		assert.equal((await done).signal, signal);
		await until(() => !box.read("pids").split(" ").some(isRunning));
		assert.deepEqual(
			readdirSync(TMPDIR).filter((name) => name.startsWith("pi-doctor")),
			[],
		);
	});
}

test("eight runs at once agree, and change nothing in the project or the home folder", async () => {
	const box = new Sandbox(
		{
			...inProject({ "café 日本.ts": withCommand("a"), "contracts.json": registry({ "café 日本": {} }) }),
			"~/.pi/agent/settings.json": { packages: ["npm:not-installed"] },
			"~/.pi/agent/extensions/mine.ts": extension('pi.registerProvider("openai", { baseUrl: "http://localhost" });'),
		},
		{ name: "my prójéct (日本) #1 %20" },
	).trust();
	const snapshot = () =>
		[box.cwd, box.home].flatMap((folder) =>
			readdirSync(folder, { recursive: true }).map((name) => `${name} ${statSync(join(folder, name)).mtimeMs}`),
		);
	const before = snapshot();
	for (const { exit, report, codes } of await Promise.all(Array.from({ length: 8 }, () => box.json([])))) {
		assert.deepEqual(
			[exit, outcomes(report), codes],
			[0, { "café 日本": "ok", mine: "ok" }, ["warning package-not-installed npm:not-installed"]],
		);
	}
	assert.deepEqual(snapshot(), before);
});

test("links are followed, and loops of links or manifests end", async () => {
	const box = new Sandbox({
		"shared/linked.ts": withCommand("linked", "", 'import "./beside.ts";'),
		"shared/beside.ts": "",
		".pi/extensions/up/package.json": { pi: { extensions: ["..", "main.ts"] } },
		".pi/extensions/up/main.ts": withCommand("up"),
		".pi/extensions/contracts.json": registry({ linked: { entry: "../../shared/linked.ts" } }),
	});
	symlinkSync("../../shared/linked.ts", box.path(".pi/extensions/linked.ts"));
	symlinkSync("loop.ts", box.path(".pi/extensions/loop.ts"));
	symlinkSync(".", box.path(".pi/extensions/here"));
	const { linked, main } = outcomes((await box.json(["--approve"])).report);
	assert.deepEqual([linked, main], ["ok", "ok"]);
});

test("code nested too deeply for pi is named", async () => {
	const box = new Sandbox({ "deep.ts": extension(`const a = ${"[".repeat(20_000)}${"]".repeat(20_000)};`) });
	const { exit, report } = await box.json(["deep.ts"]);
	assert.deepEqual([exit, outcomes(report)], [1, { deep: "load-failed deep.ts:1" }]);
});
