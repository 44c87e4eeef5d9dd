// Code that is written for another signature than pi's: of a callback, of an asynchronous method, or of the factory.
import type { PiValue } from "../../analysis/flow/pi-values.ts";
import { MOST_ARGUMENTS } from "../../analysis/flow/wiring/functions.ts";
import { mayBeReplaced } from "../../analysis/summary/shapes.ts";
import { descendants, type Node } from "../../analysis/syntax/file.ts";
import {
	callOf,
	type Fn,
	isAwaited,
	isEquality,
	isFunction,
	isNullish,
	keyOf,
	memberOn,
	parametersOf,
	returnsOf,
	wrapped,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, resolved } from "../../analysis/syntax/scopes.ts";
import type { Match, Rule, Usage, Worded } from "../../analysis/usage.ts";
import { parameter, RESULT } from "../../model/surface.ts";
import { count, lastName } from "../../util/text.ts";
import { at, calls, throwsIfAbsent, where } from "./matchers.ts";

/** The callbacks that draw. The surface lists no parameter of an unknown type, and these end with one that it lists. */
const DRAWS =
	/\.render(Call|Result)?$|^ExtensionUIContext\.(custom|set\w+)\(\d\)$|^ExtensionAPI\.register\w+Renderer\(1\)$/;
const EVENT_HANDLER = /^event:\w+$/;
const ASYNCHRONOUS =
	/^(ExtensionUIContext\.(confirm|select|input|editor)|ExtensionAPI\.exec|ModelRegistry\.getApiKey\w+)$/;

export const SIGNATURE_RULES: Rule[] = [
	{
		code: "wrong-argument",
		symbol: "render",
		severity: "error",
		throws: true,
		advice: "Take only the arguments that pi passes, in its order.",
		match: (usage) => [...neverPassed(usage, DRAWS), ...neverPassed(usage, EVENT_HANDLER), ...swapped(usage)],
	},
	{
		code: "wrong-result",
		symbol: "await",
		severity: "error",
		message: "This gives a promise, and the code takes it for the answer without waiting for it.",
		advice: "Put await before the call.",
		match: where(calls(ASYNCHRONOUS), ({ node }) => isTakenForItsAnswer(node)),
	},
	{
		code: "wrong-result",
		symbol: "factory",
		severity: "warning",
		message: "pi ignores what the factory returns, and this one registers nothing.",
		advice: "Register each part through the factory's parameter, as with pi.registerTool and pi.on.",
		match: describesItself,
	},
];

/** A callback of pi's, with what pi passes at each position. */
interface Callback {
	fn: Fn;
	symbol: string;
	passed: (PiValue | undefined)[];
}

function callbacksAs({ flow, meetings, callers }: Usage, type: RegExp): Callback[] {
	return meetings.handedAs(type).flatMap((handover) => {
		const { value, as } = handover;
		// A function that serves in several roles may tell them apart.
		if (!isFunction(value.node) || flow.handovers.get(value.node)?.length !== 1 || mayBeReplaced(flow, value.node))
			return [];
		const positions = Array.from({ length: MOST_ARGUMENTS }, (_, index) => parameter(index));
		const arity = positions.findLastIndex((position) => flow.pi.has(as, position)) + 1;
		const passed = positions
			.slice(0, arity)
			.map((position) => (flow.pi.has(as, position) ? flow.pi.step(as, position) : undefined));
		const symbol = callers.eventOf(handover) ?? lastName(as.types[0] ?? "").replace(/\(.*/, "");
		return arity > 0 ? [{ fn: value.node, symbol, passed }] : [];
	});
}

function neverPassed(usage: Usage, type: RegExp): Worded[] {
	return callbacksAs(usage, type).flatMap(({ fn, symbol, passed }) => {
		const surplus = parametersOf(fn).slice(passed.length);
		const message = `pi passes ${count(passed.length, "argument")} to this ${symbol} callback, so this one is undefined. Using it throws.`;
		return throwing(
			usage,
			surplus.filter(({ type }) => type === "Identifier" || type === "ObjectPattern"),
			{ symbol, message },
		);
	});
}

/** A parameter that is called, or whose method is, where only another of pi's arguments allows that. */
function swapped(usage: Usage): Worded[] {
	return callbacksAs(usage, DRAWS).flatMap((callback) =>
		parametersOf(callback.fn).flatMap((name, index) => misusesOf(usage, callback, name, index).slice(0, 1)),
	);
}

function misusesOf(usage: Usage, { symbol, passed }: Callback, name: Node, index: number): Worded[] {
	const { pi } = usage.flow;
	const [given, binding] = [passed[index], bindingOf(name)];
	if (!given || !binding || binding.writes.length > 0) return [];
	return binding.references.flatMap((reference): Worded[] => {
		const method = memberOn(reference);
		const member = method ? (keyOf(method) ?? "") : RESULT;
		if (!callOf(method ?? reference) || pi.has(given, member)) return [];
		const meant = passed.findIndex((other) => other && pi.has(other, member));
		if (meant < 0) return [];
		const message = `This is argument ${index + 1} of ${symbol}, and the code uses it as argument ${meant + 1}. That throws.`;
		if (method) return throwing(usage, [method], { symbol, message });
		// Code that does more than call it may be testing what it was given.
		return binding.references.every(callOf) ? [{ node: reference, symbol, message }] : [];
	});
}

function throwing(usage: Usage, nodes: Node[], words: { symbol: string; message: string }): Worded[] {
	return throwsIfAbsent(() => at(nodes))(usage).map((match) => ({ ...match, ...words }));
}

/** A promise is always truthy, equals no answer, and has none of its fields. */
function isTakenForItsAnswer(call: Node): boolean {
	if (isAwaited(call)) return false;
	const { parent } = wrapped(call);
	if (parent?.type !== "VariableDeclarator") return isUsedAsAnswer(call);
	const binding = bindingOf(parent.id);
	if (!binding) return parent.id.type === "ObjectPattern";
	return !!binding.constant && binding.references.length > 0 && binding.references.every(isUsedAsAnswer);
}

function isUsedAsAnswer(node: Node): boolean {
	const self = wrapped(node);
	const { parent } = self;
	if (!parent || isAwaited(node)) return false;
	if (memberOn(node)) return !((keyOf(parent) ?? "then") in Promise.prototype);
	if (isEquality(parent)) return ![parent.left, parent.right].some(isNullish);
	return (parent.type === "UnaryExpression" && parent.operator === "!") || ("test" in parent && parent.test === self);
}

/** Other hosts take a plug-in as an object of hooks and tools. */
function describesItself({ traced, meetings }: Usage): Match[] {
	if (meetings.calls.some(({ callee }) => callee.types.some((type) => type.startsWith("ExtensionAPI.")))) return [];
	const results = [...traced.factories].filter(isFunction).flatMap(returnsOf);
	const hasCode = (node: Node): boolean => node.type === "ObjectExpression" && descendants(node).some(isFunction);
	return at(results.filter((result) => hasCode(resolved(result))));
}
