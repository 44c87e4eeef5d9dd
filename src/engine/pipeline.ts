// The one pipeline: collect the facts, check them, decide. Its later steps are imported while the probe starts.
import type { Facts } from "./facts.ts";
import { type Job, jobOf } from "./job.ts";
import { withProbers } from "./probers.ts";
import type { Setting } from "./setting.ts";
import type { Outcome } from "./verdict.ts";

export function factsOf(setting: Setting, job: Job = jobOf(setting)): Promise<Facts> {
	return withProbers(setting, job, async (loader, prober) =>
		(await import("./facts.ts")).collectFacts(setting, job, loader, prober),
	);
}

export async function outcomeOf(setting: Setting, job?: Job): Promise<Outcome> {
	const [facts, { judge }] = await Promise.all([factsOf(setting, job), import("./verdict.ts")]);
	return judge(facts);
}
