// An argument of a kind that pi accepts without a word and cannot use.
import { type PiCall, piTypesIn } from "../../analysis/flow.ts";
import { Fuel, type Value } from "../../analysis/graph.ts";
import { bindingOf } from "../../analysis/scopes.ts";
import { argumentsOf, callOf, isMember, memberName, returnsOf, type Syntax, unwrap } from "../../analysis/syntax.ts";
import type { Usage } from "../../analysis/usage.ts";
import type { Fault } from "../../model/finding.ts";
import { ELEMENT, memberOf, own, parameter, STRING } from "../../model/surface.ts";
import { spansOf } from "../../pi/history.ts";
import { displayName } from "../../pi/past.ts";
import type { SourceInput } from "./input.ts";

export function* wrongArgument(input: SourceInput): Iterable<Fault> {
	for (const call of input.usage.callsOf(/./)) {
		for (const [index, argument] of call.args.entries()) {
			if (argument.kind === "spread_element") break;
			const problem = problemWith(input, call, index, argument);
			if (!problem || !input.usage.reach.runs(call.node)) continue;
			const [, owner = "", name = call.type] = /^(?:typeof )?(?:(.*)\.)?(\w+)$/.exec(call.type) ?? [];
			yield {
				code: "wrong-argument",
				severity: "warning",
				evidence: "static",
				use: "runtime-call",
				symbol: name,
				location: argument.location,
				message: `${displayName(owner, name)} ${problem.message}`,
				advice: problem.advice,
			};
		}
	}
}

function problemWith(
	{ usage, target }: SourceInput,
	{ type }: PiCall,
	index: number,
	argument: Syntax,
): { message: string; advice: string } | undefined {
	const expected = memberOf(target.surface, type, parameter(index))?.to;
	const position = `argument ${index + 1}`;
	if (expected === `${STRING}[]` && holdsObjects(usage, argument)) {
		return {
			message: `takes a list of strings as ${position}, and is given objects. They show as "[object Object]".`,
			advice: "Pass the labels, and look the chosen one up afterwards.",
		};
	}
	if (expected === STRING && /^(object|array)$/.test(unwrap(argument).kind)) {
		return {
			message: `takes a string as ${position} on this pi, and is given an object.`,
			advice: "Check the function's signature on this pi.",
		};
	}
	// The argument suits this parameter as another release of pi declares it, and lacks what this one needs.
	const needed = Object.entries(own(target.surface, expected ?? "") ?? {}).filter(
		([, { optional, internal }]) => !optional && !internal,
	);
	const fits = (given: string): boolean => needed.every(([name]) => memberOf(target.surface, given, name));
	const elsewhere = spansOf(target.history, type, parameter(index)).map((span) => span[2]?.to);
	const given = piTypesIn(usage.flow.slot(argument));
	if (
		expected &&
		given.length > 0 &&
		given.every((name) => elsewhere.includes(name) && (expected === STRING || !fits(name)) && name !== expected)
	) {
		return {
			message: `takes a ${expected} as ${position} on this pi, and is given a ${given[0]}.`,
			advice: "Its parameters differ between releases. Check all the arguments against this pi's signature.",
		};
	}
	return undefined;
}

/** Whether a list certainly holds objects: written out, or made by `map`. */
export function holdsObjects(usage: Usage, list: Syntax): boolean {
	const isObject = ({ kind }: Value): boolean => kind === "object" || kind === "pi";
	const value = unwrap(list);
	const source = unwrap((value.kind === "identifier" && bindingOf(value)?.constant) || value);
	const callee = source.field("function");
	if (callee && isMember(callee) && memberName(callee) === "map" && callOf(callee)) {
		const returned = usage.functionsOf(argumentsOf(source)[0]).flatMap((fn) => returnsOf(fn));
		return returned.length > 0 && returned.every((node) => unwrap(node).kind === "object");
	}
	if (source.kind !== "array") return false;
	const lists = usage.flow.valuesOf(source).filter(({ node }) => node === source);
	const elements = lists.flatMap((found) => usage.flow.valuesIn(usage.flow.field(found, ELEMENT), Fuel.Data));
	return elements.length > 0 && elements.every(isObject);
}
