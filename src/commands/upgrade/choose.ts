// Chooses a release for each package that needs another. The offers are loaded together with the rest of the set-up,
// round after round, until none of them fails.
import { faultsOf, type Outcome } from "../../engine/verdict.ts";
import { CODES } from "../../model/codes/index.ts";
import { type Examined, hasLoaded, registrationsOf } from "../../model/extension.ts";
import { type Finding, isError } from "../../model/finding.ts";
import type { Host } from "../../model/host.ts";
import { isRisk } from "../../model/moves.ts";
import { checkAfter, loadsOf, worsened } from "../move.ts";
import { isIn, type ManagedPackage } from "./packages.ts";
import { type Candidate, type Need, ReleaseSearch } from "./release-search.ts";
import { withLister, withStandIns } from "./stand-ins.ts";

export interface Move {
	before: Outcome;
	to: Host;
	/** The installed packages on `to`. */
	unchanged: Outcome;
}

export interface Selection {
	searches: ReleaseSearch[];
	chosen: Map<ReleaseSearch, Candidate>;
	/** The set-up on the target pi, with the chosen releases. */
	after: Outcome;
}

export async function chooseReleases(
	move: Move,
	packages: ManagedPackage[],
	mostReleases?: number,
): Promise<Selection> {
	const { before, to, unchanged } = move;
	return withLister(before, to, async (list) => {
		const searches = packages.flatMap((managed) => {
			const need = needOf(move, managed);
			return need ? [new ReleaseSearch(managed, need, { before, to, list, mostReleases })] : [];
		});
		await Promise.all(searches.map((search) => search.open()));
		const chosen = new Map<ReleaseSearch, Candidate>();
		// A release that fails only in a way that the sandbox could explain is taken where no other works.
		const doubtful = new Map<ReleaseSearch, Candidate>();
		let after = unchanged;
		for (let open = searches; open.length > 0; ) {
			for (const search of open) {
				const isOnlyTry = search.need === "risky" && chosen.has(search);
				const offer = (isOnlyTry ? undefined : await search.next()) ?? doubtful.get(search);
				if (offer) chosen.set(search, offer);
				else chosen.delete(search);
			}
			after = chosen.size > 0 ? await checkWith(move, [...chosen.values()], after) : unchanged;
			open = [...chosen].flatMap(([search, offer]) => {
				const isLastResort = doubtful.get(search) === offer;
				const standing = standingOf(move, after, search, offer);
				if (standing === "doubtful" && search.need === "broken" && !doubtful.has(search)) doubtful.set(search, offer);
				return standing === "works" || isLastResort ? [] : [search];
			});
		}
		return { searches, chosen, after };
	});
}

/** Only what is new in this round is loaded. */
function checkWith({ before, to, unchanged }: Move, offers: Candidate[], lastRound: Outcome): Promise<Outcome> {
	const { setting, discovery, job } = before.facts;
	setting.options.onProgress?.("Checking the set-up with the chosen releases…");
	const loads = [...new Map([unchanged, lastRound].flatMap(loadsOf).map((load) => [load.path, load])).values()];
	const uninstalled = [...(unchanged.facts.job.uninstalled ?? []), ...offers];
	const changes = { ...withStandIns(discovery, offers), uninstalled, loads };
	if (job.isolated) return checkAfter(before, to, changes);
	// These loads were in the user's own home, where nothing excuses a failure.
	return checkAfter(before, to, { ...changes, notExcused: loadsOf(before).map(({ path }) => path) });
}

function extensionsIn({ facts }: Outcome, root: string): Examined[] {
	return facts.extensions.filter((extension) => isIn(root, extension));
}

function findingsIn(outcome: Outcome, root: string, findings = outcome.report.findings): Finding[] {
	const ids = extensionsIn(outcome, root).map(({ id }) => id);
	return findings.filter(({ extension }) => extension !== null && ids.includes(extension));
}

/** A range that no longer holds is the contract's matter, and is widened. */
export function isBreaking(finding: Pick<Finding, "code" | "severity">): boolean {
	return isError(finding) && finding.code !== "out-of-range";
}

function newRisksIn({ before, unchanged }: Move, root: string): Finding[] {
	const introduced = findingsIn(unchanged, root, worsened(before.report, unchanged.report));
	return introduced.filter((finding) => isRisk(finding) && !isError(finding));
}

function needOf(move: Move, { root, held }: ManagedPackage): Need | undefined {
	const { before, unchanged } = move;
	const isInCode = (finding: Finding): boolean => isError(finding) && !!CODES[finding.code].isAboutCode;
	const introduced = findingsIn(unchanged, root, worsened(before.report, unchanged.report));
	if (findingsIn(unchanged, root).some(isInCode) || introduced.some(isBreaking)) return "broken";
	if (held) return "held";
	return newRisksIn(move, root).length > 0 ? "risky" : undefined;
}

function standingOf(
	move: Move,
	after: Outcome,
	search: ReleaseSearch,
	offer: Candidate,
): "works" | "doubtful" | "fails" {
	const { root } = search.package;
	const extensions = extensionsIn(after, offer.folder);
	const faults = extensions.flatMap((extension) => faultsOf(after.faults, extension));
	const introduced = worsened(move.unchanged.report, after.report);
	// A clash is charged to whichever of the two loads later.
	const names = extensions.flatMap(registrationsOf);
	const clashes = introduced.some((finding) => isBreaking(finding) && names.includes(finding.symbol ?? ""));
	const isInCode = faults.some((fault) => isError(fault) && CODES[fault.code].isAboutCode);
	if (isInCode || clashes || findingsIn(after, offer.folder, introduced).some(isBreaking)) return "fails";

	const risks = search.need === "risky" ? newRisksIn(move, root) : [];
	if (
		faults.some(
			(fault) => isRisk(fault) && risks.some(({ code, symbol }) => code === fault.code && symbol === fault.symbol),
		)
	)
		return "fails";
	// Where the installed release needs a key or a script too, no release would do better in the sandbox.
	const couldDoBetter = !offer.lacksScripts && !extensionsIn(move.before, root).some(({ failsAnyway }) => failsAnyway);
	return couldDoBetter && extensions.some((extension) => extension.loads && !hasLoaded(extension))
		? "doubtful"
		: "works";
}
