// A project in which the real pi runs /check-extensions, with a scripted model and the real gh before a GitHub mock.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { pathWithGh } from "../support/gh.ts";
import { GITHUB_HOST, gitHubMock } from "../support/github-mock.ts";
import { extension, PI, ROOT, Sandbox, SHARED_CACHE } from "../support/sandbox.ts";
import { callTool, scriptedModel } from "../support/scripted-model.ts";

const REMOTE = `git@${GITHUB_HOST}:team/app.git`;
export const TOOL = "file_extension_issues";
export const TRIAGE_TOOLS = [TOOL, "find", "grep", "ls", "read"];
export const REMOVED_EVENT = extension('pi.on("session_switch", (_, ctx) => ctx.ui.notify("Hi"));');
export const BROKEN = { ".pi/extensions/notes.ts": REMOVED_EVENT };

export function fingerprintsOf(briefing) {
	return [...briefing.matchAll(/Fingerprint: (\w+)/g)].map(([, fingerprint]) => fingerprint);
}

/** A model that proposes one issue for each finding. */
export function filesEverything({ role, text }, reasoning = "The handler never runs.") {
	const issues = fingerprintsOf(text).map((fingerprint) => ({ fingerprints: [fingerprint], reasoning }));
	return role === "user" && issues.length > 0 ? callTool(TOOL, { issues }) : { content: "That is all." };
}

export async function until(condition, describe = () => String(condition)) {
	for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(25)) {
		const value = await condition();
		if (value) return value;
	}
	throw new Error(`Timed out: ${describe()}`);
}

export async function project(t, files, { script = filesEverything, pi = PI, remote = REMOTE } = {}) {
	const [github, model] = await Promise.all([gitHubMock(t), scriptedModel(t, script)]);
	const sandbox = new Sandbox({
		"~/.pi/agent/models.json": model.settings,
		"~/.pi/agent/settings.json": { packages: [ROOT] },
		...files,
	});
	// The shared cache spares each test from reading pi's types again.
	Object.assign(sandbox.env, github.env, { PATH: pathWithGh(sandbox.env.PATH), XDG_CACHE_HOME: SHARED_CACHE });
	const git = (...args) => execFileSync("git", args, { cwd: sandbox.cwd, env: sandbox.env, stdio: "ignore" });
	git("init");
	if (remote) git("remote", "add", "origin", remote);

	const { bin, version } = JSON.parse(readFileSync(join(pi, "package.json"), "utf8"));
	const trust = version.startsWith("0.78.") ? [] : ["--approve"];
	const command = (args) => [join(pi, bin.pi), "--offline", "--model", "scripted/m", ...trust, ...args];
	const run = (args, options) => sandbox.exec(process.execPath, command(args), options);
	return {
		sandbox,
		github,
		model,
		command,
		run,
		print: (typed = "", options) => run(["-p", `/check-extensions ${typed}`], options),
		rpc: (args = []) => rpcClient(t, sandbox.start(process.execPath, command(["--mode", "rpc", ...args]))),
	};
}

/** The texts of the command's own messages among pi's events. */
export function messagesIn(events) {
	const ours = events.filter(
		({ type, message }) => type === "message_end" && message.customType === "check-extensions",
	);
	return ours.map(({ message }) => message.content);
}

function rpcClient(t, { child, output, done }) {
	const unread = [];
	createInterface({ input: child.stdout }).on("line", (line) => unread.push(JSON.parse(line)));
	t.after(() => child.kill() && done);
	const send = (command) => child.stdin.write(`${JSON.stringify(command)}\n`);
	/** Takes the first event that matches. */
	const next = async (matches) => {
		const event = await until(
			() => unread.find(matches),
			() => `${matches}\n${output.stdout.slice(-3000)}${output.stderr}`,
		);
		unread.splice(unread.indexOf(event), 1);
		return event;
	};
	return {
		send,
		next,
		output,
		prompt: (message) => send({ type: "prompt", message }),
		message: async () => messagesIn([await next((event) => messagesIn([event]).length > 0)])[0],
		notice: async () => (await next(({ method }) => method === "notify")).message,
		/** Answers the next dialog, and returns its text. */
		async confirm(confirmed) {
			const { id, title, message } = await next(({ method }) => method === "confirm");
			send({ type: "extension_ui_response", id, confirmed });
			return `${title}\n${message}`;
		},
	};
}
