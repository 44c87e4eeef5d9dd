// Finds the newest pi on which everything works, as far as the source and the history tell.
import gte from "semver/functions/gte.js";
import { faultsAcross } from "../../engine/across-releases.ts";
import { faultsOf, type Outcome } from "../../engine/verdict.ts";
import { CODES } from "../../model/codes/index.ts";
import type { Examined } from "../../model/extension.ts";
import { type Fault, isError } from "../../model/finding.ts";
import { knownReleases } from "../move.ts";

/** The forms that one extension or package could take, each a list of extensions. Any one that works will do. */
export type Forms = Examined[][];

/** What a load has shown, `before` the move or `after` it, counts beside the source. */
export async function newestWorkingPi(parts: Forms[], before: Outcome, after: Outcome): Promise<string | undefined> {
	const { workspace } = before.facts.setting;
	const versions = knownReleases();
	const worksOn = async (extension: Examined): Promise<string[]> => {
		// Nothing tells on which releases such a failure occurs.
		if (failsOnlyInLoad(after, extension)) return workedBefore(before, extension);
		const timeline = await faultsAcross(workspace, extension, versions);
		const stays = (fault: Fault, version: string): boolean =>
			isError(fault) && !isRepairable(extension, fault, version);
		return versions.filter((version, index) => !timeline[index]?.some((fault) => stays(fault, version)));
	};
	let possible = versions;
	for (const forms of parts) {
		const working = new Set<string>();
		for (const extensions of forms) {
			const each = await Promise.all(extensions.map(worksOn));
			for (const version of possible) if (each.every((list) => list.includes(version))) working.add(version);
		}
		possible = possible.filter((version) => working.has(version));
	}
	return possible.at(-1);
}

/** Only the user's own code is repaired unasked. */
function isRepairable({ package: info, sources }: Examined, { code, symbol }: Fault, version: string): boolean {
	const same = sources
		.flatMap(({ faults }) => faults)
		.filter((fault) => fault.code === code && fault.symbol === symbol);
	return (
		!info?.installed && same.length > 0 && same.every(({ migration }) => migration && gte(version, migration.worksFrom))
	);
}

function hasErrorInCode({ faults }: Outcome, extension: Examined): boolean {
	return faultsOf(faults, extension).some((fault) => isError(fault) && CODES[fault.code].isAboutCode);
}

function failsOnlyInLoad(outcome: Outcome, extension: Examined): boolean {
	return hasErrorInCode(outcome, extension) && !extension.sources.some(({ faults }) => faults.some(isError));
}

function workedBefore(before: Outcome, { path }: Examined): string[] {
	const earlier = before.facts.extensions.find((extension) => extension.path === path);
	return earlier && !hasErrorInCode(before, earlier) ? [before.facts.host.version] : [];
}
