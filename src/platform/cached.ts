// Work that is done once for as long as the files it read stay the same.
import { CacheEntry } from "./cache.ts";
import { Disk } from "./disk.ts";

export interface Workspace {
	/** Collects the stamps of all that the whole run rests on. */
	disk: Disk;
	useCache: boolean;
}

export async function cached<T>(
	workspace: Workspace,
	key: unknown[],
	work: (disk: Disk) => T | Promise<T>,
	{ keep = (_: T): boolean => true } = {},
): Promise<T> {
	const entry = new CacheEntry<T>(key, workspace.useCache);
	let result = entry.read();
	if (!result) {
		const disk = new Disk();
		result = { value: await work(disk), stamps: disk.stamps };
		if (keep(result.value)) entry.write(result);
	}
	workspace.disk.adopt(result.stamps);
	return result.value;
}
