// How the probe ends: as pi does, with the exit handlers by which extensions give up their locks and files.
import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { killDescendants } from "../../../platform/descendants.ts";
import { ownFile } from "../../../platform/self.ts";
import { LIFELINE, type Lifeline } from "../protocol.ts";
import { send } from "./channel.ts";

// Extensions may replace these.
const { exit, kill } = process;
const file = process.env[LIFELINE] ?? "";
const children: ChildProcess[] = [];

export const lifeline: Lifeline = JSON.parse(readFileSync(file, "utf8"));

export interface Watch {
	file: string;
	parent: number;
	doctor?: number;
	/** The global under which `leave` can be called. */
	hook: string;
}

/** `process.exit` could wait for a busy thread, and would leave the children running. */
export function leave(): void {
	process.exit = exit;
	try {
		process.emit("exit", 0);
	} finally {
		for (const child of children) if (child.pid) child.kill("SIGKILL");
		killDescendants(LIFELINE, file);
		kill(lifeline.leadsGroup ? -process.pid : process.pid, "SIGKILL");
	}
}

/** The doctor hears of each child too, in case the probe is killed. */
export function trackChildren(): void {
	subscribe("child_process", (message) => {
		const child = (message as { process: ChildProcess }).process;
		children.push(child);
		process.nextTick(() => child.pid && send({ event: "spawned", pid: child.pid }));
	});
}

/** An extension can block this thread for good, so another one watches whether the probe is still wanted. */
export function leaveWhenUnwanted(): void {
	const watch: Watch = { file, parent: process.ppid, doctor: lifeline.doctor, hook: "piContractDoctorLeave" };
	Object.defineProperty(globalThis, watch.hook, { value: leave, configurable: true });
	const watchdog = new Worker(ownFile("dist/inputs/probe/child/watchdog.js"), {
		workerData: watch,
		execArgv: [],
		env: {},
	});
	// The doctor still kills the probe, unless it is killed itself.
	watchdog.on("error", () => {}).unref();
}
