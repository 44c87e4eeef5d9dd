// A field that no pi has ever put into an event, where the handler relies on it.
import type { Fault } from "../../model/finding.ts";
import { handleOf } from "../../model/handles.ts";
import type { Access } from "../../model/summary.ts";
import { memberOf } from "../../model/surface.ts";
import { adviceFor } from "../../pi/absence-advice.ts";
import { harmOf, type Loss } from "./harm.ts";
import { alwaysUndefined } from "./input.ts";
import { Fate, type Reading } from "./reading.ts";

/** A test or a default is how code provides for other hosts. */
const RELIED_ON: Loss[] = ["throws", "gives-up", "never-matches", "leaks"];

export function* unknownField(reading: Reading): Iterable<Fault> {
	const { target, past } = reading;
	for (const access of reading.lacking) {
		const { name, site, form } = access;
		if (form === "write" || !isOfEvent(reading, access) || isDispatched(reading, access)) continue;
		const [type = ""] = reading.typesOf(access.receivers);
		const story = past.storyOf(type, name);
		if (story.status !== "unknown" || reading.routeOf(site) === undefined || access.absence?.receiver !== "pi")
			continue;
		const { loss, fate } = harmOf(reading, access, undefined);
		const isOfContext = !!handleOf(memberOf(target.surface, "ExtensionContext", name)?.to ?? "");
		const isReliedOn = RELIED_ON.includes(loss) || access.absence.outcomes.some(({ effect }) => effect === "compared");
		const isFallback = access.absence.outcomes.some(
			({ effect, branches }) => effect === "replaced" && branches?.length,
		);
		if (fate < Fate.Swallowed || isFallback || !(isReliedOn || isOfContext)) continue;
		const advice = isOfContext
			? "The context is the handler's second argument."
			: adviceFor(target, type, name, story).advice;
		yield alwaysUndefined(reading, access, `${type} has no ${name} in pi ${target.version}`, advice);
	}
}

/** Code that asks an event for its type takes other things than this event too. */
function isDispatched({ summary }: Reading, { receivers, site }: Access): boolean {
	const isNear = (other: Access): boolean => summary.sites[other.site]?.file === summary.sites[site]?.file;
	return summary.accesses.some(
		(other) => other.name === "type" && isNear(other) && other.receivers.some((path) => receivers.includes(path)),
	);
}

function isOfEvent(reading: Reading, { receivers }: Access): boolean {
	return receivers.every((path) => {
		const { from = -1, step } = reading.summary.paths[path] ?? {};
		return step === "(0)" && !!reading.typeOf(from)?.startsWith("event:");
	});
}
