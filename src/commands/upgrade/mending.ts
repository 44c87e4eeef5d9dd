// Sorts the extensions that no release mends: those that a repair does, and the blockers.
import { CODES } from "../../model/codes/index.ts";
import { type Examined, failureModeOf, registrationsOf } from "../../model/extension.ts";
import { type Finding, isError } from "../../model/finding.ts";
import { isRisk } from "../../model/moves.ts";
import type { Blocker } from "../../model/plan.ts";
import { groupBy, unique } from "../../util/lists.ts";
import { planRepairs } from "../fix/plan.ts";
import { worsened } from "../move.ts";
import { isBreaking } from "./choose.ts";
import { isIn, type ManagedPackage } from "./packages.ts";
import type { Survey } from "./survey.ts";

export type Repairs = Awaited<ReturnType<typeof planRepairs>>;

export interface Mending {
	/** To the user's own extensions. */
	repairs: Repairs;
	/** For each package that a repaired copy would mend. */
	copies: Map<ManagedPackage, Repairs>;
	blockers: Blocker[];
}

export async function mend(survey: Survey): Promise<Mending> {
	const { before, after, packages, searches } = survey;
	const introduced = worsened(before.report, after.report);
	// A fault of a contract that was there before is no matter of the move.
	const stands = (finding: Finding): boolean =>
		isBreaking(finding) && (!!CODES[finding.code].isAboutCode || introduced.includes(finding));
	const errors = groupBy(after.report.findings.filter(stands), ({ extension }) => extension);
	const isHurt = ({ id }: Examined): boolean =>
		errors.has(id) || introduced.some((finding) => finding.extension === id && isRisk(finding));
	const repairsOf = (extensions: Examined[]): Promise<Repairs> =>
		planRepairs(after, extensions, { ignoreRanges: true });
	const isMendedBy = ({ repair, remaining }: Repairs, extension: Examined): boolean =>
		!errors.has(extension.id) ||
		(repair.migrated.some((migrated) => migrated.extension === extension.id) &&
			!remaining.get(extension)?.some(isError));

	const { extensions } = after.facts;
	const repairs = await repairsOf(extensions.filter((extension) => !extension.package?.installed && isHurt(extension)));
	const copies = new Map<ManagedPackage, Repairs>();
	for (const managed of packages) {
		const members = extensions.filter((extension) => isIn(managed.root, extension));
		// A contract names the package by its source, so a core one would count as missing beside a copy.
		if (managed.held === "copy" || !members.some(({ id }) => errors.has(id)) || members.some(isCore)) continue;
		const copy = await repairsOf(members);
		if (members.every((member) => isMendedBy(copy, member))) copies.set(managed, copy);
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

function isCore(extension: Examined): boolean {
	return failureModeOf(extension) === "fatal";
}
