// A value of pi's that is one of a few strings, and is compared with none of them.
import type { Fault } from "../../model/finding.ts";
import { stringsOf } from "../../model/kinds.ts";
import type { Access } from "../../model/summary.ts";
import { memberOf } from "../../model/surface.ts";
import { spansOf } from "../../pi/history.ts";
import { groupBy, unique } from "../../util/lists.ts";
import { someOf } from "../../util/text.ts";
import type { Reading } from "./reading.ts";

export function* neverMatches(reading: Reading): Iterable<Fault> {
	const { comparisons, accesses } = reading.summary;
	for (const [name, same] of groupBy(comparisons, ({ access }) => (accesses[access] as Access).name)) {
		for (const { access, site, value } of same) {
			const allowed = allowedFor(reading, accesses[access] as Access);
			if (allowed.length === 0 || allowed.includes(value)) continue;
			const meant = allowed.filter((other) => looksAlike(other, value));
			// Code that also has pi's spelling is written for several formats. A string like none of pi's is for other data.
			if (meant.length === 0 || same.some((other) => meant.includes(other.value)) || !reading.runs(site)) continue;
			yield {
				code: "never-matches",
				severity: "warning",
				evidence: "static",
				use: "runtime-call",
				symbol: value,
				...reading.placeOf(site),
				message: `This ${name} is never "${value}" in pi, so the comparison never matches.`,
				advice: `Compare with ${someOf(meant.map((other) => JSON.stringify(other)))}.`,
			};
		}
	}
}

/** On this pi or any other known one. None where it can be any string. */
function allowedFor(reading: Reading, { name, receivers }: Access): string[] {
	const { surface, history } = reading.target;
	const types = reading.typesOf(receivers);
	const members = types.flatMap((type) => [memberOf(surface, type, name) ?? {}]);
	if (members.some(({ oneOf }) => !oneOf)) return [];
	const former = types.flatMap((type) => spansOf(history, type, name).map((span) => span[2] ?? {}));
	return unique([...members, ...former].flatMap((member) => stringsOf(member) ?? []));
}

/** As `tool_use` and `toolCall`. */
function looksAlike(one: string, other: string): boolean {
	return one.slice(0, 4).toLowerCase() === other.slice(0, 4).toLowerCase();
}
