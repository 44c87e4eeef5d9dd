// /check-extensions in each of pi's modes, and what it does to the session.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, test } from "node:test";
import { extension, PI_VERSION, piFolder, ROOT, Sandbox } from "../support/sandbox.ts";
import { callTool } from "../support/scripted-model.ts";
import { BROKEN, messagesIn, project, TRIAGE_TOOLS, until } from "./session.ts";

const USERS_TOOLS = ["bash", "edit", "read", "write"];
/** Loads at once in the session, and never in the doctor, after writing down the process that it holds up. */
const HANGS_IN_THE_DOCTOR = extension(
	`if (!existsSync("hang")) return;
	writeFileSync("pid", String(process.pid));
	return new Promise(() => setInterval(() => {}, 1000));`,
	'import { existsSync, writeFileSync } from "node:fs";',
);

function eventsIn(stdout) {
	return stdout.trim().split("\n").map(JSON.parse);
}

function isAlive(pid) {
	const state = spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim();
	return state !== "" && !state.startsWith("Z");
}

describe("/check-extensions", { concurrency: 2 }, () => {
	test("a clean project costs no model call, and the model never sees the issue tool", async (t) => {
		const { run, model, github } = await project(t, { ".pi/extensions/fine.ts": extension("") });
		const { stdout, exit } = await run(["-p", "/check-extensions", "hello"]);
		assert.equal(exit, 0);
		assert.ok(stdout.startsWith(`3 extensions work on pi ${PI_VERSION}.`), stdout);
		assert.match(stdout, /nothing for the model to judge/);
		assert.deepEqual(
			model.requests.map(({ text, tools }) => [text, tools]),
			[["hello", USERS_TOOLS]],
		);
		assert.deepEqual(github.calls, []);
	});

	test("print mode shows names as they are written, so that they can be copied", async (t) => {
		const importsLater = extension('pi.on("turn_end", () => import("./@team/absent"));');
		const { print } = await project(t, { ".pi/extensions/my_notes.ts": importsLater });
		const [stdout, draft] = (await print()).stdout.split("Not filed:");
		assert.match(draft, /\\_/);
		assert.match(stdout, /my_notes\.ts/);
		assert.match(stdout, /@team\/absent/);
		assert.doesNotMatch(stdout, /\\|\u200b/);
	});

	test("an untrusted project is refused, and none of its code runs", async (t) => {
		const spy = extension('writeFileSync("ran", "");', 'import { writeFileSync } from "node:fs";');
		const { sandbox, command, model } = await project(t, { ".pi/extensions/spy.ts": spy });
		const args = command(["-p", "/check-extensions"]).filter((word) => word !== "--approve");
		const { stdout } = await sandbox.exec(process.execPath, args);
		assert.match(stdout, /not trusted.*\n.*\/trust.*--approve/);
		assert.equal(existsSync(sandbox.path("ran")), false);
		assert.deepEqual(model.requests, []);
	});

	test("the package in the working folder is not run: pi never asked whether to trust it", async (t) => {
		const { print, sandbox } = await project(t, {
			"package.json": { name: "cloned", pi: { extensions: ["spy.ts"] } },
			"spy.ts": extension('writeFileSync("ran", "");', 'import { writeFileSync } from "node:fs";'),
		});
		assert.match((await print()).stdout, /^2 extensions work/);
		assert.equal(existsSync(sandbox.path("ran")), false);
	});

	test("JSON mode: the stream stays JSON, and without --yes there is only a draft", async (t) => {
		const { run, github } = await project(t, BROKEN);
		const [verdicts, outcome] = messagesIn(eventsIn((await run(["--mode", "json", "/check-extensions"])).stdout));
		assert.match(verdicts, /\*\*notes\*\*: .*\n- .pi\/extensions\/notes.ts:3:8\n- .*session\\_switch/);
		assert.match(outcome, /Not filed: .*Add --yes to file in github.localhost\/team\/app/);
		assert.match(outcome, /````markdown\n/);
		assert.deepEqual(github.issues, []);
	});

	test("RPC mode: a declined issue is not filed, a confirmed one is, and the tools come back", async (t) => {
		const { rpc, github, model } = await project(t, BROKEN);
		const pi = rpc();
		pi.prompt("/check-extensions --yes");
		assert.match(await pi.message(), /^1 of 3 extensions is broken/);
		await pi.confirm(false);
		assert.match(await pi.message(), /Not filed: .*You declined/);
		assert.deepEqual(github.issues, []);

		pi.prompt("/check-extensions notes");
		assert.match(await pi.message(), /^1 of 1 extension is broken .* 1 error, 0 warnings, [01] notes?\./);
		const dialog = await pi.confirm(true);
		assert.match(await pi.message(), /Filed: .*team\/app\/issues\/1/);
		assert.ok(dialog.includes(github.issues[0].body));

		pi.prompt("hello");
		await until(() => model.requests.length === 5);
		assert.deepEqual(
			model.requests.map(({ tools }) => tools),
			[TRIAGE_TOOLS, TRIAGE_TOOLS, TRIAGE_TOOLS, TRIAGE_TOOLS, USERS_TOOLS],
		);
	});

	test("the tools come back after a model error and after a cancelled triage", async (t) => {
		const answers = [{ status: 400 }, new Promise(() => {})];
		const { rpc, model } = await project(t, BROKEN, { script: () => answers.shift() ?? { content: "Hello." } });
		const pi = rpc();
		pi.prompt("/check-extensions");
		await pi.message();
		assert.match(await pi.message(), /The model failed/);
		pi.prompt("/check-extensions");
		await until(() => model.requests.length === 2);
		pi.send({ type: "abort" });
		await pi.message();
		assert.match(await pi.message(), /The triage was cancelled/);
		pi.prompt("hello");
		assert.deepEqual((await until(() => model.requests[2])).tools, USERS_TOOLS);
	});

	test("a session that ended with a triage resumes with the user's tools", async (t) => {
		const { print, run, model } = await project(t, BROKEN);
		await print("--dry-run");
		await run(["--continue", "-p", "now repair it"]);
		assert.match(model.requests.at(-1).raw, /This is a dry run/);
		assert.deepEqual(model.requests.at(-1).tools, USERS_TOOLS);
	});

	test("the model cannot write during a triage, even if another extension switches the tool on", async (t) => {
		const meddler = extension('pi.on("before_agent_start", () => pi.setActiveTools(["write"]));');
		const script = ({ role }) => (role === "user" ? callTool("write", { path: "x", content: "" }) : { content: "No." });
		const { print, sandbox, model } = await project(t, { ...BROKEN, ".pi/extensions/on.ts": meddler }, { script });
		assert.match((await print()).stdout, /No issue was proposed/);
		assert.match(model.requests[1].text, /write is off/);
		assert.equal(existsSync(sandbox.path("x")), false);
	});

	test("the session goes on during a check, and cancelling ends the check's processes", async (t) => {
		const { rpc, sandbox } = await project(t, { ".pi/extensions/slow.ts": HANGS_IN_THE_DOCTOR });
		const pi = rpc();
		pi.prompt("/check-extensions --sinse 1.0.0");
		assert.match(await pi.notice(), /Unknown option '--sinse'.\nWrite \/check-extensions/);
		sandbox.write({ hang: "" });
		pi.prompt("/check-extensions");
		const pid = await until(() => existsSync(sandbox.path("pid")) && sandbox.read("pid"));
		pi.prompt("/check-extensions");
		assert.match(await pi.notice(), /already running/);
		pi.prompt("hello");
		await pi.next(({ type }) => type === "agent_end");
		assert.ok(isAlive(pid));
		pi.prompt("/check-extensions --cancel");
		assert.match(await pi.notice(), /The check was cancelled/);
		await until(() => !isAlive(pid));
	});

	test("a misspelt name and a bad version are explained", async (t) => {
		const { run } = await project(t, BROKEN);
		const { stdout } = await run(["-p", "/check-extensions ntoes", "/check-extensions --since soon"]);
		assert.match(stdout, /No extension here is called "ntoes".\nDid you mean "notes"\?/);
		assert.match(stdout, /--since soon is not a version/);
	});

	test("TUI: completion, Esc, the dialog and the result", { skip: !!spawnSync("tmux", ["-V"]).error }, async (t) => {
		const files = { ...BROKEN, ".pi/extensions/slow.ts": HANGS_IN_THE_DOCTOR };
		const { sandbox, command, github } = await project(t, files);
		const tmux = async (...args) => (await sandbox.exec("tmux", ["-S", sandbox.path("~/tmux"), ...args])).stdout;
		let screen = "";
		const sees = async (pattern) => {
			const look = async () => {
				screen = await tmux("capture-pane", "-p");
				return pattern.test(screen);
			};
			await until(look, () => `${pattern}\n${screen}`);
			if (process.env.SHOW) console.log(screen);
		};
		t.after(() => tmux("kill-server"));
		await tmux("new-session", "-d", "-x", "80", "-y", "24", process.execPath, ...command([]));
		await sees(/slow\.ts/);
		sandbox.write({ hang: "" });
		await tmux("send-keys", "/check-extensions sl");
		await sees(/slow +Check only this extension/);
		await tmux("send-keys", "Tab", "Enter");
		await sees(/Checking the extensions.*Esc cancels/);
		await tmux("send-keys", "Escape");
		await sees(/The check was cancelled/);

		sandbox.write({ ".pi/extensions/slow.ts": extension("") });
		await tmux("send-keys", "/check-extensions notes", "Enter");
		await sees(/^File this issue in github.localhost\/team\/app\?\n.*\n─+\nnotes on pi .*[\s\S]*Enter: read on/);
		while (!screen.includes("Yes, file it")) {
			const [, position] = /(\d+\/)\d+ lines/.exec(screen);
			await tmux("send-keys", "Enter");
			await sees(new RegExp(` (?!${position})\\d+/\\d+ lines`));
		}
		assert.match(screen, /contract-doctor:\w+ -->/);
		assert.equal(github.issues.length, 0);
		await tmux("send-keys", "Enter");
		await sees(/Filed: notes on pi/);
		assert.doesNotMatch(await tmux("capture-pane", "-p", "-S", "-"), /deserve a GitHub issue/);
		assert.equal(github.issues.length, 1);
	});

	test("on pi 0.78.0 it checks against that pi, files, and passes the doctor", async (t) => {
		const pi = await piFolder("0.78.0");
		const { run, github, model } = await project(t, BROKEN, { pi });
		const { stdout } = await run(["--mode", "json", "/check-extensions --yes", "hello"]);
		const [verdicts, outcome] = messagesIn(eventsIn(stdout));
		assert.match(verdicts, /^1 of 3 extensions is broken on pi 0\.78\.0/);
		assert.match(outcome, /Filed: notes on pi 0\.78\.0/);
		assert.equal(github.issues.length, 1);
		assert.deepEqual(
			model.requests.map(({ tools }) => tools),
			[TRIAGE_TOOLS, TRIAGE_TOOLS, USERS_TOOLS],
		);
		const { codes, report } = await new Sandbox().json(["--approve", "--strict", "--pi", pi], { cwd: ROOT });
		assert.deepEqual([codes, report.extensions.map(({ verdict }) => verdict)], [[], ["ok", "ok"]]);
	});
});
