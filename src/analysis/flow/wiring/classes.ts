// Classes, their instances, and `this`.
import type { Class, MethodDefinition, PropertyDefinition } from "oxc-parser";
import { RESULT } from "../../../model/surface.ts";
import { fileOf, type Node, within } from "../../syntax/file.ts";
import { callOf, isClass } from "../../syntax/nodes.ts";
import { type Identifier, namesInPattern, ownerOfThis } from "../../syntax/scopes.ts";
import type { Flow } from "../flow.ts";
import type { Slot, Value } from "../graph.ts";
import { PiValue } from "../pi-values.ts";
import { callFunction, type Invocation } from "./functions.ts";
import { wireEntry } from "./objects.ts";

export function wireClass(flow: Flow, node: Class): void {
	const self = flow.slot(node);
	flow.onWanted(self, () => flow.make("class", node));
	flow.edge(self, flow.slot(node.id));
	flow.onReached(self, () => wireSelves(flow, node));
	flow.onReached(flow.slot(node.superClass), () => {
		instanceOf(flow, node);
		flow.activateHolder(flow.make("class", node));
	});
}

export function wireClassMember(flow: Flow, member: MethodDefinition | PropertyDefinition): void {
	const owner = member.parent?.parent as Node;
	if (member.type === "MethodDefinition" && member.kind === "constructor")
		flow.onReached(flow.slot(member.value), () => flow.activateHolder(flow.make("class", owner)));
	else wireEntry(flow, member, () => (member.static ? flow.make("class", owner) : instanceOf(flow, owner)));
}

/** A field that the class does not define comes from its constructor's parameters, or from its base. */
export function wireInherited(flow: Flow, owner: Value, name: string, slot: Slot): void {
	const node = owner.node as Class;
	const property = constructorProperties(node).find((parameter) => parameter.name === name);
	if (property && owner.kind === "instance") flow.edge(flow.slot(property), slot);
	onBase(flow, node, (base) => {
		if (base.kind === "class")
			flow.edge(flow.field(owner.kind === "class" ? base : instanceOf(flow, base.node as Node), name), slot);
	});
}

function onBase(flow: Flow, node: Node, watcher: (base: Value) => void): void {
	if (!isClass(node) || !node.superClass) return;
	flow.want(flow.slot(node.superClass));
	flow.watch(flow.slot(node.superClass), watcher);
}

/** One value stands for all the instances of a class. */
export function instanceOf(flow: Flow, node: Node): Value {
	const instance = flow.make("instance", node);
	if (!flow.isFirst(instance, "made")) return instance;
	flow.add(thisSlot(flow, node), instance);
	onBase(flow, node, (base) => {
		if (base instanceof PiValue) flow.add(thisSlot(flow, node), flow.pi.step(base, RESULT) ?? flow.foreign);
		if (base.kind !== "class") return;
		const inherited = thisSlot(flow, base.node as Node);
		flow.add(inherited, instance);
		flow.onReached(inherited, () => flow.activateHolder(instance));
	});
	return instance;
}

export function thisSlot(flow: Flow, owner: Node): Slot {
	return flow.slotFor("this", owner, (slot) => {
		flow.onWanted(slot, () => (isClass(owner) ? instanceOf(flow, owner) : flow.add(slot, flow.make("object", owner))));
		flow.onReached(slot, () => {
			if (isClass(owner)) flow.activateHolder(flow.make("class", owner));
			wireSelves(flow, owner);
		});
	});
}

function wireSelves(flow: Flow, owner: Node): void {
	if (flow.isFirst(owner, "selves")) for (const self of within(fileOf(owner).selves, owner)) flow.wire(self);
}

/** An object's methods see it as `this` once it is followed. */
export function wireThisOfLiteral(flow: Flow, node: Node): void {
	flow.onReached(flow.slot(node), () => {
		if (within(fileOf(node).selves, node).length > 0) flow.add(thisSlot(flow, node), flow.make("object", node));
	});
}

export function wireThis(flow: Flow, node: Node): void {
	const { owner, isStatic } = ownerOfThis(node) ?? {};
	const self = flow.slot(node);
	if (!owner) return;
	if (node.type === "ThisExpression") flow.edge(isStatic ? flow.slot(owner) : thisSlot(flow, owner), self);
	else if (isClass(owner) && (isStatic || callOf(node))) flow.edge(flow.slot(owner.superClass), self);
	else {
		onBase(flow, owner, (base) => {
			if (base.kind === "class") flow.add(self, instanceOf(flow, base.node as Node));
			else if (base instanceof PiValue) flow.add(self, flow.pi.step(base, RESULT) ?? flow.foreign);
		});
	}
}

function constructorOf(node: Node): MethodDefinition["value"] | undefined {
	const members = isClass(node) ? node.body.body : [];
	const methods = members.flatMap((member) =>
		member.type === "MethodDefinition" && member.kind === "constructor" ? member.value : [],
	);
	return methods.find(({ body }) => body);
}

/** The names in `constructor(private name)`. */
function constructorProperties(node: Node): Identifier[] {
	return (constructorOf(node)?.params ?? [])
		.filter(({ type }) => type === "TSParameterProperty")
		.flatMap(namesInPattern);
}

export function construct(flow: Flow, node: Node, invocation: Invocation): void {
	if (!flow.isFirst(invocation.result, node)) return;
	const method = constructorOf(node);
	if (method) callFunction(flow, method, invocation);
	else onBase(flow, node, (base) => base.kind === "class" && construct(flow, base.node as Node, invocation));
	for (const property of constructorProperties(node))
		flow.onReached(flow.slot(property), () => flow.field(instanceOf(flow, node), property.name));
}
