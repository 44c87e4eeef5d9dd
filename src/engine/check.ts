// The whole check, from options to report.
import { resolve } from "node:path";
import type { Report } from "../model/report.ts";
import { CacheEntry, environmentKey } from "../platform/cache.ts";
import type { CheckOptions } from "./options.ts";

/** Rejects with `CannotCheck` where no check can start, as without a pi or with an invalid registry. */
export async function check(options: CheckOptions = {}): Promise<Report> {
	// A static report depends on files alone, so it is kept whole. `latest` depends on the day.
	const isReusable = !!options.static && !options.types && options.pi !== "latest" && options.cache !== false;
	const kept = new CacheEntry<Report>(["report", resolve(options.cwd ?? "."), options, environmentKey()], isReusable);
	const remembered = kept.read();
	if (remembered) return remembered.value;
	const [{ resolveSetting }, { outcomeOf }] = await Promise.all([import("./setting.ts"), import("./pipeline.ts")]);
	const setting = await resolveSetting(options);
	const { report } = await outcomeOf(setting);
	kept.write({ value: report, stamps: setting.workspace.disk.stamps });
	return report;
}
