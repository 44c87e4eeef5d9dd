// A change in pi's behaviour as data, and the matchers that its rules are built from.
import type { Value } from "../../../analysis/graph.ts";
import { alternativesOf, keyOf, operatorOf, type Syntax, wrapped } from "../../../analysis/syntax.ts";
import type { Usage } from "../../../analysis/usage.ts";
import { entryOf } from "../../../analysis/wiring/objects.ts";
import type { Edit, Severity } from "../../../model/finding.ts";
import { replaceString } from "../input.ts";

/** The newest release whose changelog has been turned into rules. Later breaking entries are passed on as warnings. */
export const REVIEWED_UP_TO = "1.12.0";

export interface Hit {
	node: Syntax;
	/** These override the rule's own. */
	symbol?: string;
	severity?: Severity;
	/** The string that replaces the literal at `node`. */
	becomes?: string;
	edits?: Edit[];
}

export type Matcher = (usage: Usage) => Iterable<Hit>;

export interface Rule {
	/** The release that changed the behaviour. The rule holds from there on. */
	version: string;
	/** The rule holds before that release instead: the code is written for the new behaviour. */
	onOlderPi?: true;
	/** The first release on which the repaired code works, if not `version`. */
	worksFrom?: string;
	symbol: string;
	severity: Severity;
	message: string;
	advice: string;
	snippet?: [before: string, after: string];
	match: Matcher;
}

export function anyOf(...matchers: Matcher[]): Matcher {
	return (usage) => matchers.flatMap((matcher) => [...matcher(usage)]);
}

export function where(matcher: Matcher, test: (hit: Hit, usage: Usage) => unknown): Matcher {
	return (usage) => [...matcher(usage)].filter((hit) => test(hit, usage));
}

export function calls(type: string | RegExp): Matcher {
	return (usage) => usage.callsOf(type).map(({ node }) => ({ node }));
}

export function argument(type: string | RegExp, index: number): Matcher {
	return (usage) => usage.callsOf(type).flatMap(({ args }) => (args[index] ? [{ node: args[index] }] : []));
}

export function reads(owner: string | RegExp, name: string): Matcher {
	return (usage) =>
		usage
			.usesOf(owner, name)
			.filter((use) => !use.isWrite)
			.map(({ node }) => ({ node }));
}

export function writes(owner: string | RegExp, name: string): Matcher {
	return (usage) =>
		usage
			.usesOf(owner, name)
			.filter((use) => use.isWrite)
			.map(({ node }) => ({ node }));
}

/** The value of a key in the objects that pi receives as `type`. */
export function option(type: string | RegExp, key: string): Matcher {
	return (usage) =>
		usage
			.handedAs(type)
			.flatMap(({ value }) => (usage.valueAt(value, key) ? [{ node: usage.valueAt(value, key) as Syntax }] : []));
}

/** The extension's functions that pi calls as `type`. */
export function callbacks(type: string | RegExp): Matcher {
	return (usage) =>
		usage.handedAs(type).flatMap(({ value }) => (value.kind === "function" ? [{ node: value.node as Syntax }] : []));
}

/** Objects for pi that certainly lack a key: nothing is spread into them or assigned later. */
export function lacking(type: string | RegExp, key: string): Matcher {
	const isWhole = (usage: Usage, value: Value): boolean => {
		const { children } = value.node as Syntax;
		const field = usage.flow.field(value, key);
		usage.flow.valuesIn(field);
		const isSpreadOn = value.holders.some(
			({ node }) =>
				node?.kind === "spread_element" || node?.parent?.parent?.field("function")?.text === "Object.assign",
		);
		return (
			!field.sources?.length &&
			!isSpreadOn &&
			children.every((child) => child.kind !== "spread_element" && keyOf(child) !== undefined)
		);
	};
	return (usage) =>
		usage
			.handedAs(type)
			.filter(({ value }) => value.kind === "object" && !entryOf(value, key) && isWhole(usage, value))
			.map(({ value }) => ({ node: value.node as Syntax }));
}

/** Every expression that can hold the value of a match. */
export function onward(matcher: Matcher): Matcher {
	return (usage) =>
		[...matcher(usage)].flatMap(({ node }) => usage.placesReachedFrom(node).map((place) => ({ node: place })));
}

/** What a match is compared with, by `===` or in a `switch`. */
export function comparedWith(matcher: Matcher): Matcher {
	return (usage) =>
		[...matcher(usage)].flatMap(({ node }) => {
			const self = wrapped(node);
			const { parent } = self;
			if (/^[=!]==?$/.test(operatorOf(parent) ?? ""))
				return parent?.children.filter((side) => side !== self).map((other) => ({ node: other })) ?? [];
			const cases = parent?.kind === "switch_statement" ? (parent.field("body")?.children ?? []) : [];
			return cases.flatMap((branch) => (branch.field("value") ? [{ node: branch.field("value") as Syntax }] : []));
		});
}

/** The string literals that a match can be, where `renewed` gives their new form. Code that also has the new form is written for both. */
export function outdatedString(matcher: Matcher, renewed: (text: string) => string | undefined): Matcher {
	return (usage) => {
		const places = [...matcher(usage)].map(({ node }) => node);
		const literals = places.flatMap((node) => usage.stringsOf(node));
		return literals.flatMap(({ name, node }) => {
			const becomes = renewed(name);
			if (!node || !becomes || literals.some((other) => other.name === becomes && other.node?.file === node.file))
				return [];
			return [{ node, becomes, edits: isUsedOnlyAt(usage, node, places) ? [replaceString(node, becomes)] : undefined }];
		});
	};
}

/** A string that is passed around may serve other purposes too, such as naming the variable in `process.env[name]`. */
function isUsedOnlyAt(usage: Usage, literal: Syntax, places: Syntax[]): boolean {
	return (
		places.flatMap(alternativesOf).includes(literal) &&
		!usage.placesReachedFrom(literal).some((place) => place.isField("subscript_expression", "index"))
	);
}
