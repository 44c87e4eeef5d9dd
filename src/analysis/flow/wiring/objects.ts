// How values are kept in the extension's own objects and lists.
import { ELEMENT } from "../../../model/surface.ts";
import { groupBy, remember } from "../../../util/lists.ts";
import type { Node, NodeOf } from "../../syntax/file.ts";
import { entryValue, isClass, isFunction, keyOf } from "../../syntax/nodes.ts";
import { type Flow, isIndex } from "../flow.ts";
import type { Slot, Value } from "../graph.ts";
import { resultSlot } from "./functions.ts";

/** `{ ...other }` counts as both objects: reading a key then finds it in either. The same goes for lists. */
export function wireContainer(flow: Flow, node: Node, kind: "object" | "list", children: (Node | null)[]): void {
	const self = flow.slot(node);
	flow.onWanted(self, () => flow.make(kind, node));
	for (const [index, child] of children.entries()) {
		if (child?.type === "SpreadElement") flow.edgeUnlessMissing(flow.slot(child), self);
		else if (kind === "list" && child?.parent) {
			flow.onReached(flow.slot(child), () => {
				for (const key of [String(index), ELEMENT]) flow.field(flow.make(kind, node), key);
			});
		}
	}
}

/** Makes the field of an entry once its value is one that is followed. */
export function wireEntry(flow: Flow, entry: Node, owner: () => Value): void {
	flow.onReached(flow.slot(entryValue(entry)), () => {
		flow.field(owner(), keyOf(entry) ?? ELEMENT);
	});
}

/** The entries of an object literal or an enum, or the members of one side of a class. */
export function entriesOf({ kind, node }: Value): Node[] {
	if (isClass(node)) return node.body.body.filter((member) => "key" in member && member.static === (kind === "class"));
	if (node?.type === "TSEnumBody") return node.members;
	return kind === "object" && node?.type === "ObjectExpression"
		? node.properties.filter(({ type }) => type === "Property")
		: [];
}

const entriesByKey = new WeakMap<Value, Map<string | undefined, Node[]>>();

export function entryOf(owner: Value, key: string): Node | undefined {
	const entries = remember(entriesByKey, owner, () => groupBy(entriesOf(owner), keyOf)).get(key);
	return entries?.findLast((entry) => !("kind" in entry) || entry.kind !== "set");
}

/** Returns whether the owner defines the field itself. */
export function wireField(flow: Flow, owner: Value, name: string, slot: Slot): boolean {
	const entry = entryOf(owner, name);
	// What is assigned to the field later is found by following its owner.
	flow.onWanted(slot, () => {
		const isFilledLater = owner.kind === "list" || name === ELEMENT || entriesOf(owner).length === 0;
		if (isFilledLater || flow.isAssigned(name)) flow.activate(owner);
	});
	const value = entry && entryValue(entry);
	const isGetter = isFunction(value) && entry && "kind" in entry && entry.kind === "get";
	if (value) flow.edge(isGetter ? resultSlot(flow, value) : flow.slot(value), slot);
	else if (owner.kind === "list") wireElements(flow, owner, name, slot);
	else if (owner.kind === "object" && name === ELEMENT)
		for (const any of entriesOf(owner)) flow.edge(flow.slot(entryValue(any)), slot);
	return !!value;
}

function wireElements(flow: Flow, list: Value, name: string, slot: Slot): void {
	const { type } = list.node as Node;
	const elements = type === "ArrayExpression" ? (list.node as NodeOf<"ArrayExpression">).elements : [];
	const isWrittenOut = (element: Node | null): boolean => element?.type !== "SpreadElement";
	if (name === ELEMENT) {
		for (const element of elements) if (element?.parent && isWrittenOut(element)) flow.edge(flow.slot(element), slot);
	} else if (isIndex(name)) {
		const isCollection = type === "NewExpression" || type === "CallExpression";
		const hasPositions =
			type === "ArrayExpression" ? elements.length > 0 && elements.every(isWrittenOut) : !isCollection;
		flow.edge(hasPositions ? flow.slot(elements[Number(name)]) : flow.field(list, ELEMENT), slot);
	}
}
