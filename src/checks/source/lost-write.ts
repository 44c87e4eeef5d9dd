// An assignment to something that pi declares read-only.
import type { Fault, Severity } from "../../model/finding.ts";
import type { Access } from "../../model/summary.ts";
import { isGuessed, memberOf } from "../../model/surface.ts";
import { displayName } from "../../pi/past.ts";
import { isPastReview, reviewedForm } from "../../pi/reviewed.ts";
import { isGetter } from "../../pi/witnessed.ts";
import { Fate, type Reading } from "./reading.ts";

export function* lostWrite(reading: Reading): Iterable<Fault> {
	const { surface } = reading.target;
	for (const access of reading.summary.accesses.filter(({ form, isDefinition }) => form === "write" && !isDefinition)) {
		const { name, site } = access;
		const types = reading.typesOf(access.receivers);
		const [type] = types;
		if (!type || !types.every((owner) => memberOf(surface, owner, name)?.readOnly)) continue;
		const throws = memberOf(surface, type, name)?.readOnly === "getter" || isGetter(type, name);
		const severity = severityOf(reading, access, type, throws);
		if (!severity) continue;
		yield {
			code: "lost-write",
			severity,
			evidence: "static",
			use: "runtime-call",
			symbol: name,
			...reading.placeOf(site),
			message: `${displayName(type, name)} is read-only on this pi${throws ? ", so assigning it throws" : ""}.`,
			advice: type.endsWith("Event")
				? `Return { ${name} } from the handler instead.`
				: "Use the method that pi offers for this, or keep your own copy.",
		};
	}
}

function severityOf(reading: Reading, access: Access, type: string, throws: boolean): Severity | undefined {
	const { target } = reading;
	const fate = reading.fateOf(access.site, { throws });
	// A copy that the extension has made is its own to change.
	if (fate <= Fate.Avoided || fate === Fate.Skipped || access.absence?.receiver === "own") return undefined;
	const isCertain = fate === Fate.Certain && access.absence?.receiver === "pi" && !isGuessed(target.surface, type);
	if (throws) return isCertain ? "error" : "warning";
	return isPastReview(target) && !reviewedForm(target, type, access.name)?.readOnly ? "warning" : "note";
}
