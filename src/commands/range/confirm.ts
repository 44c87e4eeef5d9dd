// Confirms the ends of each range with real loads, and searches for the true end where one fails.
import compareVersions from "semver/functions/compare.js";
import type { Facts } from "../../engine/facts.ts";
import { outcomeOf } from "../../engine/pipeline.ts";
import { isTooOld } from "../../engine/setting.ts";
import { faultsOf } from "../../engine/verdict.ts";
import { hostNamed } from "../../inputs/host/locate.ts";
import { CODES } from "../../model/codes/index.ts";
import { CannotCheck } from "../../model/errors.ts";
import type { Examined } from "../../model/extension.ts";
import type { Fault } from "../../model/finding.ts";
import { PI_PACKAGE } from "../../model/host.ts";
import { releasesOf } from "../../platform/npm.ts";
import { unique } from "../../util/lists.ts";
import { fromHistory } from "../move.ts";
import { intervalsOf, type Trial } from "./trials.ts";

/** Replaces what the source showed by what the loads show. */
export async function confirmByLoading(facts: Facts, trials: Map<Examined, Trial[]>, known: string[]): Promise<void> {
	const { host: current } = facts.setting;
	// The history cannot speak for a later release, so the newest one is loaded, and the user's own.
	const published = process.env.PI_OFFLINE ? undefined : await releasesOf(PI_PACKAGE).catch(() => undefined);
	for (const version of unique([published?.latest, current.name === PI_PACKAGE ? current.version : undefined])) {
		if (version && !known.includes(version) && trials.size > 0) await load(facts, trials, version, [...trials.keys()]);
	}
	for (;;) {
		const wanted = [...trials].map(([extension, tried]) => ({
			extension,
			version: nextToLoad(loadable(tried))?.version,
		}));
		const version = wanted.find((next) => next.version)?.version;
		if (!version) return;
		const extensions = wanted.filter((next) => next.version === version).map(({ extension }) => extension);
		await load(facts, trials, version, extensions);
	}
}

function loadable(trials: Trial[]): Trial[] {
	return trials.filter(({ version }) => !isTooOld(fromHistory(version)));
}

async function load(
	{ setting, job, discovery }: Facts,
	trials: Map<Examined, Trial[]>,
	version: string,
	extensions: Examined[],
): Promise<void> {
	const { workspace, options, cwd, host: current } = setting;
	const isCurrent = current.version === version && current.path;
	const host = isCurrent ? current : await hostNamed(workspace, version, cwd, options.onProgress);
	options.onProgress?.(`Loading on pi ${version}…`);
	const entries = extensions.flatMap((extension) => extension.entries);
	const { facts, faults } = await outcomeOf(
		{ ...setting, host, installed: undefined, options: { ...options, static: false } },
		{ ...job, runsCode: true, discovery: { ...discovery, entries }, notExcused: [] },
	);
	if (facts.obstacle) throw new CannotCheck(facts.obstacle.message, facts.obstacle.advice);
	for (const extension of extensions) {
		const loaded = facts.extensions.find(({ path }) => path === extension.path);
		const others = trials.get(extension)?.filter((trial) => trial.version !== version) ?? [];
		const own = faultsOf(faults, loaded).filter(({ code }) => CODES[code].isAboutCode);
		const updated = [...others, { version, faults: own, isLoaded: true }].sort((a, b) =>
			compareVersions(a.version, b.version),
		);
		withdrawExcuses(updated);
		fillGaps(updated);
		trials.set(extension, updated);
	}
}

/** Once it has loaded on one release, the scratch surroundings no longer explain a failure on another. */
function withdrawExcuses(trials: Trial[]): void {
	const failsLoad = ({ code }: Fault): boolean => !!CODES[code].failsLoad;
	if (!trials.some(({ isLoaded, faults }) => isLoaded && !faults.some(failsLoad))) return;
	for (const trial of trials)
		trial.faults = trial.faults.map((fault) => (failsLoad(fault) ? { ...fault, severity: "error" } : fault));
}

/**
 * The next release to load for one extension: an end of an interval that no load has confirmed.
 * Once a load has failed where the source showed nothing, the search for that bound halves the interval.
 */
function nextToLoad(trials: Trial[]): Trial | undefined {
	for (const interval of intervalsOf(trials)) {
		const sides = [interval, interval.toReversed()].filter(([end]) => !end?.isLoaded);
		const neighbourOf = ([end]: Trial[]): Trial | undefined =>
			trials[trials.indexOf(end as Trial) + (end === interval[0] ? -1 : 1)];
		const [side] = sides.toSorted((a, b) => Number(!!neighbourOf(a)?.isLoaded) - Number(!!neighbourOf(b)?.isLoaded));
		if (!side) continue;
		const confirmed = side.findIndex(({ isLoaded }) => isLoaded);
		return neighbourOf(side)?.isLoaded ? side[Math.floor((confirmed < 0 ? side.length : confirmed) / 2)] : side[0];
	}
	return undefined;
}

/** The releases between two that fail to load, with none confirmed in between, are taken to fail too. */
function fillGaps(trials: Trial[]): void {
	for (const interval of intervalsOf(trials)) {
		const [before, after] = [
			trials[trials.indexOf(interval[0] as Trial) - 1],
			trials[trials.indexOf(interval.at(-1) as Trial) + 1],
		];
		if (before?.isLoaded && after?.isLoaded && !interval.some(({ isLoaded }) => isLoaded))
			for (const trial of interval) trial.faults = before.faults;
	}
}
