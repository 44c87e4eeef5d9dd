// A child process that has one pi's SDK loaded, and runs tasks with it.
import { readFileSync } from "node:fs";
import type { Duplex } from "node:stream";
import type { Host } from "../../model/host.ts";
import { atTheLatestOnExit } from "../../platform/cleanup.ts";
import { errorLineIn } from "../../util/stderr.ts";
import type { Surroundings } from "./environment.ts";
import { ProbeProcess } from "./process.ts";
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
	/** Ends the probe and all that it started. */
	readonly stop: () => void;
	private readonly process: ProbeProcess;
	private readonly channel: Duplex;
	private hasRunExtensions = false;
	private stderr = "";
	private ended?: ProbeEnded;
	private timer?: NodeJS.Timeout;
	private task?: { resolve(result: unknown): void; reject(error: Error): void; listener?: Listener };

	constructor(host: Host, surroundings: Surroundings, scratch: string) {
		this.process = new ProbeProcess(host, surroundings, scratch);
		this.channel = this.process.child.stdio[CHANNEL] as Duplex;
		const memoryWatch = setInterval(() => this.checkMemory(), 250);
		this.stop = atTheLatestOnExit(() => {
			clearInterval(memoryWatch);
			clearTimeout(this.timer);
			this.channel.destroy();
			if (this.hasRunExtensions && this.ended?.kind !== "out-of-memory") this.process.dismiss();
			else this.process.kill();
		});
		this.listen();
	}

	/** Stops it, and waits until the extensions have given up what they held. */
	close(): Promise<void> {
		this.stop();
		return this.process.gone;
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
			this.hasRunExtensions ||= task === "load";
			this.channel.write(`${JSON.stringify({ task, request })}\n`);
			this.expectMessageWithin(START_SECONDS);
		});
	}

	private listen(): void {
		const { child } = this.process;
		let partial = "";
		this.channel.setEncoding("utf8").on("data", (chunk: string) => {
			const lines = (partial + chunk).split("\n");
			partial = lines.pop() ?? "";
			for (const line of lines) this.receive(line);
		});
		// A broken channel means that the probe has ended, which `exit` reports.
		this.channel.on("error", () => {});
		child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
			this.stderr = (this.stderr + chunk).slice(-8000);
		});
		child.on("error", (error) => this.end(new ProbeEnded("exited", error.message)));
		child.on("exit", (code, signal) => {
			const cause = errorLineIn(this.stderr);
			const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
			const kind = /heap out of memory/.test(this.stderr) ? "out-of-memory" : "exited";
			// Its last messages may still be in the pipe.
			setTimeout(() => this.end(new ProbeEnded(kind, `The process ${how}${cause ? `: ${cause}` : "."}`)), 20).unref();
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
		if (message.event === "spawned") this.process.adopt(message.pid);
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
			const kilobytes = Number(
				/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${this.process.child.pid}/status`, "utf8"))?.[1],
			);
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
