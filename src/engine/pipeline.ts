// The one pipeline: collect the facts, check them, decide. Its later steps are imported while the probe starts.
import { isPackageSource } from "../model/package-source.ts";
import type { Facts } from "./facts.ts";
import { type Job, jobOf } from "./job.ts";
import { withProbers } from "./probers.ts";
import type { Setting } from "./setting.ts";
import type { Outcome } from "./verdict.ts";

export async function factsOf(setting: Setting, given: Job = jobOf(setting)): Promise<Facts> {
	const needsFetching = given.paths.some(isPackageSource);
	const job = needsFetching ? await (await import("./fetch-sources.ts")).fetchSources(setting, given) : given;
	return withProbers(setting, job, async (loader, prober) =>
		(await import("./facts.ts")).collectFacts(setting, job, loader, prober),
	);
}

export async function outcomeOf(setting: Setting, job?: Job): Promise<Outcome> {
	const [facts, { judge }] = await Promise.all([factsOf(setting, job), import("./verdict.ts")]);
	return judge(facts);
}
