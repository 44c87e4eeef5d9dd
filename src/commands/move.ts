// Checks the same extensions before and after a move, under the same conditions, and tells what the move changes.
import compareVersions from "semver/functions/compare.js";
import { type Job, jobOf } from "../engine/job.ts";
import { outcomeOf } from "../engine/pipeline.ts";
import { canRun, isTooOld, type Setting } from "../engine/setting.ts";
import type { Outcome } from "../engine/verdict.ts";
import { identityOf } from "../inputs/host/describe.ts";
import { hostNamed } from "../inputs/host/locate.ts";
import { shippedHistory } from "../inputs/surface/target.ts";
import { CODES } from "../model/codes/index.ts";
import type { Load } from "../model/extension.ts";
import { type Finding, isError, SEVERITIES, stopsPi } from "../model/finding.ts";
import { type Host, OLDEST_LOADABLE_PI } from "../model/host.ts";
import type { Comparison } from "../model/moves.ts";
import type { Report } from "../model/report.ts";

/** The releases that the shipped history speaks for, oldest first. */
export function knownReleases(oldest = OLDEST_LOADABLE_PI): string[] {
	const versions = shippedHistory().releases.map(({ version }) => version);
	return versions.filter((version) => compareVersions(version, oldest) >= 0);
}

/** A release without its files, for a check that runs nothing. */
export function fromHistory(version: string): Host {
	return { ...identityOf(undefined), version, path: "", command: ["pi"] };
}

/** The pi that a move leads to. A static check downloads it only where the history does not know it. */
export async function destination({ workspace, cwd, options }: Setting, spec: string): Promise<Host> {
	const version = spec.replace(/^v/, "");
	if (options.static && knownReleases().includes(version)) return fromHistory(version);
	return hostNamed(workspace, spec, cwd, options.onProgress);
}

/** The side that a move to `to` starts from. */
export function checkBefore(setting: Setting, to: Host): Promise<Outcome> {
	// A later pi finds the packages of one that is too old to be asked.
	const installed = isTooOld(setting.host) && canRun(to) ? to : setting.installed;
	return outcomeOf({ ...setting, installed }, { ...jobOf(setting), isolated: true, notExcused: [] });
}

/** The same extensions on `host`, but for what `changes` replaces. */
export function checkAfter(before: Outcome, host: Host, changes: Partial<Job> = {}): Promise<Outcome> {
	const { facts } = before;
	const notExcused = loadsOf(before).flatMap(({ path, failure }) => (failure ? [] : path));
	return outcomeOf(
		{ ...facts.setting, host, installed: undefined },
		{ ...facts.job, isolated: true, discovery: facts.discovery, notExcused, ...changes },
	);
}

export function loadsOf({ facts }: Outcome): Load[] {
	return facts.extensions.flatMap(({ loads = [] }) => loads);
}

/** What a verdict on a move does not speak for. */
export function gapsIn({ facts, report }: Outcome): Report["skipped"] {
	const reason = "It is in pi's settings, but not installed.";
	// The history has the whole surface of a release that it stands in for.
	const skipped = report.skipped.filter(({ check }) => check !== "surface" || facts.host.path !== "");
	return [...skipped, ...facts.discovery.missingPackages.map((check) => ({ check, reason }))];
}

/** The errors and warnings in `after` that `before` lacks, or has in a milder form. */
export function worsened(before: Report, after: Report): Finding[] {
	const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);
	const wasThere = (finding: Finding): boolean =>
		before.findings.some((old) => old.fingerprint === finding.fingerprint && rank(old) <= rank(finding));
	const failedBefore = (finding: Finding): boolean =>
		before.findings.some((old) => old.extension === finding.extension && CODES[old.code].failsLoad);
	// What only a load can show was unknown, not absent, where the extension did not load.
	const wasHidden = (finding: Finding): boolean =>
		finding.evidence === "observed" && !CODES[finding.code].failsLoad && !isError(finding) && failedBefore(finding);
	return after.findings.filter((finding) => finding.severity !== "note" && !wasThere(finding) && !wasHidden(finding));
}

/** The new errors, less those of an extension that was as badly broken before. */
export function newlyBroken(before: Report, after: Report): Finding[] {
	const wasAsBad = (finding: Finding): boolean =>
		finding.extension !== null &&
		before.findings.some(
			(old) =>
				old.extension === finding.extension &&
				isError(old) &&
				CODES[old.code].isAboutCode &&
				(stopsPi(old) || !stopsPi(finding)),
		);
	return worsened(before, after).filter((finding) => isError(finding) && !wasAsBad(finding));
}

/** Only for extensions that were loaded on both sides. */
export function registrationChanges(from: Report, to: Report): Comparison["registrations"] {
	return to.extensions.flatMap(({ id, registrations, loadMs }) => {
		const before = from.extensions.find((extension) => extension.id === id);
		if (!before || before.loadMs === null || loadMs === null) return [];
		const gained = registrations.filter((name) => !before.registrations.includes(name));
		const lost = before.registrations.filter((name) => !registrations.includes(name));
		return gained.length + lost.length > 0 ? [{ extension: id, gained, lost }] : [];
	});
}
