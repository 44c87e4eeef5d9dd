// The pieces that rules are built from.

import { nameOf } from "../../analysis/conditions/callers.ts";
import { hasFields } from "../../analysis/flow/flow.ts";
import type { TypePattern } from "../../analysis/flow/meetings.ts";
import { textOfString } from "../../analysis/flow/wiring/pi.ts";
import { definesField, isOpen, sourcesOfField } from "../../analysis/summary/shapes.ts";
import { fileOf, type Node } from "../../analysis/syntax/file.ts";
import { callTaking, type Fn, isEquality, wrapped } from "../../analysis/syntax/nodes.ts";
import { assignedTo, bindingOf, globalName } from "../../analysis/syntax/scopes.ts";
import type { Match, Matcher, Usage } from "../../analysis/usage.ts";

export function at(nodes: (Node | null | undefined)[]): Match[] {
	return nodes.flatMap((node) => (node ? [{ node }] : []));
}

export function anyOf(...matchers: Matcher[]): Matcher {
	return (usage) => matchers.flatMap((matcher) => matcher(usage));
}

export function where(matcher: Matcher, test: (match: Match, usage: Usage) => unknown): Matcher {
	return (usage) => matcher(usage).filter((match) => test(match, usage));
}

export function named(symbol: string, matcher: Matcher): Matcher {
	return (usage) => matcher(usage).map((match) => ({ ...match, symbol }));
}

export function calls(type: TypePattern): Matcher {
	return ({ meetings }) => at(meetings.callsOf(type).map(({ node }) => node));
}

export function argument(type: TypePattern, index: number): Matcher {
	return ({ meetings }) => at(meetings.callsOf(type).map(({ args }) => args[index]));
}

export function reads(owner: TypePattern, name: string): Matcher {
	return ({ meetings }) => meetings.accessesOf(owner, name).flatMap(({ node, isWrite }) => (isWrite ? [] : { node }));
}

export function writes(owner: TypePattern, name: string): Matcher {
	return ({ meetings }) => meetings.accessesOf(owner, name).flatMap(({ node, isWrite }) => (isWrite ? { node } : []));
}

/** The values of a key in the objects that pi receives as `type`. */
export function option(type: TypePattern, key: string): Matcher {
	return ({ flow, meetings }) => {
		const objects = meetings.handedAs(type).filter(({ value }) => hasFields(value));
		return at(objects.flatMap(({ value }) => sourcesOfField(flow, value, key)).map((node) => assignedTo(node) ?? node));
	};
}

/** The extension's functions that pi calls as `type`. */
export function callbacks(type: TypePattern): Matcher {
	return ({ meetings }) =>
		at(meetings.handedAs(type).map(({ value }) => (value.kind === "function" ? value.node : undefined)));
}

/** Objects for pi that certainly lack a key: nothing is spread into them or assigned later. */
export function lacking(type: TypePattern, key: string): Matcher {
	return ({ flow, meetings }) => {
		const lacks = meetings.handedAs(type).filter((handover) => {
			const { value } = handover;
			return value.kind === "object" && !definesField(flow, value, key) && !isOpen(handover);
		});
		return at(lacks.map(({ value }) => value.node));
	};
}

/** Every expression that can hold the value of a match. */
export function onward(matcher: Matcher): Matcher {
	return (usage) => at(matcher(usage).flatMap(({ node }) => usage.flow.placesReachedFrom(node)));
}

/** What a match is compared with, by `===` or in a `switch`. */
export function comparedWith(matcher: Matcher): Matcher {
	return (usage) =>
		matcher(usage).flatMap(({ node }) => {
			const self = wrapped(node);
			const { parent } = self;
			if (isEquality(parent)) return at([parent.left === self ? parent.right : parent.left]);
			return parent?.type === "SwitchStatement" ? at(parent.cases.map(({ test }) => test)) : [];
		});
}

/** The string literals that a match can be, where `renewed` gives their new form. Code that also has the new form is written for both. */
export function outdatedString(matcher: Matcher, renewed: (text: string) => string | undefined): Matcher {
	return (usage) => {
		const literals = matcher(usage).flatMap(({ node }) => usage.flow.stringsOf(node));
		return literals.flatMap((node) => {
			const replacement = renewed(textOfString(node));
			const hasBoth = (): boolean =>
				literals.some((other) => textOfString(other) === replacement && fileOf(other) === fileOf(node));
			return replacement && !hasBoth() ? [{ node, replacement }] : [];
		});
	};
}

/** The matches whose value is used in a way that throws where it is `undefined`, or `null`. */
export function throwsIfAbsent(matcher: Matcher, value?: null): Matcher {
	return (usage) =>
		matcher(usage).flatMap((match) => {
			const routes = usage
				.ifAbsent(match.node, value)
				.flatMap(({ effect, route }) => (effect === "throws" ? [route] : []));
			return routes.length > 0 ? [{ ...match, routes }] : [];
		});
}

/** The uses of a function's name in its own file, or the function itself where it has none. This costs no search. */
export function mentionsOf(fn: Fn): Node[] {
	return bindingOf(nameOf(fn))?.references ?? [fn];
}

/** Each variable and member of this name, in every file. */
export function namesakesOf({ flow }: Usage, name: string): Node[] {
	return flow.program.files.flatMap(({ variables, members }): Node[] => [
		...(variables.get(name) ?? []),
		...(members.get(name) ?? []),
	]);
}

/** Whether it is the function in `new Promise(…)`. */
export function isExecutor(fn: Fn | undefined): boolean {
	return !!fn && globalName(callTaking(fn)?.callee) === "Promise";
}
