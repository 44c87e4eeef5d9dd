// Leaves no process and no scratch folder behind, also after a signal.
import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const pending = new Set<() => void>();

function cleanUpAll(): void {
	for (const cleanUp of [...pending].reverse()) cleanUp();
}

function onSignal(signal: NodeJS.Signals): void {
	cleanUpAll();
	// A program that embeds the doctor may have its own plans for the signal.
	if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

function listen(method: "on" | "off"): void {
	process[method as "on"]("exit", cleanUpAll);
	for (const signal of SIGNALS) process[method as "on"](signal, onSignal);
}

/** Returns a function that runs `work` once. If nobody calls it, it runs when the process ends. */
export function atTheLatestOnExit(work: () => void): () => void {
	const cleanUp = (): void => {
		if (!pending.delete(cleanUp)) return;
		work();
		if (pending.size === 0) listen("off");
	};
	if (pending.size === 0) listen("on");
	pending.add(cleanUp);
	return cleanUp;
}

export async function withScratchFolder<T>(work: (folder: string) => T | Promise<T>, parent = tmpdir()): Promise<T> {
	const folder = realpathSync(mkdtempSync(join(parent, "pi-doctor-")));
	const remove = atTheLatestOnExit(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
	try {
		return await work(folder);
	} finally {
		remove();
	}
}

/** Spawn with this to make a child the leader of a process group, where the system has them. */
export const OWN_GROUP = { detached: process.platform !== "win32", windowsHide: true };

/** Kills a child that was spawned with `OWN_GROUP`, and all that it started. */
export function killTree(pid: number | undefined): void {
	if (!pid) return;
	try {
		if (process.platform === "win32") spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
		else process.kill(-pid, "SIGKILL");
	} catch {
		// It has ended already.
	}
}
