// What a call does depends on what is called: the extension's own code, pi, or JavaScript's library.
import type { Node } from "../../syntax/file.ts";
import { type CallNode, headOf, methodOf, unwrap } from "../../syntax/nodes.ts";
import { ownerOfThis } from "../../syntax/scopes.ts";
import type { Flow } from "../flow.ts";
import { Slot, type Value } from "../graph.ts";
import { PiValue } from "../pi-values.ts";
import { construct, instanceOf } from "./classes.ts";
import { argumentSlots, callValue, type Invocation, Native } from "./functions.ts";
import { wireLibraryCall } from "./library.ts";
import { callPi } from "./pi.ts";

export function wireCall(flow: Flow, call: CallNode): void {
	if (flow.importsByNode.has(call) || wireLibraryCall(flow, call)) return;
	invoke(flow, call, call.callee, call.arguments);
	const [method, target, rest] = [methodOf(call), headOf(unwrap(call.callee)) as Node, call.arguments.slice(1)];
	if (method === "call") invoke(flow, call, target, rest);
	else if (method === "apply") invoke(flow, call, target, rest, 0);
	else if (method === "bind" && rest.length === 0) flow.edge(flow.slot(target), flow.slot(call));
	else if (method === "bind") bind(flow, call, flow.slot(target), rest);
}

/** `spreadAt` is the position of the argument that is a list of the rest. */
function invoke(flow: Flow, call: CallNode, callee: Node, nodes: Node[], spreadAt?: number): void {
	const [target, result] = [flow.slot(callee), flow.slot(call)];
	const findCallee = (): void => flow.want(target);
	flow.onWanted(result, findCallee);
	for (const argument of nodes) flow.onReached(flow.slot(argument), findCallee);
	flow.watch(target, (value) => {
		const invocation = { args: argumentSlots(flow, nodes, spreadAt), result, at: call };
		if (value instanceof PiValue)
			callPi(flow, { node: call, callee: value, args: spreadAt === 0 ? [] : nodes }, invocation);
		else if (value.kind === "class") instantiate(flow, call, value, invocation);
		else if (value.kind === "foreign") flow.add(result, value);
		else callValue(flow, value, invocation);
	});
}

function instantiate(flow: Flow, call: CallNode, { node }: Value, invocation: Invocation): void {
	construct(flow, node as Node, { ...invocation, result: new Slot() });
	const made = call.callee.type === "Super" ? ownerOfThis(call)?.owner : node;
	if (made) flow.add(invocation.result, instanceOf(flow, made));
}

function bind(flow: Flow, call: CallNode, target: Slot, bound: Node[]): void {
	const native = new Native(call, ({ args, result, at = call }) => {
		if (!flow.isFirst(result, native)) return;
		const all = (index: number): Slot | undefined =>
			bound[index] ? flow.slot(bound[index]) : args(index - bound.length);
		flow.want(target);
		flow.watch(target, (value) => {
			if (value instanceof PiValue) callPi(flow, { node: call, callee: value, args: bound }, { args: all, result, at });
			else callValue(flow, value, { args: all, result, at });
		});
	});
	flow.add(flow.slot(call), native);
	for (const slot of [target, ...bound.map((node) => flow.slot(node))])
		flow.onReached(slot, () => flow.activateHolder(native));
}
