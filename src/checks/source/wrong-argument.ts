// An argument of a kind that pi accepts without a word and cannot use.
import type { PiCall } from "../../analysis/flow.ts";
import type { Value } from "../../analysis/graph.ts";
import { bindingOf } from "../../analysis/scopes.ts";
import { argumentsOf, callOf, isMember, memberName, returnsOf, type Syntax, unwrap } from "../../analysis/syntax.ts";
import type { Usage } from "../../analysis/usage.ts";
import type { Fault } from "../../model/finding.ts";
import { spansOf } from "../../model/history.ts";
import { displayName } from "../../model/past.ts";
import { ELEMENT, memberOf, parameter, STRING } from "../../model/surface.ts";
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
	// A parameter that took one of pi's classes and now takes another.
	const isClass = (name: string | undefined): boolean => `typeof ${name}` in target.history.types;
	const given = [...usage.flow.slot(argument).values].filter(({ kind }) => kind === "pi").map(({ name }) => name);
	const isFormer = (name: string): boolean =>
		isClass(name) && spansOf(target.history, type, parameter(index)).some((span) => span[2]?.to === name);
	if (isClass(expected) && given.length > 0 && given.every((name) => name !== expected && isFormer(name))) {
		return {
			message: `takes a ${expected} as ${position} on this pi, and is given a ${given[0]}.`,
			advice: `Pass a ${expected}, and check the other arguments.`,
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
		const returned = usage.functionsOf(argumentsOf(source)[0]).flatMap(returnsOf);
		return returned.length > 0 && returned.every((node) => unwrap(node).kind === "object");
	}
	if (source.kind !== "array") return false;
	const lists = usage.flow.valuesOf(source).filter(({ node }) => node === source);
	const elements = lists.flatMap((found) => usage.flow.valuesIn(usage.flow.field(found, ELEMENT)));
	return elements.length > 0 && elements.every(isObject);
}
