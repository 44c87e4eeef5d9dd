// An API that exists and is the subject of a breaking entry in pi's changelog. Only a person can tell whether the code cares.
import gt from "semver/functions/gt.js";
import type { Fault } from "../../model/finding.ts";
import { EVENTS, memberOf } from "../../model/surface.ts";
import { denotes, displayName, isTopLevel } from "../../pi/past.ts";
import { REVIEWED_UP_TO } from "../../pi/reviewed.ts";
import { groupBy } from "../../util/lists.ts";
import { lastName } from "../../util/text.ts";
import type { Reading } from "./reading.ts";

export function* changedApi(reading: Reading): Iterable<Fault> {
	const { summary, target } = reading;
	const entries = target.changelog.filter(({ kind }) => kind !== "deprecated");
	const subjects = new Set(entries.flatMap((entry) => entry.subjects.map(lastName)));
	const accesses = groupBy(
		reading.accessesWhere(({ name }) => subjects.has(name)),
		({ name }) => name,
	);
	const usesOf = (name: string): { owner: string; name: string; site: number }[] => [
		...(accesses.get(name) ?? []).flatMap(({ receivers, site, form }) =>
			form === "unused-import" ? [] : reading.typesOf(receivers).map((owner) => ({ owner, name, site })),
		),
		...summary.subscriptions.flatMap(({ event, site }) => (event === name ? [{ owner: EVENTS, name, site }] : [])),
	];
	for (const entry of entries) {
		const uses = entry.subjects.flatMap((subject) =>
			usesOf(lastName(subject)).filter(
				({ owner, name }) => memberOf(target.surface, owner, name) && denotes(subject, owner, name),
			),
		);
		// Older entries have a rule of their own, which looks at what the code does.
		const isUnreviewed = uses.length > 0 && gt(entry.version, REVIEWED_UP_TO);
		// That a class or an event has changed somehow says nothing about the code that names it.
		const use = uses.find(({ owner, site }) => (isUnreviewed ? reading.runs(site) : !isTopLevel(owner)));
		if (!use) continue;
		yield {
			code: "changed-api",
			severity: isUnreviewed ? "warning" : "note",
			evidence: "changelog",
			use: "runtime-call",
			symbol: use.name,
			...reading.placeOf(use.site),
			message: `${displayName(use.owner, use.name)} changed in pi ${entry.version}: ${entry.text}`,
			advice: "Check that this code suits the new behaviour.",
			change: {
				kind: "changed",
				version: entry.version,
				replacement: entry.replacements.join(", ") || undefined,
				entry: entry.text,
			},
		};
	}
}
