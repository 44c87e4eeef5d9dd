// Checks the same extensions on two pi releases, under the same conditions.

import compareVersions from "semver/functions/compare.js";
import { jobOf } from "../engine/job.ts";
import type { CheckOptions } from "../engine/options.ts";
import { outcomeOf } from "../engine/pipeline.ts";
import { resolveSetting } from "../engine/setting.ts";
import type { Outcome } from "../engine/verdict.ts";
import { viewPackage } from "../inputs/host/download.ts";
import { hostNamed } from "../inputs/host/locate.ts";
import { CODES } from "../model/codes/index.ts";
import { type Finding, isError, SEVERITIES } from "../model/finding.ts";
import type { Comparison } from "../model/moves.ts";
import type { Report } from "../model/report.ts";

/** The other pi's report, which fails only for what the move introduces. */
export async function compare(other: string, options: CheckOptions): Promise<Report> {
	const setting = await resolveSetting(options);
	const host = await hostNamed(setting.workspace, other, setting.cwd, options.onProgress);
	const job = { ...jobOf(setting), isolated: true };
	// One after the other: two copies of an extension could fight over a port.
	const from = await outcomeOf(setting, job);
	const to = await outcomeOf({ ...setting, host, installed: undefined }, { ...job, discovery: from.facts.discovery });

	const introduced = worsened(from.report, to.report);
	const untried = to.facts.extensions.filter(
		({ id, loads }) =>
			loads?.some(({ failure }) => failure) &&
			!introduced.some((finding) => finding.extension === id && isError(finding)),
	);
	const comparison: Comparison = {
		from: from.report.pi as Comparison["from"],
		introduced,
		resolved: worsened(to.report, from.report),
		registrations: registrationChanges(from.report, to.report),
		changelog: entriesBetween(from, to),
		updates: await updatesFor(to.report, introduced),
	};
	const stops = introduced.some(isError);
	const error = from.facts.obstacle ?? to.facts.obstacle ?? (stops ? undefined : to.report.error);
	const skipped = [
		...to.report.skipped,
		...untried.map(({ id }) => ({
			check: id,
			reason: "It loads on neither pi, with an empty home folder and no credentials, so only its source was compared.",
		})),
	];
	return { ...to.report, ok: !stops && !error, error, skipped, comparison };
}

/** The errors and warnings in `after` that `before` lacks, or has in a milder form. */
function worsened(before: Report, after: Report): Finding[] {
	const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);
	const failedBefore = (finding: Finding): boolean =>
		before.findings.some((old) => old.extension === finding.extension && CODES[old.code].failsLoad);
	return after.findings.filter((finding) => {
		if (
			finding.severity === "note" ||
			before.findings.some((old) => old.fingerprint === finding.fingerprint && rank(old) <= rank(finding))
		)
			return false;
		// What only a load can show was unknown, not absent, where the extension did not load.
		return !(
			finding.evidence === "observed" &&
			!CODES[finding.code].failsLoad &&
			!isError(finding) &&
			failedBefore(finding)
		);
	});
}

function registrationChanges(from: Report, to: Report): Comparison["registrations"] {
	return to.extensions.flatMap(({ id, registrations }) => {
		const before = from.extensions.find((extension) => extension.id === id)?.registrations ?? [];
		const [gained, lost] = [
			registrations.filter((name) => !before.includes(name)),
			before.filter((name) => !registrations.includes(name)),
		];
		return gained.length + lost.length > 0 ? [{ extension: id, gained, lost }] : [];
	});
}

/** The newer pi's findings carry the entries that touch this code. */
function entriesBetween(from: Outcome, to: Outcome): Comparison["changelog"] {
	const [older, newer] = [from, to].sort((a, b) => compareVersions(a.facts.host.version, b.facts.host.version)) as [
		Outcome,
		Outcome,
	];
	const entries = new Map<string, Comparison["changelog"][number]>();
	for (const { change, extension } of newer.report.findings) {
		if (
			!change?.entry ||
			!change.version ||
			!extension ||
			compareVersions(change.version, older.facts.host.version) <= 0
		)
			continue;
		const extensions = entries.get(change.entry)?.extensions ?? [];
		entries.set(change.entry, {
			version: change.version,
			text: change.entry,
			extensions: [...new Set([...extensions, extension])],
		});
	}
	return [...entries.values()].sort((a, b) => compareVersions(a.version, b.version));
}

function updatesFor({ extensions }: Report, introduced: Finding[]): Promise<Comparison["updates"]> {
	const affected = extensions.filter(({ id }) =>
		introduced.some(({ extension, code }) => extension === id && code !== "deprecated-api"),
	);
	const packages = new Map(
		affected.flatMap(({ package: info }) =>
			info?.installed && info.version && !info.source?.startsWith("git:") && /^[\w@]/.test(info.name)
				? [[info.name, info.version]]
				: [],
		),
	);
	return Promise.all(
		[...packages].map(async ([name, installed]) => {
			const latest = process.env.PI_OFFLINE
				? undefined
				: await viewPackage<string>(name, "dist-tags.latest").catch(() => undefined);
			return { package: name, installed, latest: latest ?? null };
		}),
	);
}
