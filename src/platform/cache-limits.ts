// Keeps the cache within bounds.
import { existsSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { cacheFolder } from "./cache.ts";

const MOST_RESULTS = 2000;
const MOST_RESULT_BYTES = 100 * 2 ** 20;
const MOST_RELEASES = 8;
const HOUR = 3_600_000;
const MONTH = 30 * 24 * HOUR;

let isTrimmed = false;

function newestFirst(folder: string): { path: string; size: number; age: number }[] {
	const items = readdirSync(folder).flatMap((name) => {
		const stats = statSync(join(folder, name), { throwIfNoEntry: false });
		return stats ? [{ path: join(folder, name), size: stats.size, age: Date.now() - stats.mtimeMs }] : [];
	});
	return items.sort((a, b) => a.age - b.age);
}

/** Looks at each result's size, so it runs once a process. */
export function trimResults(): void {
	if (isTrimmed) return;
	isTrimmed = true;
	try {
		let bytes = 0;
		for (const [index, { path, size }] of newestFirst(join(cacheFolder(), "results")).entries()) {
			bytes += size;
			if (index >= MOST_RESULTS || bytes > MOST_RESULT_BYTES) rmSync(path, { force: true });
		}
	} catch {
		// There is no cache, or it is not ours to change.
	}
}

/** Also removes what a killed install left. Anything touched in the last hour may be in use. */
export function trimReleases(): void {
	const folders = newestFirst(join(cacheFolder(), "pi"));
	const kept = folders.filter(({ path }) => /^[\d.]+(-[a-z\d.]+)?$/i.test(basename(path))).slice(0, MOST_RELEASES);
	for (const { path } of folders.filter((folder) => folder.age >= HOUR && !kept.includes(folder))) discard(path);
}

/** Removes the downloaded packages that have not been used for a month. */
export function trimPackages(): void {
	const folder = join(cacheFolder(), "packages");
	for (const { path, age } of existsSync(folder) ? newestFirst(folder) : []) if (age >= MONTH) discard(path);
}

/** A download must never be seen half removed. */
export function discard(folder: string): void {
	try {
		renameSync(folder, `${folder}_old`);
		rmSync(`${folder}_old`, { recursive: true, force: true });
	} catch {
		// Another run is removing it.
	}
}

export function sizeOf(path: string): number {
	if (!statSync(path, { throwIfNoEntry: false })) return 0;
	const files = readdirSync(path, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
	return files.reduce(
		(bytes, file) => bytes + (statSync(join(file.parentPath, file.name), { throwIfNoEntry: false })?.size ?? 0),
		0,
	);
}
