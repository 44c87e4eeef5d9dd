// Plans a move of pi and its packages to a set that works, and applies it when told to.
import type { CheckOptions } from "../../engine/options.ts";
import type { Choices, Plan } from "../../model/plan.ts";
import type { Report } from "../../model/report.ts";
import { gapsIn } from "../move.ts";
import { apply } from "./apply.ts";
import { type Planned, planFrom } from "./plan.ts";
import { UpgradeRecord } from "./record.ts";
import { checkMove, settingToMove, survey, targetOf } from "./survey.ts";

export type { Planned };

export async function planUpgrade(options: CheckOptions, choices: Partial<Choices>): Promise<Planned> {
	const setting = await settingToMove(options);
	new UpgradeRecord(setting.agentDir).assertNoneUnfinished();
	const to = await targetOf(setting, choices.to);
	return planFrom(await survey(await checkMove(setting, to)), choices);
}

/** Other ways out on the same pi need no new check. */
export function replan(planned: Planned, choices: Choices): Promise<Planned> {
	const { options } = planned.survey.before.facts.setting;
	return choices.to === planned.plan.pi.to ? planFrom(planned.survey, choices) : planUpgrade(options, choices);
}

export function canApply({ plan, steps }: Planned): boolean {
	return plan.blockers.length === 0 && !plan.manual && steps.length > 0;
}

/** The target pi's report on the planned set-up, before any repair. */
export function reportOn({ survey: { after }, plan }: Planned): Report & { plan: Plan } {
	return { ...after.report, ok: plan.blockers.length === 0, error: undefined, skipped: gapsIn(after), plan };
}

/** Changes nothing where there is a blocker, or where the doctor cannot install that pi. */
export async function applyUpgrade(planned: Planned): Promise<Report & { plan: Plan }> {
	const { plan } = planned;
	if (canApply(planned)) {
		const { result, report } = await apply(planned);
		return { ...report, ok: result.state === "applied", error: undefined, plan: { ...plan, result } };
	}
	if (!plan.manual || plan.blockers.length > 0) return reportOn(planned);
	const error = { message: `Nothing was changed. ${plan.manual.reason}`, advice: `Install pi ${plan.pi.to} yourself.` };
	return { ...reportOn(planned), ok: false, error };
}
