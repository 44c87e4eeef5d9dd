// How values move through variables, operators, member access and destructuring.
import { ELEMENT } from "../../../model/surface.ts";
import { fileOf, type Node, type NodeOf } from "../../syntax/file.ts";
import { callOf, closest, isFunction, keyNodeOf, keyOf, stringValue } from "../../syntax/nodes.ts";
import {
	assignedTo,
	type Binding,
	bindingOf,
	globalName,
	type Identifier,
	isTarget,
	resolved,
} from "../../syntax/scopes.ts";
import type { Flow } from "../flow.ts";
import type { Slot } from "../graph.ts";
import { argumentList } from "./functions.ts";
import { moduleSlot } from "./modules.ts";

export function wireForeign(flow: Flow, node: Node): void {
	const self = flow.slot(node);
	flow.onWanted(self, () => flow.add(self, flow.foreign));
}

export function wireIdentifier(flow: Flow, node: Identifier): void {
	const [binding, self] = [bindingOf(node), flow.slot(node)];
	if (!binding) wireGlobal(flow, node);
	else if (binding.declarations.includes(node) || isTarget(node)) flow.edge(self, variableSlot(flow, binding));
	else flow.edge(variableSlot(flow, binding), self);
}

function wireGlobal(flow: Flow, node: Identifier): void {
	const fn =
		node.name === "arguments" &&
		closest(node, (outer) => isFunction(outer) && outer.type !== "ArrowFunctionExpression");
	if (fn) flow.edge(argumentList(flow, fn), flow.slot(node));
	else if (node.name === "exports") flow.edge(moduleSlot(flow, fileOf(node)), flow.slot(node));
	else if (node.name !== "undefined") wireForeign(flow, node);
}

function variableSlot(flow: Flow, binding: Binding): Slot {
	return flow.slotFor("variable", binding, (slot) => {
		flow.onWanted(slot, () => {
			for (const target of [...binding.declarations, ...binding.writes]) flow.wire(target);
		});
		flow.onReached(slot, () => {
			for (const reference of binding.references) flow.wire(reference);
			if (!isFunction(binding.scope))
				flow.wire(closest(binding.declarations[0], (node) => node.parent === binding.scope));
		});
	});
}

export function exportVariable(flow: Flow, name: Identifier, to: Slot): void {
	const binding = bindingOf(name);
	if (binding) flow.edge(variableSlot(flow, binding), to);
}

export function wireLiteral(flow: Flow, node: NodeOf<"Literal" | "TemplateLiteral">): void {
	if (flow.importsByNode.has(node) || (node.type === "Literal" && node.raw === "null")) return;
	if (stringValue(node) === undefined) wireForeign(flow, node);
	else flow.onWanted(flow.slot(node), () => flow.make("string", node));
}

export function wireLogical(flow: Flow, node: NodeOf<"LogicalExpression">): void {
	if (node.operator !== "&&") flow.edgeUnlessMissing(flow.slot(node.left), flow.slot(node));
	flow.edge(flow.slot(node.right), flow.slot(node));
}

export function wireAssignment(flow: Flow, node: NodeOf<"AssignmentExpression">, target: Node): void {
	if (!assignedTo(target)) {
		wireForeign(flow, target);
		return;
	}
	flow.edge(flow.slot(node.right), flow.slot(target));
	flow.edge(flow.slot(node.right), flow.slot(node));
}

export function wireLoop(flow: Flow, { left, right }: NodeOf<"ForOfStatement">): void {
	flow.read(
		flow.slot(right),
		ELEMENT,
		flow.slot(left.type === "VariableDeclaration" ? left.declarations[0]?.id : left),
	);
}

/** The name that a member access or a pattern's entry reads. One that is computed can be any. */
function nameAt(node: Node): string {
	return keyOf(node) ?? stringValue(resolved(keyNodeOf(node) as Node)) ?? ELEMENT;
}

export function wireMember(flow: Flow, node: NodeOf<"MemberExpression">): void {
	const [object, self, name] = [flow.slot(node.object), flow.slot(node), nameAt(node)];
	if (name === "exports" && globalName(node.object) === "module") {
		const module = moduleSlot(flow, fileOf(node));
		if (isTarget(node)) flow.edge(self, module);
		else flow.edge(module, self);
	} else if (isTarget(node)) flow.write(object, name, self);
	else flow.read(object, name, self);
	// The method may be one of JavaScript's own, such as `then` or `find`.
	const call = callOf(node);
	if (call) flow.onReached(object, () => flow.wire(call));
}

export function wireObjectPattern(flow: Flow, node: NodeOf<"ObjectPattern">): void {
	for (const entry of node.properties) {
		if (entry.type === "RestElement") flow.edge(flow.slot(node), flow.slot(entry));
		else flow.read(flow.slot(node), nameAt(entry), flow.slot(entry));
	}
}

export function wireArrayPattern(flow: Flow, node: NodeOf<"ArrayPattern">): void {
	for (const [index, element] of node.elements.entries()) {
		if (element?.type === "RestElement") flow.edge(flow.slot(node), flow.slot(element));
		else if (element) flow.read(flow.slot(node), String(index), flow.slot(element));
	}
}

export function wireDefaultValue(flow: Flow, node: NodeOf<"AssignmentPattern">): void {
	flow.edgeUnlessMissing(flow.slot(node), flow.slot(node.left));
	flow.edge(flow.slot(node.right), flow.slot(node.left));
}
