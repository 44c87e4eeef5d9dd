// Finds the pi releases that each extension works on: from the shipped history, then with real loads at the edges.

import { faultsAcross } from "../../engine/across-releases.ts";
import type { Facts } from "../../engine/facts.ts";
import { jobOf } from "../../engine/job.ts";
import type { CheckOptions } from "../../engine/options.ts";
import { outcomeOf } from "../../engine/pipeline.ts";
import { isTooOld, resolveSetting } from "../../engine/setting.ts";
import { editRegistry } from "../../inputs/registry/edit.ts";
import { CannotCheck } from "../../model/errors.ts";
import type { Examined } from "../../model/extension.ts";
import { isError } from "../../model/finding.ts";
import type { Bound, SupportedRange } from "../../model/moves.ts";
import type { Report } from "../../model/report.ts";
import { relativePath } from "../../platform/files.ts";
import { unique } from "../../util/lists.ts";
import { oneLine } from "../../util/text.ts";
import { fromHistory, knownReleases } from "../move.ts";
import { peerRanges } from "./peers.ts";
import { intervalsOf, openRangeOf, rangeOf, type Trial, together, works } from "./trials.ts";

export async function range(options: CheckOptions & { write?: boolean }): Promise<Report> {
	// The history alone is enough to start from, so no pi need be installed.
	const standIn = fromHistory(knownReleases().at(-1) as string);
	const setting = await resolveSetting({ ...options, acceptsOldPi: true }, standIn);
	const { workspace, host, cwd } = setting;
	const known = knownReleases(isTooOld(host) ? host.version : undefined);
	const { facts, report } = await outcomeOf(
		{ ...setting, options: { ...options, static: true } },
		{ ...jobOf(setting), isolated: true, runsCode: false },
	);
	const trials = new Map<Examined, Trial[]>();
	for (const extension of facts.extensions.filter(({ sources, unchecked }) => sources.length > 0 && !unchecked)) {
		if (!options.static) options.onProgress?.(`Analysing ${oneLine(extension.id)} for ${known.length} releases…`);
		const timeline = await faultsAcross(workspace, extension, known);
		trials.set(
			extension,
			known.map((version, index) => ({ version, faults: timeline[index] ?? [], isLoaded: false })),
		);
	}

	const noSandbox = options.static ? undefined : await missingSandboxFor(facts);
	const unconfirmed = options.static || noSandbox ? undefined : await confirm(facts, trials, known);
	const error = unconfirmed ?? report.error;
	const ranges = [...trials].map(([extension, tried]) => ({
		...summarise(extension, tried, cwd),
		...(options.write && !error && store(extension, tried)),
	}));
	const skipped = report.skipped.filter(({ check }) => check !== "surface" && (check !== "load" || options.static));
	return {
		...report,
		ok: !error && ranges.every(({ piRange }) => piRange),
		error,
		skipped: noSandbox ? [...skipped, { check: "load", reason: noSandbox }] : skipped,
		ranges,
		setUpRange: rangeOf(together([...trials.values()])),
		peerRanges: peerRanges(workspace.disk, trials),
	};
}

/** A package that is not installed runs only in the sandbox. */
async function missingSandboxFor({ job }: Facts): Promise<string | undefined> {
	return job.uninstalled?.length ? (await import("../../platform/sandbox.ts")).missingSandbox() : undefined;
}

/** Returns why the ranges could not be confirmed. */
async function confirm(facts: Facts, trials: Map<Examined, Trial[]>, known: string[]): Promise<Report["error"]> {
	if (facts.job.configured === "untrusted")
		return {
			message: "pi does not trust this project, so no release was confirmed by a real load.",
			advice: "Pass --approve, or --static.",
		};
	try {
		await (await import("./confirm.ts")).confirmByLoading(facts, trials, known);
		return undefined;
	} catch (failure) {
		if (!(failure instanceof CannotCheck)) throw failure;
		return {
			message: `The ranges are not confirmed by real loads. ${failure.message}`,
			advice: `${failure.advice} --static needs no download.`,
		};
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
		piRange: rangeOf(trials),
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

function store({ contract }: Examined, trials: Trial[]): Pick<SupportedRange, "written" | "stored"> {
	const stored = openRangeOf(trials);
	if (!contract || contract.registry.owner === "package" || !stored) return { written: false };
	if (contract.piRange !== stored)
		editRegistry(contract.registry.file, (registry) => registry.set(contract.index, "piRange", stored));
	return { written: true, stored };
}
