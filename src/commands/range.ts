// Finds the pi releases that each extension works on: from the shipped history, then with real loads at the edges.

import compareVersions from "semver/functions/compare.js";
import gte from "semver/functions/gte.js";
import { faultsAcross } from "../engine/across-releases.ts";
import type { Facts } from "../engine/facts.ts";
import { jobOf } from "../engine/job.ts";
import type { CheckOptions } from "../engine/options.ts";
import { outcomeOf } from "../engine/pipeline.ts";
import { resolveSetting } from "../engine/setting.ts";
import { faultsOf } from "../engine/verdict.ts";
import { identityOf } from "../inputs/host/describe.ts";
import { viewPackage } from "../inputs/host/download.ts";
import { hostNamed } from "../inputs/host/locate.ts";
import { editRegistry } from "../inputs/registry/edit.ts";
import { shippedHistory } from "../inputs/surface/target.ts";
import { CODES } from "../model/codes/index.ts";
import { CannotCheck } from "../model/errors.ts";
import type { Examined } from "../model/extension.ts";
import { type Fault, isError } from "../model/finding.ts";
import { type Host, OLDEST_LOADABLE_PI, PI_PACKAGE } from "../model/host.ts";
import type { Bound, SupportedRange } from "../model/moves.ts";
import type { Report } from "../model/report.ts";
import { relativePath } from "../platform/files.ts";
import { unique } from "../util/lists.ts";
import { oneLine } from "../util/text.ts";

interface Trial {
	version: string;
	faults: Fault[];
	isLoaded: boolean;
}

export async function range(options: CheckOptions & { write?: boolean }): Promise<Report> {
	const known = shippedHistory()
		.releases.map(({ version }) => version)
		.filter((version) => gte(version, OLDEST_LOADABLE_PI));
	// The history alone is enough to start from, so no pi need be installed.
	const standIn: Host = { ...identityOf(undefined), version: known.at(-1) as string, path: "", command: ["pi"] };
	const setting = await resolveSetting(options, standIn);
	const job = { ...jobOf(setting), isolated: true };
	const { facts, report } = await outcomeOf(
		{ ...setting, options: { ...options, static: true } },
		{ ...job, runsCode: false },
	);
	const extensions = facts.extensions.filter(({ sources, unchecked }) => sources.length > 0 && !unchecked);
	const trials = new Map<Examined, Trial[]>();
	for (const extension of extensions) {
		if (!options.static) options.onProgress?.(`Analysing ${oneLine(extension.id)} for ${known.length} releases…`);
		const timeline = await faultsAcross(setting.workspace, extension, known);
		trials.set(
			extension,
			known.map((version, index) => ({ version, faults: timeline[index] ?? [], isLoaded: false })),
		);
	}

	let error = report.error;
	if (job.configured === "untrusted" && !options.static)
		error = {
			message: "pi does not trust this project, so no release was confirmed by a real load.",
			advice: "Pass --approve, or --static.",
		};
	else if (!options.static) {
		try {
			await confirmByLoading(facts, trials, known);
		} catch (failure) {
			if (!(failure instanceof CannotCheck)) throw failure;
			error = {
				message: `The ranges are not confirmed by real loads. ${failure.message}`,
				advice: `${failure.advice} --static needs no download.`,
			};
		}
	}
	const ranges = [...trials].map(([extension, tried]) => summarise(extension, tried, setting.cwd));
	if (options.write && !error)
		for (const [index, extension] of extensions.entries()) store(extension, ranges[index] as SupportedRange);
	const skipped = report.skipped.filter(({ check }) => check !== "surface" && (check !== "load" || options.static));
	return { ...report, ok: !error && ranges.every(({ piRange }) => piRange), error, skipped, ranges };
}

function works({ faults }: Trial): boolean {
	return !faults.some(isError);
}

/** The runs of consecutive releases that work. */
function intervalsOf(trials: Trial[]): Trial[][] {
	const intervals: Trial[][] = [[]];
	for (const trial of trials) works(trial) ? intervals.at(-1)?.push(trial) : intervals.push([]);
	return intervals.filter((interval) => interval.length > 0);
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

async function confirmByLoading(facts: Facts, trials: Map<Examined, Trial[]>, known: string[]): Promise<void> {
	const { setting, job, discovery } = facts;
	const { workspace, options, cwd, host: current } = setting;
	const load = async (version: string, extensions: Examined[]): Promise<void> => {
		const host =
			current.version === version && current.path
				? current
				: await hostNamed(workspace, version, cwd, options.onProgress);
		options.onProgress?.(`Loading on pi ${version}…`);
		const entries = extensions.flatMap((extension) => extension.entries);
		const outcome = await outcomeOf(
			{ ...setting, host, installed: undefined, options: { ...options, static: false } },
			{ ...job, runsCode: true, discovery: { ...discovery, entries } },
		);
		if (outcome.facts.obstacle) throw new CannotCheck(outcome.facts.obstacle.message, outcome.facts.obstacle.advice);
		for (const extension of extensions) {
			const loaded = outcome.facts.extensions.find(({ path }) => path === extension.path);
			const others = trials.get(extension)?.filter((trial) => trial.version !== version) ?? [];
			const faults = faultsOf(outcome.faults, loaded).filter(({ code }) => CODES[code].isAboutCode);
			const updated = [...others, { version, faults, isLoaded: true }].sort((a, b) =>
				compareVersions(a.version, b.version),
			);
			fillGaps(updated);
			trials.set(extension, updated);
		}
	};
	// The history cannot speak for a later release, so the newest one is loaded, and the user's own.
	const latest = process.env.PI_OFFLINE
		? undefined
		: await viewPackage<string>(PI_PACKAGE, "dist-tags.latest").catch(() => undefined);
	for (const version of unique([latest, current.name === PI_PACKAGE ? current.version : undefined])) {
		if (version && !known.includes(version) && trials.size > 0) await load(version, [...trials.keys()]);
	}
	for (;;) {
		const wanted = [...trials].flatMap(([extension, tried]) =>
			nextToLoad(tried) ? [{ extension, version: nextToLoad(tried)?.version }] : [],
		);
		const version = wanted[0]?.version;
		if (!version) return;
		await load(
			version,
			wanted.filter((other) => other.version === version).map(({ extension }) => extension),
		);
	}
}

function summarise({ id }: Examined, trials: Trial[], cwd: string): SupportedRange {
	const intervals = intervalsOf(trials).map((interval) => [interval[0], interval.at(-1)] as [Trial, Trial]);
	const outside = intervals.flatMap(([first, last]) => [
		trials[trials.indexOf(first) - 1],
		trials[trials.indexOf(last) + 1],
	]);
	const bounds = unique(intervals.length > 0 ? outside : [trials.at(-1)]).flatMap((trial): Bound[] => {
		const fault = trial?.faults.find(isError);
		if (!trial || !fault) return [];
		const { code, symbol, message, location } = fault;
		return [
			{
				version: trial.version,
				code,
				symbol,
				message,
				location: location && { ...location, file: relativePath(cwd, location.file) },
			},
		];
	});
	return {
		extension: id,
		piRange:
			intervals
				.map(([first, last]) => (first === last ? first.version : `>=${first.version} <=${last.version}`))
				.join(" || ") || null,
		tested: trials.map((trial) => ({
			version: trial.version,
			verdict: !works(trial)
				? "broken"
				: trial.faults.some(({ severity }) => severity === "warning")
					? "at-risk"
					: "ok",
			evidence: trial.isLoaded ? "observed" : "static",
		})),
		bounds,
	};
}

function store({ contract }: Examined, supported: SupportedRange): void {
	const { piRange } = supported;
	supported.written = !!contract && contract.registry.owner !== "package" && !!piRange;
	if (contract && supported.written && contract.piRange !== piRange)
		editRegistry(contract.registry.file, (registry) => registry.set(contract.index, "piRange", piRange));
}
