// An API that exists and is the subject of a breaking entry in pi's changelog. Only a person can tell whether the code cares.
import gt from "semver/functions/gt.js";
import { keyNodeOf, type Syntax } from "../../analysis/syntax.ts";
import { SUBSCRIBE } from "../../analysis/wiring/pi.ts";
import type { Fault } from "../../model/finding.ts";
import { EVENTS, memberOf } from "../../model/surface.ts";
import { denotes, displayName } from "../../pi/past.ts";
import { REVIEWED_UP_TO } from "./behaviour/rule.ts";
import type { SourceInput } from "./input.ts";

export function* changedApi({ usage, target }: SourceInput): Iterable<Fault> {
	const used: { owner: string; name: string; node: Syntax }[] = [
		...usage.uses.flatMap(({ owners, name, node }) =>
			owners.map((owner) => ({ owner, name, node: keyNodeOf(node) ?? node })),
		),
		...usage
			.callsOf(SUBSCRIBE)
			.flatMap(({ args }) =>
				usage.stringsOf(args[0]).map(({ name, node }) => ({ owner: EVENTS, name, node: node as Syntax })),
			),
	];
	for (const entry of target.changelog.filter(({ kind }) => kind !== "deprecated")) {
		const names = new Set(entry.subjects.map((subject) => subject.split(".").at(-1)));
		const use = used.find(({ owner, name }) => {
			return (
				names.has(name) &&
				memberOf(target.surface, owner, name) &&
				entry.subjects.some((subject) => denotes(subject, owner, name))
			);
		});
		if (!use) continue;
		// Older entries have a rule of their own, which looks at what the code does.
		const isUnreviewed = gt(entry.version, REVIEWED_UP_TO);
		if (isUnreviewed && !usage.reach.runs(use.node)) continue;
		yield {
			code: "changed-api",
			severity: isUnreviewed ? "warning" : "note",
			evidence: "changelog",
			use: "runtime-call",
			symbol: use.name,
			location: use.node.location,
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
