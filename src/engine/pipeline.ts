// The one pipeline: collect the facts, check them, decide. Its later steps are imported while the probe starts.
import { isPackageSource } from "../model/package-source.ts";
import type { Facts } from "./facts.ts";
import { type Job, jobOf } from "./job.ts";
import { withProbers } from "./probers.ts";
import type { Setting } from "./setting.ts";
import type { Outcome } from "./verdict.ts";

export function factsOf(setting: Setting, job?: Job): Promise<Facts> {
	return withFacts(setting, job, (facts) => facts);
}

export function outcomeOf(setting: Setting, job?: Job): Promise<Outcome> {
	const verdict = import("./verdict.ts");
	return withFacts(setting, job, async (facts) => (await verdict).judge(facts));
}

/** `use` runs while the probe is ending. */
async function withFacts<T>(
	setting: Setting,
	given: Job = jobOf(setting),
	use: (facts: Facts) => T | Promise<T>,
): Promise<T> {
	const needsFetching = given.paths.some(isPackageSource);
	const job = needsFetching ? await (await import("./fetch-sources.ts")).fetchSources(setting, given) : given;
	return withProbers(setting, job, async (loader, prober) =>
		use(await (await import("./facts.ts")).collectFacts(setting, job, loader, prober)),
	);
}
