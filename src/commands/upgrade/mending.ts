// Sorts the extensions that no release mends: those that a repair does, and the blockers.
import { CODES } from "../../model/codes/index.ts";
import { type Examined, failureModeOf, registrationsOf } from "../../model/extension.ts";
import { type Finding, isError } from "../../model/finding.ts";
import { isRisk } from "../../model/moves.ts";
import type { Blocker } from "../../model/plan.ts";
import { groupBy, unique } from "../../util/lists.ts";
import { planRepairs, type RepairPlan } from "../fix/plan.ts";
import { worsened } from "../move.ts";
import { isBreaking } from "./choose.ts";
import { isIn, type ManagedPackage } from "./packages.ts";
import type { Survey } from "./survey.ts";

export interface Mending {
	/** To the user's own extensions. */
	repairs: RepairPlan;
	/** For each package that a repaired copy would mend. */
	copies: Map<ManagedPackage, RepairPlan>;
	blockers: Blocker[];
}

export async function mend(survey: Survey): Promise<Mending> {
	const { before, after, packages, searches } = survey;
	const introduced = worsened(before.report, after.report);
	// A fault of a contract that was there before is no matter of the move.
	const stands = (finding: Finding): boolean =>
		isBreaking(finding) && (!!CODES[finding.code].isAboutCode || introduced.includes(finding));
	const errors = groupBy(after.report.findings.filter(stands), ({ extension }) => extension);
	const harms = [...[...errors.values()].flat(), ...introduced.filter(isRisk)];
	const isHurt = ({ id }: Examined): boolean => harms.some(({ extension }) => extension === id);
	const repairsOf = (extensions: Examined[]): Promise<RepairPlan> =>
		planRepairs(after, extensions, { ignoreRanges: true });
	const isMendedBy = ({ repair, remaining }: RepairPlan, extension: Examined): boolean =>
		!errors.has(extension.id) ||
		(repair.migrated.some((migrated) => migrated.extension === extension.id) &&
			!remaining.get(extension)?.some(isError));

	const { extensions } = after.facts;
	const repairs = await repairsOf(extensions.filter((extension) => !extension.package?.installed && isHurt(extension)));
	const copies = new Map<ManagedPackage, RepairPlan>();
	for (const managed of packages) {
		const members = extensions.filter((extension) => isIn(managed.root, extension));
		// A contract names the package by its source, so a core one would count as missing beside a copy.
		if (managed.held === "copy" || !members.some(isHurt) || members.some(isCore)) continue;
		const copy = await repairsOf(members);
		const helps = members.some(({ id }) => errors.has(id)) || harms.some((harm) => isRepairedBy(copy, harm));
		if (helps && members.every((member) => isMendedBy(copy, member))) copies.set(managed, copy);
	}

	const blockers = [...errors].flatMap(([id, findings]): Blocker[] => {
		const extension = extensions.find((other) => other.id === id);
		if (!extension) return [{ extension: "the set-up", findings, provides: [], canCopy: false, canGoWithout: false }];
		if (isMendedBy(repairs, extension)) return [];
		const holds = ({ root }: ManagedPackage): boolean => isIn(root, extension);
		const search = searches.find((other) => holds(other.package))?.account;
		const canGoWithout = !isCore(extension) && extension.entries.length > 0;
		const today = before.facts.extensions.find((other) => other.id === id) ?? extension;
		const inSource = today.sources.flatMap(({ registrations }) => registrations.map(({ capability }) => capability));
		const provides = unique([...registrationsOf(today), ...inSource]);
		const canCopy = [...copies.keys()].some(holds);
		return [{ extension: extension.id, findings, provides, search, canCopy, canGoWithout }];
	});
	return { repairs, copies, blockers };
}

export function isRepairedBy({ repair }: RepairPlan, finding: Finding): boolean {
	return repair.migrated.some(({ extension, symbol }) => extension === finding.extension && symbol === finding.symbol);
}

function isCore(extension: Examined): boolean {
	return failureModeOf(extension) === "fatal";
}
