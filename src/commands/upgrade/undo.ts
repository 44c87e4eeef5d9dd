// Takes the last upgrade back, step by step. It needs no pi that works, and can itself be killed and run again.
import type { CheckOptions } from "../../engine/options.ts";
import { locate } from "../../engine/setting.ts";
import { hostNamed } from "../../inputs/host/locate.ts";
import { describeFailure } from "../../model/errors.ts";
import type { Host } from "../../model/host.ts";
import type { Undo, Undone } from "../../model/plan.ts";
import { Disk } from "../../platform/disk.ts";
import { redact } from "../../util/secrets.ts";
import { fromHistory, knownReleases } from "../move.ts";
import { installedBy } from "./installer.ts";
import { type Upgrade, UpgradeRecord } from "./record.ts";
import { kindOf } from "./steps/index.ts";
import type { Site } from "./steps/step.ts";

export async function undo(options: CheckOptions & { write?: boolean }): Promise<Undo> {
	// Only the agent folder is needed, and the pi that `--pi` names may be the one that is half gone.
	const standIn = fromHistory(knownReleases().at(-1) as string);
	const { agentDir } = await locate(options, standIn).catch(() => locate({ ...options, pi: undefined }, standIn));
	const record = new UpgradeRecord(agentDir);
	const work = async (): Promise<Undo> => {
		const upgrade = record.upgrades.at(-1);
		if (!upgrade) return { time: null, written: false, steps: [] };
		const site = siteOf(upgrade, agentDir, options.onProgress);
		const steps = options.write ? await takeBack(record, upgrade, site) : await preview(upgrade, site);
		return { time: upgrade.time, written: !!options.write, steps };
	};
	return options.write && record.upgrades.length > 0 ? record.exclusively(work) : work();
}

export function siteOf(upgrade: Upgrade, agentDir: string, onProgress: Site["onProgress"]): Site {
	const { cwd, isTrusted, pi } = upgrade;
	const [installer] = upgrade.steps.flatMap(({ step }) => (step.kind === "pi" ? [step.installer] : []));
	const findPi = (): Promise<Host | undefined> =>
		pi && !installer ? hostNamed({ disk: new Disk(), useCache: false }, pi, cwd) : installedBy(installer, cwd);
	return { cwd, agentDir, isTrusted, findPi, onProgress };
}

async function preview({ steps }: Upgrade, site: Site): Promise<Undone[]> {
	const planned: Undone[] = [];
	for (const { step, ending } of steps.toReversed()) {
		const kind = kindOf(step);
		const isEdited = await kind.isEditedSince(step, site, ending);
		planned.push({ change: redact(kind.describe(step)), state: isEdited ? "edited-since" : "planned" });
	}
	return planned;
}

/** A step that cannot be taken back stays in the record, for another try. */
export async function takeBack(record: UpgradeRecord, upgrade: Upgrade, site: Site): Promise<Undone[]> {
	const undone: Undone[] = [];
	upgrade.isComplete = false;
	for (const started of upgrade.steps.toReversed()) {
		const { step, ending } = started;
		const kind = kindOf(step);
		const change = redact(kind.describe(step));
		try {
			const isEdited = await kind.isEditedSince(step, site, ending);
			if (!isEdited) {
				started.ending = "reverting";
				record.save();
				await kind.revert(step, site, ending);
			}
			upgrade.steps = upgrade.steps.filter((other) => other !== started);
			undone.push({ change, state: isEdited ? "edited-since" : "restored" });
		} catch (error) {
			started.ending = ending;
			undone.push({ change, state: "failed", reason: describeFailure(error).message });
		}
		record.save();
	}
	if (upgrade.steps.length === 0) record.upgrades.pop();
	record.save();
	return undone;
}
