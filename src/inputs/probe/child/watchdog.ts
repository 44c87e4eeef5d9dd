// A thread that ends the probe once the doctor has gone or let go of it, also in the middle of an endless loop.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { workerData } from "node:worker_threads";
import { killDescendants } from "../../../platform/descendants.ts";
import { LEAVE_SECONDS, LIFELINE } from "../protocol.ts";
import type { Watch } from "./leave.ts";

const { file, parent, doctor, hook }: Watch = workerData;

function isRunning(pid: number): boolean {
	try {
		return process.kill(pid, 0);
	} catch {
		return false;
	}
}

while (existsSync(file) && process.ppid === parent && (!doctor || isRunning(doctor))) await sleep(100);

try {
	// Only the inspector can make a busy thread run other code.
	const session = new (await import("node:inspector")).Session();
	session.connectToMainThread();
	session.post("Runtime.evaluate", { expression: `${hook}()` });
} catch {
	// Bun has none.
}
await sleep(LEAVE_SECONDS * 1000);
killDescendants(LIFELINE, file);
process.kill(process.pid, "SIGKILL");
