// Results kept in the user's cache folder. A damaged, unwritable or contested cache only costs time.
import { mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { writeAtomically } from "./files.ts";
import { NAME, ownFile } from "./self.ts";
import { areCurrent, type Stamps, settledBefore, stampOf } from "./stamps.ts";

export function digest(contents: string | Uint8Array): string {
	// It is slow to load, and the probe can start without it.
	const { createHash } = process.getBuiltinModule("node:crypto");
	return createHash("sha256").update(contents).digest("hex").slice(0, 32);
}

export function cacheFolder(): string {
	const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
	if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return join(XDG_CACHE_HOME, NAME);
	if (process.platform === "win32") return join(LOCALAPPDATA ?? join(homedir(), "AppData/Local"), NAME, "Cache");
	return join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache", NAME);
}

export function makePrivateFolder(folder: string): void {
	mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** The variables that decide which pi is found, and where its files are. */
export function environmentKey(): unknown {
	const names = Object.keys(process.env).filter((name) =>
		/^(PATH|HOME|USERPROFILE|NODE_OPTIONS|NODE_PATH|PI_PACKAGE_DIR|\w+_CODING_AGENT_DIR)$/i.test(name),
	);
	return [process.execPath, names.sort().map((name) => [name, process.env[name]])];
}

export interface Stamped<T> {
	value: T;
	stamps: Stamps;
}

// Every install and every build writes these files anew, so another version's results are never read.
const OWN_BUILD = ["package.json", "dist/platform/cache.js", "data/history.json"].map((file) => stampOf(ownFile(file)));

/** One kept result. It holds until a file that it rests on changes. */
export class CacheEntry<T> {
	/** Absent where the cache is off. */
	private readonly file?: string;
	private readonly openedAt = Date.now();

	constructor(key: unknown[], enabled: boolean) {
		if (enabled) this.file = join(cacheFolder(), "results", digest(JSON.stringify([OWN_BUILD, process.version, key])));
	}

	read(): Stamped<T> | undefined {
		if (!this.file) return undefined;
		try {
			const [checksum, body = ""] = readFileSync(this.file, "utf8").split("\n");
			const kept: Stamped<T> | undefined = checksum === digest(body) ? JSON.parse(body) : undefined;
			return kept && areCurrent(kept.stamps) ? kept : undefined;
		} catch {
			return undefined;
		}
	}

	/** Keeps nothing where a file changed while the result was being made. */
	write(result: Stamped<T>): void {
		if (!this.file || !settledBefore(result.stamps, this.openedAt)) return;
		try {
			const body = JSON.stringify(result);
			makePrivateFolder(dirname(this.file));
			writeAtomically(this.file, `${digest(body)}\n${body}`, 0o600);
		} catch {
			// The next run works it out again.
		}
	}
}
