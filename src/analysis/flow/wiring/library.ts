// How values pass through JavaScript's own library, and through the helpers that bundlers write.
import { ELEMENT } from "../../../model/surface.ts";
import { fileOf, type Node, within } from "../../syntax/file.ts";
import {
	type CallNode,
	enclosingFunction,
	entryValue,
	type Fn,
	headOf,
	isFunction,
	keyNodeOf,
	keyOf,
	methodOf,
	stringValue,
	unwrap,
} from "../../syntax/nodes.ts";
import { bindingOf, globalName, resolved } from "../../syntax/scopes.ts";
import type { Flow } from "../flow.ts";
import { Slot, type Value } from "../graph.ts";
import { PiValue } from "../pi-values.ts";
import { callBack, callFunction, Native, resultSlot } from "./functions.ts";
import { entriesOf, entryOf } from "./objects.ts";

const words = (list: string): Set<string> => new Set(list.split(" "));

const RETURNS_ITS_ARGUMENT = words(
	"Object.freeze Object.seal Object.create Promise.resolve Promise.all Array.from Proxy",
);
const COLLECTIONS = words("Map Set WeakMap WeakSet WeakRef");
const STORES = words("push unshift add set");
const RETURNS_AN_ELEMENT = words("get at pop shift find findLast deref");
const RETURNS_THE_LIST = words("filter slice values reverse toReversed sort toSorted concat");
export const VISITS_ELEMENTS = words(
	"forEach map flatMap filter find findLast findIndex findLastIndex some every reduce",
);

/** Returns whether the callee is certainly none of the extension's or pi's. */
export function wireLibraryCall(flow: Flow, call: CallNode): boolean {
	const name = globalName(call.callee) ?? "";
	const [self, first] = [flow.slot(call), call.arguments[0]];
	if (COLLECTIONS.has(name)) wireCollection(flow, call, name);
	else if (RETURNS_ITS_ARGUMENT.has(name)) flow.edgeUnlessMissing(flow.slot(first), self);
	else if (name === "Promise") wirePromise(flow, call);
	else if (name === "Object.assign") wireAssign(flow, call);
	else if (name === "Object.defineProperty") wireDefinition(flow, call);
	else if (["Object.keys", "Object.values", "Object.entries"].includes(name)) wireEnumeration(flow, call, name);
	else {
		const method = methodOf(call);
		if (method) wireMethod(flow, call, method);
		else if (call.arguments.length === 2) wireGetters(flow, call);
		else if (first && isModuleInterop(call.callee)) flow.edge(flow.slot(first), self);
		return false;
	}
	return true;
}

function wireCollection(flow: Flow, call: CallNode, name: string): void {
	const [self, initial] = [flow.slot(call), flow.slot(call.arguments[0])];
	const elements = flow.field(flow.make("list", call), ELEMENT);
	if (name === "WeakRef") flow.edge(initial, elements);
	else if (name.endsWith("Set")) flow.edgeUnlessMissing(initial, self);
	else {
		const entry = new Slot();
		flow.read(initial, ELEMENT, entry);
		flow.read(entry, "1", elements);
	}
}

function wirePromise(flow: Flow, call: CallNode): void {
	const resolve = new Slot();
	const native = new Native(call, ({ args }) => flow.edgeUnlessMissing(args(0) ?? new Slot(), flow.slot(call)));
	flow.add(resolve, native);
	flow.onWanted(flow.slot(call), () => flow.activate(native));
	callBack(flow, flow.slot(call.arguments[0]), [resolve], new Slot(), call);
}

/** After `Object.assign(target, source)`, whatever holds the target holds the source too. */
function wireAssign(flow: Flow, call: CallNode): void {
	const [target = new Slot(), ...sources] = call.arguments.map((node) => flow.slot(node));
	for (const argument of [target, ...sources]) flow.edgeUnlessMissing(argument, flow.slot(call));
	for (const source of sources) {
		flow.onReached(source, () => flow.want(target));
		flow.watch(target, (value) => {
			if (value.kind === "object") flow.edge(source, flow.slot(value.node));
			if (value.kind !== "pi" && value.kind !== "instance") return;
			flow.want(source);
			flow.watch(source, (added) => {
				for (const entry of entriesOf(added))
					flow.write(target, keyOf(entry) ?? ELEMENT, flow.slot(entryValue(entry)), entry);
			});
		});
	}
}

function wireDefinition(flow: Flow, call: CallNode): void {
	const [target, key, descriptor] = call.arguments;
	flow.edgeUnlessMissing(flow.slot(target), flow.slot(call));
	const name = key && stringValue(resolved(key));
	if (name === undefined || descriptor?.type !== "ObjectExpression") return;
	const [given, getter] = ["value", "get"]
		.map((part) => entryOf(flow.make("object", descriptor), part))
		.map((entry) => entry && entryValue(entry));
	flow.write(flow.slot(target), name, isFunction(getter) ? resultSlot(flow, getter) : flow.slot(given), key);
}

function wireEnumeration(flow: Flow, call: CallNode, name: string): void {
	const object = flow.slot(call.arguments[0]);
	const elements = flow.field(flow.make("list", call), ELEMENT);
	const pair = flow.make("list", call.callee, name === "Object.entries" ? elements : new Slot());
	const [keys, values] = [flow.field(pair, "0"), flow.field(pair, "1")];
	if (name !== "Object.entries") flow.edge(name === "Object.keys" ? keys : values, elements);
	flow.read(object, ELEMENT, values);
	flow.onWanted(keys, () => flow.want(object));
	flow.watch(object, (value) => {
		for (const entry of value.kind === "object" ? entriesOf(value) : [])
			if (keyOf(entry) !== undefined) flow.make("string", keyNodeOf(entry) as Node, keys);
	});
}

function wireMethod(flow: Flow, call: CallNode, name: string): void {
	const [self, receiver] = [flow.slot(call), flow.slot(headOf(unwrap(call.callee)))];
	const argument = (index: number): Slot => flow.slot(call.arguments.at(index));
	if (name === "catch" || name === "finally") flow.edge(receiver, self);
	if (name === "then") callBack(flow, argument(0), [receiver], self, call);
	if (name === "then" || name === "catch") callBack(flow, argument(name === "then" ? 1 : 0), [], self, call);
	// AsyncLocalStorage, and the many helpers like it, return what their callback does.
	if (name === "run" && call.arguments.length > 1)
		flow.watch(receiver, (value) => value === flow.foreign && callBack(flow, argument(1), [], self, call));
	if (name === "run" && call.arguments.length > 1) flow.onReached(argument(1), () => flow.want(receiver));
	if (![STORES, RETURNS_AN_ELEMENT, RETURNS_THE_LIST, VISITS_ELEMENTS].some((names) => names.has(name))) return;
	const lists = new Slot();
	flow.onWanted(lists, () => flow.want(receiver));
	flow.watch(receiver, (value) => isList(flow, value) && flow.add(lists, value));
	if (STORES.has(name)) flow.write(lists, ELEMENT, argument(-1));
	if (RETURNS_AN_ELEMENT.has(name)) flow.read(lists, ELEMENT, self);
	if (RETURNS_THE_LIST.has(name)) flow.edge(lists, self);
	if (!VISITS_ELEMENTS.has(name)) return;
	const [element, result] = [new Slot(), new Slot()];
	flow.read(lists, ELEMENT, element);
	if (name === "reduce") flow.edge(argument(1), self);
	if (name === "reduce") callBack(flow, argument(0), [self, element], self, call);
	else callBack(flow, argument(0), [element], result, call);
	if (name !== "map") return;
	const mapped = (): void => flow.edge(result, flow.field(flow.make("list", call), ELEMENT));
	flow.onWanted(self, mapped);
	flow.onReached(result, mapped);
}

function isList(flow: Flow, value: Value): boolean {
	return value.kind === "list" || value === flow.foreign || (value instanceof PiValue && flow.pi.isList(value));
}

/** A helper that adapts one module system to the other. Whatever a minifier calls it, it sets or tests `__esModule`. */
function isModuleInterop(callee: Node): boolean {
	const definition = bindingOf(callee)?.constant;
	if (!definition || enclosingFunction(definition)) return false;
	const { members, strings } = fileOf(definition);
	return (
		within(members.get("__esModule"), definition).length > 0 ||
		within(strings, definition).some((literal) => stringValue(literal) === "__esModule")
	);
}

/** A bundler turns a module into `helper(exports, { name: () => value })`, which defines a getter for each name. */
function wireGetters(flow: Flow, call: CallNode): void {
	const [target, getters] = call.arguments;
	const isGetter = (value: Node | undefined): boolean =>
		value?.type === "ArrowFunctionExpression" && value.params.length === 0 && value.body.type === "Identifier";
	if (getters?.type !== "ObjectExpression" || !getters.properties.map(entryValue).every(isGetter)) return;
	for (const entry of getters.properties) {
		const result = new Slot();
		callFunction(flow, entryValue(entry) as Fn, { args: () => undefined, result, at: call });
		flow.write(flow.slot(target), keyOf(entry) ?? "", result);
	}
}
