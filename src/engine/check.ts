// The whole check, from options to report.
import { resolve } from "node:path";
import { CannotCheck } from "../model/errors.ts";
import { isPackageSource } from "../model/package-source.ts";
import type { Report } from "../model/report.ts";
import { CacheEntry, environmentKey } from "../platform/cache.ts";
import { redact, secretsInEnvironment } from "../util/secrets.ts";
import type { CheckOptions } from "./options.ts";

/** Rejects with `CannotCheck` where no check can start, as without a pi or with an invalid registry. */
export function check(options: CheckOptions = {}): Promise<Report> {
	return reportOn(options).catch((error) => {
		throw error instanceof CannotCheck ? new CannotCheck(redact(error.message), redact(error.advice)) : error;
	});
}

async function reportOn(options: CheckOptions): Promise<Report> {
	const key = ["report", resolve(options.cwd ?? "."), options, environmentKey(), secretsInEnvironment()];
	const kept = new CacheEntry<Report>(key, dependsOnFilesAlone(options) && options.cache !== false);
	const remembered = kept.read();
	if (remembered) return remembered.value;
	const [{ resolveSetting }, { outcomeOf }] = await Promise.all([import("./setting.ts"), import("./pipeline.ts")]);
	const setting = await resolveSetting(options);
	const { report } = await outcomeOf(setting);
	kept.write({ value: report, stamps: setting.workspace.disk.stamps });
	return report;
}

/** Such a report is kept whole. `latest`, and what a registry serves, depend on the day. */
function dependsOnFilesAlone({ static: isStatic, types, pi, paths = [] }: CheckOptions): boolean {
	return !!isStatic && !types && pi !== "latest" && !paths.some(isPackageSource);
}
