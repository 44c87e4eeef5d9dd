// Lets one pi session on this machine file in a repository at a time. GitHub has no "create unless it exists".
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { cacheFolder, digest, makePrivateFolder } from "../../platform/cache.ts";

/** The holder renews its lock for as long as it lives, so only a dead session's gets this old. */
const ABANDONED_AFTER_MS = 30_000;

export async function exclusively<T>(key: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
	const release = await acquire(join(cacheFolder(), `filing-${digest(key)}`), signal);
	try {
		return await work();
	} finally {
		await release?.().catch(() => {});
	}
}

/** Undefined where the cache folder cannot be written, which must not prevent filing. */
async function acquire(path: string, signal?: AbortSignal): Promise<(() => Promise<void>) | undefined> {
	for (; ; await sleep(100, undefined, { signal })) {
		try {
			makePrivateFolder(cacheFolder());
			// By default a lost lock, as after `cache --clear`, throws where nothing can catch it, and takes pi down.
			return await lock(path, { realpath: false, stale: ABANDONED_AFTER_MS, onCompromised: () => {} });
		} catch (error) {
			if ((error as NodeJS.ErrnoException).code !== "ELOCKED") return undefined;
		}
	}
}
