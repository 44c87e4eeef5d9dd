// How values are kept in the extension's own objects, lists and classes.
import { ELEMENT, memberOf, RESULT } from "../../model/surface.ts";
import type { Flow } from "../flow.ts";
import type { Slot, Value } from "../graph.ts";
import type { Program } from "../imports.ts";
import { ownerOfThis } from "../scopes.ts";
import { entryValue, hasModifier, isClass, keyOf, parametersOf, type Syntax } from "../syntax.ts";
import { type Arguments, callFunction, resultSlot } from "./functions.ts";
import { wireMentions } from "./mentions.ts";

/** `{ ...other }` counts as both objects: reading a key then finds it in either. The same goes for lists. */
export function wireLiteral(flow: Flow, node: Syntax): void {
	const kind = node.kind === "array" ? "list" : "object";
	const self = flow.slot(node);
	flow.onWanted(self, () => flow.make(kind, node));
	for (const [index, child] of node.children.entries()) {
		if (child.kind === "spread_element") flow.edgeUnlessMissing(flow.slot(child), self);
		else if (kind === "list") {
			flow.onReached(flow.slot(child), () => {
				for (const key of [String(index), ELEMENT]) flow.field(flow.make(kind, node), key);
			});
		}
	}
}

/** Makes the field of an entry once its value is one that is followed. */
export function wireEntry(flow: Flow, entry: Syntax): void {
	const holder = entry.parent?.kind === "class_body" ? entry.parent.parent : entry.parent;
	if (!holder) return;
	flow.onReached(flow.slot(entryValue(entry)), () => {
		const key = keyOf(entry) ?? ELEMENT;
		if (!isClass(holder)) flow.field(flow.make("object", holder), key);
		else if (key === "constructor") flow.activate(flow.make("class", holder));
		else flow.field(hasModifier(entry, "static") ? flow.make("class", holder) : instanceOf(flow, holder), key);
	});
}

/** The entries of an object literal, or the members of one side of a class. */
export function entriesOf({ kind, node }: Value): Syntax[] {
	if (kind === "object") return node?.children.filter((child) => child.kind !== "spread_element") ?? [];
	if (kind !== "class" && kind !== "instance") return [];
	return (node?.field("body")?.children ?? []).filter((member) => hasModifier(member, "static") === (kind === "class"));
}

export function entryOf(owner: Value, key: string): Syntax | undefined {
	return entriesOf(owner).findLast(
		(entry) => keyOf(entry) === key && !(entry.kind === "method_definition" && hasModifier(entry, "set")),
	);
}

export function wireField(flow: Flow, owner: Value, name: string, slot: Slot): void {
	const node = owner.node as Syntax;
	const entry = entryOf(owner, name);
	// What is assigned to the field later is found by following its owner.
	flow.onWanted(slot, () => {
		if (
			owner.kind === "list" ||
			name === ELEMENT ||
			node.children.length === 0 ||
			assignedNames(flow.program).has(name)
		)
			flow.activate(owner);
	});
	if (entry) {
		const isGetter = entry.kind === "method_definition" && hasModifier(entry, "get");
		flow.edge(isGetter ? resultSlot(flow, entry) : flow.slot(entryValue(entry)), slot);
	} else if (owner.kind === "list") wireElements(flow, owner, name, slot);
	else if (owner.kind === "object" && name === ELEMENT)
		for (const any of entriesOf(owner)) flow.edge(flow.slot(entryValue(any)), slot);
	else if (isClass(node)) {
		const property = constructorProperties(node).find((parameter) => parameter.text === name);
		if (property && owner.kind === "instance") flow.edge(flow.slot(property), slot);
		onBaseClass(flow, node, (base) => {
			if (base.kind === "class")
				flow.edge(flow.field(owner.kind === "class" ? base : instanceOf(flow, base.node as Syntax), name), slot);
		});
	}
}

function wireElements(flow: Flow, list: Value, name: string, slot: Slot): void {
	const node = list.node as Syntax;
	const elements = node.kind === "array" ? node.children : [];
	const hasPositions =
		node.kind === "array"
			? elements.length > 0 && elements.every((element) => element.kind !== "spread_element")
			: node.kind !== "new_expression" && node.kind !== "call_expression";
	if (name === ELEMENT) {
		for (const element of elements) if (element.kind !== "spread_element") flow.edge(flow.slot(element), slot);
	} else if (/^\d+$/.test(name))
		flow.edge(hasPositions ? flow.slot(elements[Number(name)]) : flow.field(list, ELEMENT), slot);
}

const assigned = new WeakMap<Program, Set<string>>();

/** Every property name that the program assigns to anywhere. */
export function assignedNames(program: Program): Set<string> {
	const pattern = /(?<=\.)#?[\w$]+(?=\s*(?:\?\?|\|\|)?=[^=>])/g;
	const names = assigned.get(program) ?? new Set(program.files.flatMap((file) => file.text.match(pattern) ?? []));
	assigned.set(program, names);
	return names;
}

export function wireClass(flow: Flow, node: Syntax): void {
	flow.onWanted(flow.slot(node), () => flow.make("class", node));
	flow.edge(flow.slot(node), flow.slot(node.field("name")));
	flow.onReached(
		flow.slot(node),
		() => node.text.includes("static") && wireMentions(flow, flow.slot(node), "this", node),
	);
	flow.onReached(flow.slot(baseOf(node)), () => {
		instanceOf(flow, node);
		flow.activate(flow.make("class", node));
	});
}

function baseOf(node: Syntax): Syntax | undefined {
	const clause = node.children.find((child) => child.kind === "class_heritage")?.children[0];
	return clause?.kind === "extends_clause"
		? clause.field("value")
		: clause?.kind === "implements_clause"
			? undefined
			: clause;
}

function onBaseClass(flow: Flow, node: Syntax, watcher: (base: Value) => void): void {
	const base = baseOf(node);
	if (!base) return;
	flow.want(flow.slot(base));
	flow.watch(flow.slot(base), watcher);
}

/** One value stands for all the instances of a class. */
export function instanceOf(flow: Flow, node: Syntax): Value {
	const instance = flow.make("instance", node);
	if (!flow.isFirst(instance, "made")) return instance;
	flow.add(thisSlot(flow, node), instance);
	onBaseClass(flow, node, (base) => {
		if (base.kind === "class") flow.add(thisSlot(flow, base.node as Syntax), instance);
		else if (base.kind === "pi") flow.addPi(thisSlot(flow, node), memberOf(flow.surface, base.name, RESULT)?.to);
	});
	return instance;
}

function thisSlot(flow: Flow, owner: Syntax): Slot {
	return flow.slotFor("this", owner, (slot) => {
		flow.onWanted(slot, () => (isClass(owner) ? instanceOf(flow, owner) : flow.add(slot, flow.make("object", owner))));
		flow.onReached(slot, () => {
			if (isClass(owner)) flow.activate(flow.make("class", owner));
			for (const keyword of ["this", "super"]) wireMentions(flow, slot, keyword, owner);
		});
	});
}

/** An object's methods see it as `this` once it is followed. */
export function wireThisOfLiteral(flow: Flow, node: Syntax): void {
	flow.onReached(flow.slot(node), () => {
		if (/\bthis\b/.test(node.text)) flow.add(thisSlot(flow, node), flow.make("object", node));
	});
}

export function wireThis(flow: Flow, node: Syntax): void {
	const owner = ownerOfThis(node);
	if (!owner) return;
	const member = node.closest((outer) => outer.parent?.parent === owner);
	if (node.isField("call_expression", "function")) flow.edge(flow.slot(baseOf(owner)), flow.slot(node));
	else if (isClass(owner) && member && hasModifier(member, "static")) flow.edge(flow.slot(owner), flow.slot(node));
	else if (node.kind === "this") flow.edge(thisSlot(flow, owner), flow.slot(node));
	else {
		onBaseClass(flow, owner, (base) => {
			if (base.kind === "class") flow.add(flow.slot(node), instanceOf(flow, base.node as Syntax));
			else if (base.kind === "pi") flow.addPi(flow.slot(node), memberOf(flow.surface, base.name, RESULT)?.to);
		});
	}
}

function constructorOf(node: Syntax): Syntax | undefined {
	return node
		.field("body")
		?.children.find((member) => member.kind === "method_definition" && keyOf(member) === "constructor");
}

/** The names in `constructor(private name)`. */
function constructorProperties(node: Syntax): Syntax[] {
	const method = constructorOf(node);
	const parameters = method
		? parametersOf(method).filter((parameter) => /^(private|protected|public|readonly|override)\s/.test(parameter.text))
		: [];
	return parameters.flatMap((parameter) => parameter.field("pattern") ?? []);
}

export function construct(flow: Flow, node: Syntax, args: Arguments, call: Syntax): void {
	if (!flow.isFirst(call, node)) return;
	const method = constructorOf(node);
	if (method) callFunction(flow, method, args, call);
	else onBaseClass(flow, node, (base) => base.kind === "class" && construct(flow, base.node as Syntax, args, call));
	for (const property of constructorProperties(node)) {
		flow.onReached(flow.slot(property), () => flow.field(instanceOf(flow, node), property.text));
	}
}
