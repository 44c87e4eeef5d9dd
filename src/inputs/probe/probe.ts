// A child process that has one pi's SDK loaded, and runs tasks with it.
import { type ChildProcess, spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { pathToFileURL } from "node:url";
import { agentDirVariable, type Host, PI_PACKAGE } from "../../model/host.ts";
import { atTheLatestOnExit, killTree, OWN_GROUP } from "../../platform/cleanup.ts";
import { ownFile } from "../../platform/self.ts";
import type { Surroundings } from "./environment.ts";
import { CHANNEL, type Message, type Tasks } from "./protocol.ts";

const MEMORY_LIMIT_GB = 4;
const START_SECONDS = 120;

/** The probe stopped before it finished its task. A task that throws inside pi gives a plain `Error`. */
export class ProbeEnded extends Error {
	readonly kind: "exited" | "hung" | "out-of-memory";

	constructor(kind: ProbeEnded["kind"], message: string) {
		super(message);
		this.kind = kind;
	}
}

/** Hears the task's progress. It may return how many seconds to wait for the next message. */
export type Listener = (message: Message) => number | undefined;

export class Probe {
	/** Kills the probe and all that it started. */
	readonly stop: () => void;
	private readonly child: ChildProcess;
	private readonly channel: Duplex;
	private readonly isConfined: boolean;
	private readonly spawned: number[] = [];
	private stderr = "";
	private ended?: ProbeEnded;
	private timer?: NodeJS.Timeout;
	private task?: { resolve(result: unknown): void; reject(error: Error): void; listener?: Listener };

	constructor(host: Host, { cwd, env, confine }: Surroundings, scratch: string) {
		const [command, args, extraEnv] = host.script
			? [process.execPath, [ownFile("dist/inputs/probe/child/main.js"), host.script]]
			: standalone(host, scratch, env);
		this.isConfined = !!confine;
		this.child = spawn(...(confine?.(command, args) ?? ([command, args] as const)), {
			...OWN_GROUP,
			cwd,
			env: { ...env, ...extraEnv },
			stdio: ["ignore", "ignore", "pipe", "pipe"],
		});
		this.channel = this.child.stdio[CHANNEL] as Duplex;
		const memoryWatch = setInterval(() => this.checkMemory(), 250);
		this.stop = atTheLatestOnExit(() => {
			for (const pid of [this.child.pid, ...this.spawned]) killTree(pid);
			clearInterval(memoryWatch);
			clearTimeout(this.timer);
			// Nothing has to wait until the system has torn it down.
			this.child.stderr?.destroy();
			this.channel.destroy();
			this.child.unref();
		});
		this.listen();
	}

	get isAlive(): boolean {
		return !this.channel.destroyed;
	}

	ask<Task extends keyof Tasks>(
		task: Task,
		request: Tasks[Task]["request"],
		listener?: Listener,
	): Promise<Tasks[Task]["result"]> {
		return new Promise((resolve, reject) => {
			if (this.ended) return reject(this.ended);
			this.task = { resolve: resolve as (result: unknown) => void, reject, listener };
			this.channel.write(`${JSON.stringify({ task, request })}\n`);
			this.expectMessageWithin(START_SECONDS);
		});
	}

	private listen(): void {
		let partial = "";
		this.channel.setEncoding("utf8").on("data", (chunk: string) => {
			const lines = (partial + chunk).split("\n");
			partial = lines.pop() ?? "";
			for (const line of lines) this.receive(line);
		});
		// A broken channel means that the probe has ended, which `exit` reports.
		this.channel.on("error", () => {});
		this.child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
			this.stderr = (this.stderr + chunk).slice(-8000);
		});
		this.child.on("error", (error) => this.end(new ProbeEnded("exited", error.message)));
		this.child.on("exit", (code, signal) => {
			const cause = /^.*\b(\w*Error|FATAL ERROR)\b.*$/m.exec(this.stderr.replace(/^\s*throw .*$/gm, ""))?.[0].trim();
			const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
			const kind = /heap out of memory/.test(this.stderr) ? "out-of-memory" : "exited";
			// Its last messages may still be in the pipe.
			setTimeout(() => this.end(new ProbeEnded(kind, `The process ${how}${cause ? `: ${cause}` : "."}`)), 20).unref();
			killTree(this.child.pid);
		});
	}

	private receive(line: string): void {
		let message: Message;
		try {
			message = JSON.parse(line);
		} catch {
			// An extension wrote to the descriptor.
			return;
		}
		clearTimeout(this.timer);
		this.timer = undefined;
		// The sandbox numbers its processes itself, and ends them all.
		if (message.event === "spawned" && !this.isConfined) this.spawned.push(message.pid);
		if (message.event === "done") this.task?.resolve(message.result);
		else if (message.event === "error") this.task?.reject(new Error(message.message));
		else this.expectMessageWithin(this.task?.listener?.(message) ?? START_SECONDS);
	}

	private expectMessageWithin(seconds: number): void {
		const timer = setTimeout(() => {
			// This process may have been too busy to read. Let the waiting messages in first.
			setImmediate(() => this.timer === timer && this.end(new ProbeEnded("hung", "It stopped answering.")));
		}, seconds * 1000);
		this.timer = timer;
	}

	/** Buffers lie outside the heap that Node limits. Only Linux tells a child's size this cheaply. */
	private checkMemory(): void {
		try {
			const kilobytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${this.child.pid}/status`, "utf8"))?.[1]);
			if (kilobytes > MEMORY_LIMIT_GB * 2 ** 20)
				this.end(new ProbeEnded("out-of-memory", `It used more than ${MEMORY_LIMIT_GB} GB of memory.`));
		} catch {
			// Not Linux, or the probe has ended.
		}
	}

	private end(reason: ProbeEnded): void {
		this.ended ??= reason;
		this.stop();
		this.task?.reject(this.ended);
	}
}

/** A binary has no SDK to import. It serves one to an extension, which it runs before it prints its help. */
function standalone(host: Host, scratch: string, env: NodeJS.ProcessEnv): [string, string[], NodeJS.ProcessEnv] {
	const variable = agentDirVariable(host);
	const file = join(scratch, "probe.ts");
	const serve = pathToFileURL(ownFile("dist/inputs/probe/child/serve.js")).href;
	// pi itself starts in a scratch agent folder, where it finds nothing to install. Extensions then see the real one.
	const restore = env[variable]
		? `process.env.${variable} = ${JSON.stringify(env[variable])}`
		: `delete process.env.${variable}`;
	const offline = env.PI_OFFLINE ? "" : "delete process.env.PI_OFFLINE;";
	writeFileSync(
		file,
		`import * as pi from "${PI_PACKAGE}";
		export default async () => { ${restore}; ${offline} await (await import(${JSON.stringify(serve)})).serve(pi); };`,
	);
	return [host.command[0], ["--offline", "-ne", "-e", file, "--help"], { [variable]: scratch }];
}
