// How values enter and leave the extension's own functions.

import { ELEMENT } from "../../model/surface.ts";
import { remember } from "../../util/lists.ts";
import type { Flow } from "../flow.ts";
import { Slot } from "../graph.ts";
import { bindingOf } from "../scopes.ts";
import {
	alternativesOf,
	argumentsOf,
	calleeOf,
	parametersOf,
	returnsOf,
	type Syntax,
	unwrap,
	wrapped,
} from "../syntax.ts";

/** The slot of the argument at a position. */
export type Arguments = (index: number) => Slot | undefined;

/** pi passes five arguments at most. */
export const MOST_ARGUMENTS = 6;

export function wireFunction(flow: Flow, fn: Syntax): void {
	const self = flow.slot(fn);
	flow.onWanted(self, () => flow.make("function", fn));
	if (fn.kind !== "method_definition") flow.edge(self, flow.slot(fn.field("name")));
	// A parameter is known only from the calls, and those are found by following the function.
	for (const parameter of parametersOf(fn)) flow.onWanted(flow.slot(parameter), () => follow(flow, fn));
	const body = fn.field("body");
	if (body && body.kind !== "statement_block") flow.onReached(flow.slot(body), () => wireReturn(flow, fn, body));
}

function follow(flow: Flow, fn: Syntax): void {
	flow.activate(flow.make("function", fn));
}

export function resultSlot(flow: Flow, fn: Syntax): Slot {
	return flow.slotFor("result", fn, (slot) => {
		flow.onReached(slot, () => follow(flow, fn));
		flow.onWanted(slot, () => {
			for (const returned of returnsOf(fn)) wireReturn(flow, fn, returned);
		});
	});
}

/** A result that is the parameter at `position`, or what calling that parameter returns. */
interface Relay {
	position: number;
	isCalled: boolean;
}

/**
 * What a function only relays goes back to the call that passed it, and to no other. Otherwise one shared helper,
 * such as `asRecord(value)` or `withLock(() => value)`, would spread pi's values over all its callers.
 */
export function wireReturn(flow: Flow, fn: Syntax, returned: Syntax): void {
	if (!flow.isFirst(returned, "return")) return;
	const alternatives = alternativesOf(returned);
	const others = alternatives.filter((alternative) => !relayOf(fn, alternative));
	for (const result of others.length === alternatives.length ? [returned] : others)
		flow.edge(flow.slot(result), resultSlot(flow, fn));
}

function relayOf(fn: Syntax, node: Syntax, depth = 0): Relay | undefined {
	const isCalled = node.kind === "call_expression";
	const [target] = isCalled && definesProperty(node) ? argumentsOf(node) : [];
	if (target) return relayOf(fn, target, depth);
	const name = isCalled ? unwrap(calleeOf(node) ?? node) : node;
	const binding = name.kind === "identifier" ? bindingOf(name) : undefined;
	if (!binding || !fn.contains(binding.scope)) return undefined;
	const position = parametersOf(fn).findIndex(
		(parameter) => (parameter.field("pattern") ?? parameter) === binding.declarations[0],
	);
	if (position >= 0) return { position, isCalled };
	return !isCalled && depth < 2 && binding.constant ? relayOf(fn, unwrap(binding.constant), depth + 1) : undefined;
}

/** It returns its first argument. Bundlers wrap functions in it, under an alias, to keep their names. */
function definesProperty(call: Syntax): boolean {
	const callee = calleeOf(call);
	const isAlias = callee?.kind === "identifier" && argumentsOf(call).length === 3;
	return (isAlias ? bindingOf(callee)?.constant : callee)?.text === "Object.defineProperty";
}

/** What follows a `return`, unless it is plainly a new value. */
const MAY_RELAY = /(?!\s*(?:[;{}`]|(?:true|false|null|undefined|void 0|\[\]|"[^"]*"|[\w$]+\.[\w$.]+);|new ))/y;

const relays = new WeakMap<Syntax, Relay[]>();

function relaysOf(fn: Syntax): Relay[] {
	return remember(relays, fn, () =>
		returnsOf(fn, MAY_RELAY)
			.flatMap(alternativesOf)
			.flatMap((node) => relayOf(fn, node) ?? []),
	);
}

export function callFunction(flow: Flow, fn: Syntax, args: Arguments, call?: Syntax): void {
	for (const [index, parameter] of parametersOf(fn).entries()) {
		if ((parameter.field("pattern") ?? parameter).kind === "rest_pattern")
			collectRest(flow, parameter, (offset) => args(index + offset));
		else flow.edge(args(index) ?? new Slot(), flow.slot(parameter));
	}
	if (!call) return;
	remember(flow.callers, fn, () => new Set()).add(call);
	if (call.kind === "new_expression" && fn.kind === "method_definition") return;
	// A callback's result is mixed with those of other callbacks, so its `undefined` proves nothing from here on.
	if (wrapped(fn).parent?.kind === "arguments") flow.edgeUnlessMissing(resultSlot(flow, fn), flow.slot(call));
	else flow.edge(resultSlot(flow, fn), flow.slot(call));
	for (const { position, isCalled } of relaysOf(fn)) {
		const argument = args(position) ?? new Slot();
		if (isCalled) callBack(flow, argument, new Slot(), flow.slot(call));
		else flow.edgeUnlessMissing(argument, flow.slot(call));
	}
}

/** The functions in `callback` are called with `argument`, and what they return goes to `result`. */
export function callBack(flow: Flow, callback: Slot, argument: Slot, result: Slot): void {
	flow.onReached(argument, () => flow.want(callback));
	flow.onWanted(result, () => flow.want(callback));
	flow.watch(callback, ({ kind, node }) => {
		if (kind !== "function" || !node) return;
		callFunction(flow, node, (index) => (index === 0 ? argument : undefined));
		flow.edge(resultSlot(flow, node), result);
		// `.then((module) => module)`
		if (relaysOf(node).some(({ position, isCalled }) => position === 0 && !isCalled)) flow.edge(argument, result);
	});
}

function collectRest(flow: Flow, parameter: Syntax, args: Arguments): void {
	const list = flow.make("list", parameter);
	for (let index = 0; index < MOST_ARGUMENTS; index++) {
		const argument = args(index);
		if (argument) for (const key of [String(index), ELEMENT]) flow.edge(argument, flow.field(list, key));
	}
}

/** The arguments as they are written at a call. Those after a spread come out of the spread list. */
export function argumentSlots(
	flow: Flow,
	nodes: Syntax[],
	spreadAt = nodes.findIndex((node) => node.kind === "spread_element"),
): Arguments {
	return (index) => {
		if (spreadAt < 0 || index < spreadAt) return nodes[index] && flow.slot(nodes[index]);
		const slot = new Slot();
		flow.read(flow.slot(nodes[spreadAt]), String(index - spreadAt), slot);
		return slot;
	};
}
