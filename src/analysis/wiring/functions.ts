// How values enter and leave the extension's own functions.
import { remember } from "../../model/lists.ts";
import { ELEMENT } from "../../model/surface.ts";
import type { Flow } from "../flow.ts";
import { Slot } from "../graph.ts";
import { bindingOf } from "../scopes.ts";
import { alternativesOf, parametersOf, returnsOf, type Syntax } from "../syntax.ts";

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

export function follow(flow: Flow, fn: Syntax): void {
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

/**
 * A returned parameter goes back to the call that passed it, and to no other.
 * Otherwise one shared helper such as `asRecord(value)` would spread pi's values over all its callers.
 */
export function wireReturn(flow: Flow, fn: Syntax, returned: Syntax): void {
	if (!flow.isFirst(returned, "return")) return;
	const alternatives = alternativesOf(returned);
	const positions = alternatives.map((alternative) => positionAsParameter(fn, alternative));
	if (positions.every((position) => position < 0)) flow.edge(flow.slot(returned), resultSlot(flow, fn));
	else
		for (const alternative of alternatives.filter((_, index) => positions[index] === -1))
			flow.edge(flow.slot(alternative), resultSlot(flow, fn));
}

function positionAsParameter(fn: Syntax, node: Syntax): number {
	const binding = node.kind === "identifier" ? bindingOf(node) : undefined;
	if (binding?.scope !== fn) return -1;
	return parametersOf(fn).findIndex(
		(parameter) => (parameter.field("pattern") ?? parameter) === binding.declarations[0],
	);
}

const returnedParameters = new WeakMap<Syntax, number[]>();

export function callFunction(flow: Flow, fn: Syntax, args: Arguments, call?: Syntax): void {
	for (const [index, parameter] of parametersOf(fn).entries()) {
		if ((parameter.field("pattern") ?? parameter).kind === "rest_pattern")
			collectRest(flow, parameter, (offset) => args(index + offset));
		else flow.edge(args(index) ?? new Slot(), flow.slot(parameter));
	}
	if (!call) return;
	remember(flow.callers, fn, () => new Set()).add(call);
	if (call.kind === "new_expression" && fn.kind === "method_definition") return;
	flow.edge(resultSlot(flow, fn), flow.slot(call));
	const positions =
		returnedParameters.get(fn) ??
		returnsOf(fn)
			.flatMap(alternativesOf)
			.map((node) => positionAsParameter(fn, node));
	returnedParameters.set(fn, positions);
	for (const position of new Set(positions))
		if (position >= 0) flow.edgeUnlessMissing(args(position) ?? new Slot(), flow.slot(call));
}

function collectRest(flow: Flow, parameter: Syntax, args: Arguments): void {
	const list = flow.make("list", parameter);
	for (let index = 0; index < MOST_ARGUMENTS; index++) {
		const argument = args(index);
		if (argument) for (const key of [String(index), ELEMENT]) flow.edge(argument, flow.field(list, key));
	}
}

/** The arguments as they are written at a call. Those after a spread come out of the spread list. */
export function argumentSlots(flow: Flow, nodes: Syntax[]): Arguments {
	const spreadAt = nodes.findIndex((node) => node.kind === "spread_element");
	return (index) => {
		if (spreadAt < 0 || index < spreadAt) return nodes[index] && flow.slot(nodes[index]);
		const slot = new Slot();
		flow.read(flow.slot(nodes[spreadAt]), String(index - spreadAt), slot);
		return slot;
	};
}
