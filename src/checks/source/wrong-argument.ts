// An argument of a kind that pi accepts without a word and cannot use.
import type { Fault } from "../../model/finding.ts";
import type { Shape } from "../../model/shapes.ts";
import { memberOf, own, parameter, STRING } from "../../model/surface.ts";
import { spansOf } from "../../pi/history.ts";
import { displayName } from "../../pi/past.ts";
import type { Reading } from "./reading.ts";

export function* wrongArgument(reading: Reading): Iterable<Fault> {
	for (const call of reading.summary.calls) {
		const type = reading.typeOf(call.callee);
		for (const [index, { site, shapes }] of type ? call.args.entries() : []) {
			const problem = problemWith(reading, type as string, index, shapes);
			if (!problem || !reading.runs(call.site)) continue;
			const [, owner = "", name = type] = /^(?:typeof )?(?:(.*)\.)?(\w+)$/.exec(type as string) ?? [];
			yield {
				code: "wrong-argument",
				severity: "warning",
				evidence: "static",
				use: "runtime-call",
				symbol: name,
				...reading.placeOf(call.site),
				location: reading.locationOf(site),
				message: `${displayName(owner, name ?? "")} ${problem.message}`,
				advice: problem.advice,
			};
		}
	}
}

function problemWith(
	reading: Reading,
	type: string,
	index: number,
	shapes: Shape[],
): Pick<Fault, "message" | "advice"> | undefined {
	const { surface, history } = reading.target;
	const expected = memberOf(surface, type, parameter(index))?.to;
	if (!expected) return undefined;
	const position = `argument ${index + 1}`;
	const holdsObjects = ({ elements = [] }: Shape): boolean =>
		elements.length > 0 && elements.every(({ kind }) => kind === "object" || kind === "pi");
	if (expected === `${STRING}[]` && shapes.every(holdsObjects)) {
		return {
			message: `takes a list of strings as ${position}, and is given objects. They show as "[object Object]".`,
			advice: "Pass the labels, and look the chosen one up afterwards.",
		};
	}
	if (expected === STRING && shapes.every(({ kind }) => kind === "object" || kind === "list")) {
		return {
			message: `takes a string as ${position} on this pi, and is given an object.`,
			advice: "Check the function's signature on this pi.",
		};
	}
	// The argument suits this parameter as another release of pi declares it, and lacks what this one needs.
	const given = reading.typesOf(shapes.flatMap(({ paths = [] }) => paths));
	const isForAnotherRelease = (name: string): boolean => {
		if (name === expected || !spansOf(history, type, parameter(index)).some((span) => span[2]?.to === name))
			return false;
		const needed = Object.entries(own(surface, expected) ?? {}).filter(
			([, { optional, internal }]) => !optional && !internal,
		);
		return expected === STRING || !needed.every(([member]) => memberOf(surface, name, member));
	};
	if (given.length === 0 || !given.every(isForAnotherRelease)) return undefined;
	return {
		message: `takes a ${expected} as ${position} on this pi, and is given a ${given[0]}.`,
		advice: "Its parameters differ between releases. Check all the arguments against this pi's signature.",
	};
}
