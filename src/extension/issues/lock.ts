// Lets one pi session on this machine file in a repository at a time. GitHub has no "create unless it exists".
import { mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cacheFolder, digest, makePrivateFolder } from "../../platform/cache.ts";

/** A lock of this age was left by a session that died. */
const ABANDONED_AFTER_MS = 120_000;

export async function exclusively<T>(key: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
	const lock = join(cacheFolder(), `filing-${digest(key)}.lock`);
	let state = acquire(lock);
	for (; state === "taken"; state = acquire(lock)) await sleep(100, undefined, { signal });
	try {
		return await work();
	} finally {
		if (state === "held") rmSync(lock, { recursive: true, force: true });
	}
}

/** A cache folder that cannot be written must not prevent filing. */
function acquire(lock: string): "held" | "taken" | "unavailable" {
	try {
		makePrivateFolder(cacheFolder());
		const stats = statSync(lock, { throwIfNoEntry: false });
		if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) rmSync(lock, { recursive: true, force: true });
		mkdirSync(lock);
		return "held";
	} catch (error) {
		const { code, path } = error as NodeJS.ErrnoException;
		return code === "EEXIST" && path === lock ? "taken" : "unavailable";
	}
}
