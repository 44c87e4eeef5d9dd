// Tells cheaply whether files have changed.
import { type BigIntStats, readdirSync, realpathSync, statSync } from "node:fs";
import { ask, destinationOf, type Question } from "./launcher.ts";

/**
 * Stamps by path. A path that ends in `/` stands for the names in that folder, and one in `PLACE` for where a file is.
 * A `questionKey` stands for where a launcher leads.
 */
export type Stamps = Record<string, string>;

const ABSENT = "absent";
/** No real path holds this character. */
export const PLACE = "\0";
const QUESTION = "\0?";

export function questionKey(question: Question): string {
	return QUESTION + JSON.stringify(question);
}

function stat(path: string): BigIntStats | undefined {
	try {
		return statSync(path, { bigint: true, throwIfNoEntry: false });
	} catch {
		// A link loop, or a file where a folder should be.
		return undefined;
	}
}

export function stampOf(path: string): string {
	if (path.startsWith(QUESTION)) return destinationOf(ask(JSON.parse(path.slice(QUESTION.length))));
	if (path.endsWith(PLACE)) return placeOf(path.slice(0, -1));
	const stats = stat(path);
	if (!stats) return ABSENT;
	if (path.endsWith("/")) return listing(path);
	// A folder's times move with every lock file, so only its identity counts. The change time cannot be set back.
	return stats.isDirectory()
		? `folder ${stats.ino}`
		: `file ${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}`;
}

function placeOf(file: string): string {
	return stat(file)?.isFile() ? `at ${realpathSync.native(file)}` : ABSENT;
}

function listing(folder: string): string {
	try {
		return `names ${readdirSync(folder).sort().join("/")}`;
	} catch {
		return "unreadable";
	}
}

export function areCurrent(stamps: Stamps): boolean {
	for (const path in stamps) if (stampOf(path) !== stamps[path]) return false;
	return true;
}

/** Whether every file was left alone since `time`, so that these stamps describe what was read after it. */
export function settledBefore(stamps: Stamps, time: number): boolean {
	return Object.values(stamps).every((stamp) => {
		if (!stamp.startsWith("file ")) return true;
		const changed = BigInt(stamp.slice(stamp.lastIndexOf(" ") + 1));
		// Some file systems keep whole seconds only, and could hide a second edit.
		const tick = changed % 1_000_000_000n === 0n ? 2000 : 0;
		return Number(changed / 1_000_000n) + tick <= time;
	});
}
