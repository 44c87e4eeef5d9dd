// How values enter and leave the extension's own functions.
import { ELEMENT } from "../../../model/surface.ts";
import { remember } from "../../../util/lists.ts";
import { fileOf, type Node, within } from "../../syntax/file.ts";
import { alternativesOf, callTaking, contains, type Fn, parametersOf, returnsOf, unwrap } from "../../syntax/nodes.ts";
import { bindingOf, globalName } from "../../syntax/scopes.ts";
import type { Flow } from "../flow.ts";
import { Slot, Value } from "../graph.ts";

/** The slot of the argument at a position. */
export type Arguments = (index: number) => Slot | undefined;

export interface Invocation {
	args: Arguments;
	result: Slot;
	/** The call that it happens at. Absent where pi calls. */
	at?: Node;
}

/** A function that JavaScript makes. `run` says what calling it does. */
export class Native extends Value {
	readonly run: (invocation: Invocation) => void;

	constructor(node: Node, run: (invocation: Invocation) => void) {
		super("native", node);
		this.run = run;
	}
}

/** pi passes five arguments at most. */
export const MOST_ARGUMENTS = 6;

export function wireFunction(flow: Flow, fn: Fn): void {
	const self = flow.slot(fn);
	flow.onWanted(self, () => flow.make("function", fn));
	if (fn.id) flow.edge(self, flow.slot(fn.id));
	// A parameter is known only from the calls, and those are found by following the function.
	const follow = (): void => flow.activate(flow.make("function", fn));
	for (const parameter of parametersOf(fn)) flow.onWanted(flow.slot(parameter), follow);
	const { body } = fn;
	if (body && body.type !== "BlockStatement") flow.onReached(flow.slot(body), () => wireReturn(flow, fn, body));
}

export function resultSlot(flow: Flow, fn: Fn): Slot {
	return flow.slotFor("result", fn, (slot) => {
		flow.onReached(slot, () => flow.activateHolder(flow.make("function", fn)));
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
export function wireReturn(flow: Flow, fn: Fn, returned: Node): void {
	if (!flow.isFirst(returned, "return")) return;
	const alternatives = alternativesOf(returned);
	const others = alternatives.filter((alternative) => !relayOf(fn, alternative));
	for (const result of others.length === alternatives.length ? [returned] : others)
		flow.edge(flow.slot(result), resultSlot(flow, fn));
}

function relayOf(fn: Fn, node: Node, depth = 0): Relay | undefined {
	const isCalled = node.type === "CallExpression";
	// Bundlers wrap functions in this to keep their names.
	const target = isCalled && node.arguments.length === 3 && globalName(node.callee) === "Object.defineProperty";
	if (target) return relayOf(fn, node.arguments[0] as Node, depth);
	const binding = bindingOf(isCalled ? unwrap(node.callee) : node);
	if (!binding || !contains(fn, binding.scope) || binding.writes.length > 0) return undefined;
	const position = parametersOf(fn).indexOf(binding.declarations[0] as Node);
	if (position >= 0) return { position, isCalled };
	return !isCalled && depth < 2 && binding.constant ? relayOf(fn, unwrap(binding.constant), depth + 1) : undefined;
}

const relays = new WeakMap<Fn, Relay[]>();

function relaysOf(fn: Fn): Relay[] {
	return remember(relays, fn, () =>
		returnsOf(fn)
			.flatMap(alternativesOf)
			.flatMap((node) => relayOf(fn, node) ?? []),
	);
}

/** Calls a function of the extension's, or one that JavaScript made from it. Other values are left alone. */
export function callValue(flow: Flow, callee: Value, invocation: Invocation): void {
	if (callee instanceof Native) callee.run(invocation);
	else if (callee.kind === "function") callFunction(flow, callee.node as Fn, invocation);
}

export function callFunction(flow: Flow, fn: Fn, { args, result, at }: Invocation): void {
	for (const [index, parameter] of parametersOf(fn).entries()) {
		const argument = parameter.type === "RestElement" ? undefined : args(index);
		if (argument) flow.edge(argument, flow.slot(parameter));
		else if (parameter.type === "RestElement")
			collect(flow, flow.make("list", parameter), (offset) => args(index + offset));
	}
	if (within(fileOf(fn).variables.get("arguments"), fn).length > 0)
		collect(flow, flow.make("list", fn, argumentList(flow, fn)), args);
	if (at) remember(flow.callers, fn, () => new Set()).add(at);
	// A callback's result is mixed with those of other callbacks, so its `undefined` proves nothing from here on.
	if (callTaking(fn)) flow.edgeUnlessMissing(resultSlot(flow, fn), result);
	else flow.edge(resultSlot(flow, fn), result);
	for (const { position, isCalled } of relaysOf(fn)) {
		const argument = args(position);
		if (!argument || !flow.isFirst(argument, result)) continue;
		if (isCalled) callBack(flow, argument, [], result);
		else flow.edgeUnlessMissing(argument, result);
	}
}

/** The functions in `callback` are called with `args`, and what they return goes to `result`. */
export function callBack(flow: Flow, callback: Slot, args: Slot[], result: Slot, at?: Node): void {
	const find = (): void => flow.want(callback);
	for (const argument of args) flow.onReached(argument, find);
	flow.onWanted(result, find);
	flow.watch(callback, (value) => callValue(flow, value, { args: (index) => args[index], result, at }));
}

/** What `arguments` is in a function. */
export function argumentList(flow: Flow, fn: Node): Slot {
	return flow.slotFor("arguments", fn, (slot) => {
		flow.onReached(slot, () => {
			for (const mention of within(fileOf(fn).variables.get("arguments"), fn)) flow.wire(mention);
		});
	});
}

function collect(flow: Flow, list: Value, args: Arguments): void {
	for (let index = 0; index < MOST_ARGUMENTS; index++) {
		const argument = args(index);
		if (argument) for (const key of [String(index), ELEMENT]) flow.edge(argument, flow.field(list, key));
	}
}

/** The arguments as they are written at a call. Those after a spread come out of the spread list. */
export function argumentSlots(
	flow: Flow,
	nodes: Node[],
	spreadAt = nodes.findIndex(({ type }) => type === "SpreadElement"),
): Arguments {
	const spread = new Map<number, Slot>();
	return (index) => {
		if (spreadAt < 0 || index < spreadAt) return nodes[index] && flow.slot(nodes[index]);
		return remember(spread, index, () => {
			const slot = new Slot();
			flow.read(flow.slot(nodes[spreadAt]), String(index - spreadAt), slot);
			return slot;
		});
	};
}
