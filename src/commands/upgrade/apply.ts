// Carries a plan out, checks the real set-up, and goes back if a step fails or the set-up is worse than before.
import { writeSync } from "node:fs";
import { outcomeOf } from "../../engine/pipeline.ts";
import type { Setting } from "../../engine/setting.ts";
import type { Outcome } from "../../engine/verdict.ts";
import { CannotCheck, describeFailure } from "../../model/errors.ts";
import type { Finding } from "../../model/finding.ts";
import type { Result } from "../../model/plan.ts";
import type { Report } from "../../model/report.ts";
import { atTheLatestOnExit } from "../../platform/cleanup.ts";
import { Disk } from "../../platform/disk.ts";
import { NAME } from "../../platform/self.ts";
import { updateContracts } from "../fix/contracts.ts";
import { newlyBroken } from "../move.ts";
import type { Planned } from "./plan.ts";
import { type Upgrade, UpgradeRecord } from "./record.ts";
import { contentsOf } from "./steps/file.ts";
import { kindOf } from "./steps/index.ts";
import type { Site } from "./steps/step.ts";
import { assertChecked } from "./survey.ts";
import { siteOf, takeBack } from "./undo.ts";

/** `report` is of the real set-up, as it is at the end. */
export async function apply(planned: Planned): Promise<{ result: Result; report: Report }> {
	const { before } = planned.survey;
	const { setting, job } = before.facts;
	const { cwd, agentDir, options, project } = setting;
	if (job.configured === "untrusted")
		throw new CannotCheck("pi does not trust this project yet, so nothing was changed.", "Pass --approve.");
	const baseline = job.isolated ? await outcomeOf(setting) : before;
	const record = new UpgradeRecord(agentDir);
	return record.exclusively(async () => {
		record.assertNoneUnfinished();
		const time = new Date().toISOString();
		const upgrade: Upgrade = {
			time,
			cwd,
			isTrusted: project === "trusted",
			pi: options.pi,
			isComplete: false,
			steps: [],
		};
		const site = siteOf(
			{ ...upgrade, steps: planned.steps.map((step) => ({ step, ending: "done" })) },
			agentDir,
			options.onProgress,
		);
		record.upgrades.push(upgrade);
		let hasEnded = false;
		const end = atTheLatestOnExit(() => {
			if (!hasEnded)
				writeSync(2, `\nThe upgrade stopped half-way. Take it back with: ${NAME} upgrade --undo --write\n`);
		});
		const goBack = async (cause: string, findings: Finding[] = []): ReturnType<typeof apply> => {
			options.onProgress?.("Going back…");
			const undone = await takeBack(record, upgrade, site);
			return { result: { state: "taken-back", cause, findings, undone }, report: baseline.report };
		};
		try {
			const real = await takeSteps(planned, record, upgrade, site);
			const harm = newlyBroken(baseline.report, real.report);
			if (harm.length > 0) return await goBack("The real set-up was worse than before.", harm);
			const [lost] = real.facts.discovery.missingPackages.filter(
				(source) => !baseline.facts.discovery.missingPackages.includes(source),
			);
			if (lost) return await goBack(`The new pi does not find ${lost}.`);
			upgrade.isComplete = true;
			record.save();
			return { result: { state: "applied" }, report: real.report };
		} catch (error) {
			return await goBack(describeFailure(error).message);
		} finally {
			hasEnded = true;
			end();
		}
	});
}

/** Returns the check of the real set-up after them. */
async function takeSteps(
	{ survey, steps, repair }: Planned,
	record: UpgradeRecord,
	upgrade: Upgrade,
	site: Site,
): Promise<Outcome> {
	for (const step of steps) {
		const started: Upgrade["steps"][number] = { step, ending: "applying" };
		upgrade.steps.push(started);
		record.save();
		started.ending = "failed";
		await kindOf(step).apply(step, site);
		started.ending = "done";
	}
	record.save();
	site.onProgress?.("Checking the real set-up…");
	const { setting } = survey.before.facts;
	const real = await checkReal(setting, site);
	const texts = real.facts.registries.map(({ file }) => ({ file, before: contentsOf(file) ?? "" }));
	if (!updateContracts(real.facts, repair)) return real;
	for (const { file, before } of texts) {
		const after = contentsOf(file) ?? "";
		if (after !== before) upgrade.steps.push({ step: { kind: "file", file, before, after }, ending: "done" });
	}
	record.save();
	return checkReal(setting, site);
}

async function checkReal(setting: Setting, site: Site): Promise<Outcome> {
	const host = await site.findPi();
	if (!host) throw new CannotCheck("pi was not found after the upgrade.", "Check the PATH.");
	return assertChecked(
		await outcomeOf({ ...setting, host, installed: undefined, workspace: { ...setting.workspace, disk: new Disk() } }),
	);
}
