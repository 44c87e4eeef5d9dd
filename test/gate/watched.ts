// A project with a core guard, in which the real pi talks to a model that runs bash for each prompt.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { BIN, extension, piFolder, registry, Sandbox, until } from "../support/sandbox.ts";
import { callTool, scriptedModel } from "../support/scripted-model.ts";
import { GUARD, REGISTRY } from "./project.ts";

export const GUARD_CONTRACT = { guard: { failureMode: "fatal", provides: ["event:tool_call"] } };

/** Lets all through, so that a call that does not run was stopped by the watch. */
export const HANDLER = 'pi.on("tool_call", (event) => (event.toolName === "never" ? { block: true } : undefined));';

/** RPC has no command for /reload. */
const RELOADER = extension('pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });');

export async function watched(t, version, files = {}) {
	const box = new Sandbox();
	const mark = join(box.root, "ran");
	const model = await scriptedModel(t, ({ role }) =>
		role === "user" ? callTool("bash", { command: `touch '${mark}'` }) : { content: "Done." },
	);
	box.write({
		"~/.pi/agent/models.json": model.settings,
		"~/.pi/agent/trust.json": { [box.root]: true },
		"~/.pi/agent/extensions/again.ts": RELOADER,
		[GUARD]: extension(HANDLER),
		[REGISTRY]: registry(GUARD_CONTRACT),
		...files,
	});
	const folder = await piFolder(version);
	const script = join(folder, JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).bin.pi);
	/** `gate` holds the gate's own options. False starts pi without the gate. */
	const command = (args, gate = []) => [
		...(gate ? [BIN, "run", "--pi", folder, ...gate, "--"] : [script]),
		...["--model", "scripted/m", ...args],
	];
	const outcome = () => {
		const ran = existsSync(mark);
		rmSync(mark, { force: true });
		return { ran, told: model.requests.at(-1)?.text };
	};
	return {
		box,
		command,
		/** One prompt in print mode. `told` is the tool's result, as the model got it. */
		async print(args = [], { gate, binary, ...options } = {}) {
			const words = command(["-p", "go", ...args], gate);
			const { stderr, stdout } = await box.exec(binary ?? process.execPath, words.slice(binary ? 1 : 0), options);
			return { ...outcome(), stderr, stdout };
		},
		rpc: (args = [], { gate, ...options } = {}) =>
			rpcSession(t, box.start(process.execPath, command(["--mode", "rpc", ...args], gate), options), outcome),
		/** The file of a session that began in another folder. */
		sessionIn(name) {
			const [id, timestamp] = [crypto.randomUUID(), new Date().toISOString()];
			const header = { type: "session", version: 3, id, timestamp, cwd: box.path(`../${name}`) };
			box.write({ [`../sessions/${name}.jsonl`]: `${JSON.stringify(header)}\n` });
			return box.path(`../sessions/${name}.jsonl`);
		},
	};
}

function rpcSession(t, { child, output, done }, outcome) {
	const events = [];
	createInterface({ input: child.stdout }).on("line", (line) => events.push(JSON.parse(line)));
	t.after(() => child.kill() && done);
	const write = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
	const take = async (matches) => {
		await until(
			() => events.some(matches),
			() => `${matches}\n${output.stdout.slice(-2000)}${output.stderr}`,
		);
		return events.splice(events.findIndex(matches), 1)[0];
	};
	const send = (message) => {
		write(message);
		return take(({ type, command }) => type === "response" && command === message.type);
	};
	const type = (message) => send({ type: "prompt", message });
	return {
		send,
		type,
		/** Has the model try bash. `notices` are all that were shown since the last try. */
		async tryBash() {
			await type("go");
			await take((event) => event.type === "agent_end");
			while ((await send({ type: "get_state" })).data.isStreaming);
			const notices = events.splice(0).flatMap(({ method, message }) => (method === "notify" ? [message] : []));
			return { ...outcome(), notices };
		},
		/** Types a command, and picks the dialog's option with this index. */
		async choose(typed, index) {
			const finished = type(typed);
			const { id, options } = await take(({ method }) => method === "select");
			write({ type: "extension_ui_response", id, value: options[index] });
			await finished;
		},
	};
}
