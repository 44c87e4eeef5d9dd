// Tells whether a move to another pi is safe, is risky, or breaks something.

import compareVersions from "semver/functions/compare.js";
import type { CheckOptions } from "../engine/options.ts";
import { resolveSetting } from "../engine/setting.ts";
import type { Outcome } from "../engine/verdict.ts";
import type { Finding } from "../model/finding.ts";
import { type Comparison, isRisk, verdictOnMove } from "../model/moves.ts";
import type { Report } from "../model/report.ts";
import { releasesOf } from "../platform/npm.ts";
import { checkAfter, checkBefore, destination, gapsIn, registrationChanges, worsened } from "./move.ts";

/** The other pi's report, which fails only for what the move introduces. */
export async function compare(other: string, options: CheckOptions): Promise<Report> {
	const setting = await resolveSetting({ ...options, acceptsOldPi: true });
	const host = await destination(setting, other);
	// One after the other: two copies of an extension could fight over a port.
	const from = await checkBefore(setting, host);
	const to = await checkAfter(from, host);

	const introduced = worsened(from.report, to.report);
	const verdict = verdictOnMove(introduced);
	const comparison: Comparison = {
		from: from.report.pi as Comparison["from"],
		verdict,
		introduced,
		resolved: worsened(to.report, from.report),
		registrations: registrationChanges(from.report, to.report),
		changelog: entriesBetween(from, to),
		updates: await updatesFor(to.report, introduced),
	};
	const fails = verdict === "breaks" || (options.failOn === "warning" && introduced.length > 0);
	const error = from.facts.obstacle ?? to.facts.obstacle ?? (fails ? undefined : to.report.error);
	return { ...to.report, ok: !fails && !error, error, skipped: gapsIn(to), comparison };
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
		introduced.some((finding) => finding.extension === id && isRisk(finding)),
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
			const published = process.env.PI_OFFLINE ? undefined : await releasesOf(name).catch(() => undefined);
			return { package: name, installed, latest: published?.latest ?? null };
		}),
	);
}
