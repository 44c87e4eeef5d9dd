// `cache [--clear]`
import { rmSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "../platform/cache.ts";
import { sizeOf } from "../platform/cache-limits.ts";
import { Disk } from "../platform/disk.ts";
import { json } from "../report/json.ts";
import type { Invocation } from "./invocation.ts";
import { print } from "./print.ts";

export async function main({ flags, format }: Invocation): Promise<void> {
	const path = cacheFolder();
	const bytes = sizeOf(path);
	const releases = new Disk().list(join(path, "pi")).filter((name) => /^\d/.test(name));
	if (flags.clear) rmSync(path, { recursive: true, force: true });
	if (format === "json")
		return print(json({ schemaVersion: 1, ok: true, path, bytes, releases, cleared: !!flags.clear }));
	const size = `${(bytes / 2 ** 20).toFixed(1)} MB`;
	print(
		flags.clear
			? `Emptied ${path}, which held ${size}.\n`
			: `${path}\n${size}${releases.length > 0 ? `, with pi ${releases.join(", ")}` : ""}\n`,
	);
}
