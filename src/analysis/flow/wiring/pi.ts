// How values cross between the extension and pi: what pi's functions return, and what pi passes to callbacks.
import { ELEMENT, EVENTS, parameter, RESULT } from "../../../model/surface.ts";
import { remember } from "../../../util/lists.ts";
import type { Node } from "../../syntax/file.ts";
import { keyOf, stringValue } from "../../syntax/nodes.ts";
import { type Flow, hasFields, type PiCall } from "../flow.ts";
import { Fuel, Slot, type Value } from "../graph.ts";
import type { PiValue } from "../pi-values.ts";
import { callBack, callValue, type Invocation, MOST_ARGUMENTS } from "./functions.ts";
import { entriesOf } from "./objects.ts";

export const SUBSCRIBE = "ExtensionAPI.on";

/** Deep enough for `registerProvider(name, { models: [{ compat: { … } }] })`. */
const DEEPEST_OPTION = 3;

export function callPi(flow: Flow, call: PiCall, { args, result }: Invocation): void {
	const { callee, node } = call;
	const argument = (index: number): Slot => args(index) ?? new Slot();
	// It only gives its argument a type.
	if (callee.types.includes("defineTool")) {
		flow.edge(argument(0), result);
		return;
	}
	flow.add(result, flow.pi.step(callee, RESULT) ?? flow.foreign);
	if (callee.types.length > 0 && !flow.pi.has(callee, RESULT)) return;
	flow.piCalls.push(call);
	if (callee.types.includes(SUBSCRIBE)) subscribe(flow, argument(0), argument(1), node);
	for (let index = 0; index < MOST_ARGUMENTS && args(index); index++) {
		if (flow.pi.has(callee, parameter(index)))
			handOver(flow, argument(index), flow.pi.step(callee, parameter(index)), node);
	}
}

/** The text of a string value, which is a literal or an object's key. */
export function textOfString(node: Node): string {
	return node.type === "Identifier" ? node.name : (stringValue(node) ?? "");
}

function subscribe(flow: Flow, name: Slot, handler: Slot, at: Node): void {
	const events = flow.pi.ofType(EVENTS);
	flow.want(name, Fuel.Name);
	flow.watch(name, ({ kind, node }) => {
		const event = kind === "string" && node ? textOfString(node) : undefined;
		if (event !== undefined && flow.pi.has(events, event)) handOver(flow, handler, flow.pi.step(events, event), at);
		else if (event !== undefined || kind === "foreign") callUnknownHandler(flow, handler, event);
	});
}

/** The handler of an event that is computed, or that no known pi has, still gets a context. */
export function callUnknownHandler(flow: Flow, handler: Slot, event?: string): void {
	const [payload, context] = [new Slot(), new Slot()];
	const type = event === undefined ? undefined : flow.pi.step(flow.pi.ofType(EVENTS), event);
	flow.add(payload, (type && flow.pi.step(type, parameter(0))) ?? flow.foreign);
	flow.add(context, flow.pi.ofType("ExtensionContext"));
	callBack(flow, handler, [payload, context], new Slot());
}

/** pi receives what `slot` holds, and calls the functions in it with values of its own. */
export function handOver(flow: Flow, slot: Slot, as: PiValue | undefined, at: Node, depth = 0): void {
	if (!as || depth > DEEPEST_OPTION || !flow.isFirst(slot, as)) return;
	// Only a callback leads pi's values further. For plain options it is enough to look nearby.
	flow.want(slot, as.fuel > Fuel.Data ? Fuel.Full : Fuel.Data - depth);
	flow.watch(slot, (value) => {
		const isCallback = (value.kind === "function" || value.kind === "native") && flow.pi.has(as, RESULT);
		if (!isCallback && !hasFields(value)) return;
		remember(flow.handovers, value.node as Node, () => []).push({ value, as, slot, at });
		if (isCallback) callAsPi(flow, value, as, at, depth);
		else {
			for (const key of keysHandedOver(flow, value, as))
				handOver(flow, flow.field(value, key), flow.pi.step(as, key), at, depth + 1);
		}
	});
}

function keysHandedOver(flow: Flow, value: Value, as: PiValue): string[] {
	if (value.kind === "list") return flow.pi.isList(as) ? [ELEMENT] : [];
	const written = new Set(entriesOf(value).map(keyOf));
	const mayHave = (key: string): boolean => written.has(key) || value.kind === "instance" || flow.isAssigned(key);
	return flow.pi.known.namesOn(as.types).filter((key) => mayHave(key) && flow.pi.step(as, key));
}

function callAsPi(flow: Flow, callback: Value, as: PiValue, at: Node, depth: number): void {
	if (!flow.isFirst(callback, as)) return;
	const result = new Slot();
	const args = (index: number): Slot => {
		const argument = new Slot();
		flow.add(argument, flow.pi.step(as, parameter(index)) ?? flow.foreign);
		return argument;
	};
	callValue(flow, callback, { args, result });
	const expected = flow.pi.step(as, RESULT);
	if (expected && expected.fuel > Fuel.Data) handOver(flow, result, expected, at, depth + 1);
}
