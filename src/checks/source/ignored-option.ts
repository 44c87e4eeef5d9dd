// A key in an object for pi that this pi does not read.
import type { Fault, Severity } from "../../model/finding.ts";
import type { Handover } from "../../model/shapes.ts";
import { ANY_KEY, isGuessed, isProperty, memberOf, own, RESULT } from "../../model/surface.ts";
import { absenceOf, adviceFor, nearestMember } from "../../pi/absence-advice.ts";
import { isEssential } from "../../pi/essentials.ts";
import type { Story } from "../../pi/past.ts";
import { groupBy } from "../../util/lists.ts";
import { Fate, type Reading } from "./reading.ts";

type Entry = Handover["entries"][number];

export function* ignoredOption(reading: Reading): Iterable<Fault> {
	const { summary, target, past } = reading;
	const objects = groupBy(
		summary.handovers.filter(({ kind }) => kind === "object"),
		({ site }) => site,
	);
	for (const handovers of objects.values()) {
		// One object may serve two of pi's functions.
		const types = reading.typesOf(handovers.map(({ as }) => as));
		for (const handover of handovers) {
			const type = reading.typeOf(handover.as);
			if (!type || !isOptions(reading, type)) continue;
			for (const entry of handover.entries.filter(
				({ key }) => !types.some((other) => memberOf(target.surface, other, key)),
			)) {
				const { key, site } = entry;
				const story = past.storyOf(type, key);
				const severity = severityOf(reading, handover, type, entry, story);
				if (!severity || !reading.runs(site)) continue;
				const isLost =
					severity === "warning" &&
					isEssential(type, key) &&
					reading.fateOf(site) === Fate.Certain &&
					!isGuessed(target.surface, type);
				yield {
					code: "ignored-option",
					severity: isLost ? "error" : severity,
					evidence: "static",
					use: "runtime-call",
					symbol: key,
					owner: type,
					...reading.placeOf(site),
					message: `${absenceOf(`The option ${key}${/^\w+$/.test(type) ? ` of ${type}` : ""}`, story, target)}. pi ignores it.`,
					...adviceFor(target, type, key, story),
				};
			}
		}
	}
}

function isOptions({ target: { surface } }: Reading, type: string): boolean {
	return !type.endsWith("[]") && !memberOf(surface, type, ANY_KEY) && !(`typeof ${type}` in surface);
}

function severityOf(
	reading: Reading,
	{ entries, otherKeys }: Handover,
	type: string,
	{ key, shapes }: Entry,
	story: Story,
): Severity | undefined {
	const { target, past } = reading;
	const given = [...entries.map((entry) => entry.key), ...otherKeys];
	const isCallback = shapes.some(({ kind }) => kind === "function");
	if (story.status === "unknown") {
		const meant = isCallback && key.length > 5 && nearestMember(target, type, key);
		return meant && !given.includes(meant) ? "warning" : undefined;
	}
	if (story.member?.internal) return undefined;
	// A setting that is too new is usually a refinement. A callback that never runs is a lost feature.
	if (story.status === "too-new") return story.member?.optional && isCallback ? "warning" : "note";
	// An object that also has the successor is written for both kinds of pi.
	const isSuccessor = (other: string): boolean =>
		story.replacements.includes(other) ||
		(!!memberOf(target.surface, type, other) && past.addedIn(type, other) === story.version && !isEssential(type, key));
	return given.some(isSuccessor) || (isCallback && wasOnlyRequired(reading, type, story)) ? "note" : "warning";
}

/** A method that an interface demanded, and that nothing replaces, was written to satisfy it. */
function wasOnlyRequired({ target: { surface } }: Reading, type: string, { member, replacements }: Story): boolean {
	const members = Object.entries(own(surface, type) ?? {}).filter(
		([name, { internal }]) => isProperty(name) && !internal,
	);
	return (
		!member?.optional && replacements.length === 0 && members.every(([, { to = "" }]) => memberOf(surface, to, RESULT))
	);
}
