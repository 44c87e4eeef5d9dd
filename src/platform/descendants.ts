// Finds what a process started by a variable that they all inherit, also where they have left its group or outlived it.
import { readdirSync, readFileSync } from "node:fs";

/** Kills every other process that has this variable with this value, which must be unique. Only Linux tells. */
export function killDescendants(name: string, value: string): void {
	const pids = process.platform === "linux" ? readdirSync("/proc").map(Number) : [];
	for (const pid of pids.filter((other) => other && other !== process.pid)) {
		try {
			if (readFileSync(`/proc/${pid}/environ`).includes(`${name}=${value}\0`)) process.kill(pid, "SIGKILL");
		} catch {
			// It has ended, or is another user's.
		}
	}
}
