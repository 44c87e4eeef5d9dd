// Runs one pi through a plan, and collects what its conductor says.
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import spawn from "cross-spawn";
import { directCommand, type Host } from "../../model/host.ts";
import { PATIENCE_SECONDS } from "../../model/session.ts";
import { atTheLatestOnExit, killTree, OWN_GROUP, withScratchFolder } from "../../platform/cleanup.ts";
import { type Confinement, openSandbox } from "../../platform/sandbox.ts";
import { CHANNEL } from "../probe/protocol.ts";
import type { Message, Plan } from "./protocol.ts";
import { copyCompiledCode, setScene } from "./scenery.ts";

/** The conductor limits each step itself, unless an extension blocks the process. */
const SILENCE_SECONDS = 4 * PATIENCE_SECONDS;

export interface Venue {
	host: Host;
	/** Absent where there is no sandbox. */
	sandbox?: Omit<Confinement, "scratch">;
	/** The time that pi gets to start. */
	seconds: number;
	/** The scratch folder of an earlier load, whose compiled code saves most of a start. */
	loadScratch: string;
	onStep(name: string): void;
}

export interface Performance {
	messages: Message[];
	/** The end of pi's error output. */
	stderr: string;
}

export function perform({ host, sandbox, seconds, loadScratch, onStep }: Venue, plan: Plan): Promise<Performance> {
	return withScratchFolder(async (scratch) => {
		const { cwd, env, args } = setScene(host, plan, scratch);
		copyCompiledCode(loadScratch, scratch);
		const [program, ...leading] = directCommand(host);
		const confine = sandbox && (await openSandbox({ ...sandbox, scratch }));
		const [command, words] = confine?.(program, [...leading, ...args]) ?? [program, [...leading, ...args]];
		const input = plan.mode === "print" ? "ignore" : "pipe";
		const child = spawn(command, words, { ...OWN_GROUP, cwd, env, stdio: [input, "ignore", "pipe", "pipe"] });
		const stop = atTheLatestOnExit(() => killTree(child.pid));
		const result: Performance = { messages: [], stderr: "" };
		let watchdog = setTimeout(stop, seconds * 1000);
		child.stdin?.on("error", () => {});
		child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
			result.stderr = (result.stderr + chunk).slice(-8000);
		});
		const lines = createInterface(child.stdio[CHANNEL] as Readable).on("error", () => {});
		lines.on("line", (line) => {
			const message = parseMessage(line);
			if (!message) return;
			result.messages.push(message);
			if (message.event === "stuck") stop();
			if (message.event === "quitting" && plan.mode === "rpc") child.stdin?.end();
			if (message.event !== "step") return;
			onStep(message.name);
			clearTimeout(watchdog);
			watchdog = setTimeout(stop, SILENCE_SECONDS * 1000);
		});
		child.on("exit", stop).on("error", (error) => {
			result.stderr += error.message;
		});
		await new Promise((resolve) => lines.on("close", resolve));
		clearTimeout(watchdog);
		stop();
		// A process that left pi's group may hold the pipes open.
		child.stderr?.destroy();
		child.stdin?.destroy();
		return result;
	});
}

/** An extension may write to the descriptor too. */
function parseMessage(line: string): Message | undefined {
	try {
		return JSON.parse(line) ?? undefined;
	} catch {
		return undefined;
	}
}
