// The gate in a real terminal.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { BIN, extension, isRunning, PI_VERSION, until, unwrapped, withCommand } from "../support/sandbox.ts";
import { GUARD, NOTES, project, THROWS } from "./project.ts";
import { watched } from "./watched.ts";

function openTerminal(t, box, command = [BIN, "run", "--", "--no-session"]) {
	const env = { ...box.env, LANG: "C.UTF-8" };
	const tmux = (...args) =>
		spawnSync("tmux", ["-S", join(box.root, "tmux"), ...args], { cwd: box.cwd, env, encoding: "utf8" }).stdout;
	const script = `trap : INT; "$0" "$@"; echo "exit $?"; read _`;
	tmux("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", script, process.execPath, ...command);
	t.after(() => tmux("kill-server"));
	const screen = () => unwrapped(tmux("capture-pane", "-p"));
	return {
		screen,
		type: (...keys) => tmux("send-keys", ...keys),
		shows: (pattern) =>
			until(
				() => pattern.test(screen()),
				() => `${pattern} in: ${screen()}`,
			),
	};
}

const READY = {
	[GUARD]: withCommand("guard", 'pi.on("session_start", (_, ctx) => ctx.ui.setStatus("a", "guard is on"));'),
};

describe("in tmux", { skip: spawnSync("tmux", ["-V"]).status !== 0 && "tmux is not installed" }, () => {
	test("a healthy start says nothing, and the keys are pi's", async (t) => {
		const terminal = openTerminal(t, project(READY).trust());
		await terminal.shows(/guard is on/);
		assert.doesNotMatch(terminal.screen(), /pi-contract-doctor:/);
		terminal.type("some words");
		await terminal.shows(/some words/);
		terminal.type("C-c");
		await until(() => !terminal.screen().includes("some words"));
		terminal.type("C-d");
		await terminal.shows(/exit 0/);
	});

	test("a degraded start shows the notice on pi's screen", async (t) => {
		const terminal = openTerminal(t, project({ ...READY, [NOTES]: THROWS }).trust());
		await terminal.shows(/Warning: pi-contract-doctor: Started without notes \(load-failed\)\..*guard is on/);
	});

	test("the watch's block and its dialog fit the screen, and Enter alone keeps the block", async (t) => {
		const { box, command } = await watched(t, PI_VERSION);
		const terminal = openTerminal(t, box, command([]));
		await terminal.shows(/contract-watch/);
		box.write({ [GUARD]: extension("") });
		terminal.type("/reload", "Enter");
		await terminal.shows(/Reloaded/);
		terminal.type("go", "Enter");
		await terminal.shows(/Tools are blocked\. The core extension guard has not registered.*\/lift-block.*Done\./);
		for (const keys of [["Enter"], ["Down", "Enter"]]) {
			assert.doesNotMatch(terminal.screen(), /Running without/);
			terminal.type("/lift-block", "Enter");
			await terminal.shows(/tool_call handler\. → Keep the block Let tools run unguarded for this session/);
			terminal.type(...keys);
			await until(() => !terminal.screen().includes("Keep the block"));
		}
		await terminal.shows(/Running without a core extension/);
	});

	test("a refusal names the cause and the way out", async (t) => {
		const terminal = openTerminal(t, project({ [GUARD]: THROWS }).trust());
		await terminal.shows(/pi was not started.*no database.*run --no-check exit 1/);
	});

	const answers = { y: /Started without stray.*guard is on/, n: /pi was not started.*exit 1/, "C-c": /exit 130/ };
	for (const [answer, outcome] of Object.entries(answers)) {
		test(`the rescue question, answered with ${answer}`, async (t) => {
			const terminal = openTerminal(t, project({ ...READY, ".pi/extensions/stray.ts": THROWS }).trust());
			await terminal.shows(/stray is broken.*no database Start without stray\? \[y\/N\]/);
			terminal.type(...(answer === "C-c" ? [answer] : [answer, "Enter"]));
			await terminal.shows(outcome);
		});
	}

	test("the trust question holds for one run, and the rescue question can follow it", async (t) => {
		const box = project({ ...READY, ".pi/extensions/stray.ts": THROWS });
		const terminal = openTerminal(t, box);
		await terminal.shows(/for this run\? \[y\/N\]/);
		terminal.type("y", "Enter");
		await terminal.shows(/Start without stray\?/);
		terminal.type("y", "Enter");
		await terminal.shows(/guard is on/);
		terminal.type("some words");
		await terminal.shows(/some words/);
		assert.equal(existsSync(box.path("~/.pi/agent/trust.json")), false);
	});

	test("Ctrl-C during the check leaves nothing running", async (t) => {
		const spins = extension(
			'writeFileSync("pid", String(process.pid)); while (Date.now());',
			'import { writeFileSync } from "node:fs";',
		);
		const box = project({ [NOTES]: spins }).trust();
		const terminal = openTerminal(t, box);
		await until(() => existsSync(box.path("pid")));
		terminal.type("C-c");
		await terminal.shows(/exit 130/);
		await until(() => !isRunning(box.read("pid")));
	});
});
