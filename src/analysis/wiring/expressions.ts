// How values move through variables, operators, member access and destructuring.
import { ELEMENT } from "../../model/surface.ts";
import type { Flow } from "../flow.ts";
import type { Slot, Value } from "../graph.ts";
import { constantString } from "../imports.ts";
import { isFalsy } from "../recovery.ts";
import { assignedTo, type Binding, bindingOf, isGlobal, isVariable } from "../scopes.ts";
import { callOf, headOf, isOptional, keyOf, memberName, operatorOf, type Syntax, stringValue } from "../syntax.ts";
import { wireMentions } from "./mentions.ts";
import { moduleSlot } from "./modules.ts";

export function wireIdentifier(flow: Flow, node: Syntax): void {
	const binding = isVariable(node) ? bindingOf(node) : undefined;
	if (!binding) {
		if (node.text === "exports") flow.edge(moduleSlot(flow, node.file), flow.slot(node));
		return;
	}
	const inPattern =
		node.kind.endsWith("_pattern") || (node.parent?.kind.endsWith("_pattern") && node.parent.field("right") !== node);
	const isTarget =
		inPattern || binding.declarations.includes(node) || assignedTo(node) || node.isField("for_in_statement", "left");
	if (isTarget) flow.edge(flow.slot(node), variableSlot(flow, binding));
	else flow.edge(variableSlot(flow, binding), flow.slot(node));
}

export function variableSlot(flow: Flow, binding: Binding): Slot {
	return flow.slotFor("variable", binding, (slot) => {
		flow.onWanted(slot, () => {
			for (const target of [...binding.declarations, ...binding.writes]) flow.wire(target);
		});
		flow.onReached(slot, () => {
			const [declaration] = binding.declarations;
			const initial =
				declaration?.parent?.kind === "variable_declarator" ? declaration.parent.field("value") : declaration;
			const values = [initial, ...binding.writes.map(assignedTo)];
			slot.replacesMissing = new Set(values.flatMap((value) => (value && !isFalsy(value) ? value.text : []))).size > 1;
			wireMentions(flow, slot, binding.name, binding.scope);
			if (binding.scope.kind === "program") flow.wire(declaration?.closest((node) => node.kind === "export_statement"));
		});
	});
}

export function wireString(flow: Flow, node: Syntax): void {
	const text = stringValue(node);
	if (text !== undefined && !flow.importsByNode.has(node))
		flow.onWanted(flow.slot(node), () => flow.make("string", node, text));
}

export function wireBinary(flow: Flow, node: Syntax): void {
	const operator = operatorOf(node);
	flow.slot(node).combines = true;
	if (operator === "??" || operator === "||") flow.edgeUnlessMissing(flow.slot(node.field("left")), flow.slot(node));
	if (operator === "??" || operator === "||" || operator === "&&")
		flow.edge(flow.slot(node.field("right")), flow.slot(node));
}

export function wireTernary(flow: Flow, node: Syntax): void {
	for (const branch of ["consequence", "alternative"]) flow.edge(flow.slot(node.field(branch)), flow.slot(node));
}

export function wireAssignment(flow: Flow, node: Syntax): void {
	const left = node.field("left");
	if (!left || !assignedTo(left)) return;
	flow.edge(flow.slot(node.field("right")), flow.slot(left));
	flow.edge(flow.slot(node.field("right")), flow.slot(node));
}

export function wireDeclarator(flow: Flow, node: Syntax): void {
	flow.edge(flow.slot(node.field("value")), flow.slot(node.field("name")));
}

export function wireLoop(flow: Flow, node: Syntax): void {
	if (operatorOf(node) === "of") flow.read(flow.slot(node.field("right")), ELEMENT, flow.slot(node.field("left")));
}

export function wireMember(flow: Flow, node: Syntax): void {
	const [object, self, index] = [flow.slot(node.field("object")), flow.slot(node), node.field("index")];
	const name =
		memberName(node) ?? stringValue(constantString(index)) ?? (index?.kind === "number" ? index.text : ELEMENT);
	if (name === "exports" && isGlobal(node.field("object"), "module")) {
		if (assignedTo(node)) flow.edge(self, moduleSlot(flow, node.file));
		else flow.edge(moduleSlot(flow, node.file), self);
	} else if (assignedTo(node)) flow.write(object, name, self);
	else flow.read(object, name, self);
	// The method may be one of JavaScript's own, such as `then` or `find`.
	flow.onReached(object, () => flow.wire(callOf(node)));
	passMissingIfOptional(flow, node, object);
}

/** `missing?.name` and `missing?.()` are undefined too. */
export function passMissingIfOptional(flow: Flow, node: Syntax, head: Slot): void {
	flow.watch(head, (value) => {
		if (value.kind === "missing" && shortCircuits(flow, node, value)) flow.add(flow.slot(node), value);
	});
}

/** Whether a member access or a call is skipped for this value, by its own `?.` or by one earlier in its chain. */
export function shortCircuits(flow: Flow, node: Syntax, value: Value): boolean {
	const head = headOf(node);
	return isOptional(node) || (!!head && flow.slot(headOf(head)).values.has(value));
}

export function wireObjectPattern(flow: Flow, node: Syntax): void {
	for (const entry of node.children) {
		if (entry.kind === "rest_pattern") flow.edge(flow.slot(node), flow.slot(entry));
		else flow.read(flow.slot(node), keyOf(entry) ?? ELEMENT, flow.slot(entry));
	}
}

export function wireArrayPattern(flow: Flow, node: Syntax): void {
	let [index, from] = [0, node.start];
	for (const element of node.children) {
		// Holes have no node, only a comma.
		index += node.file.text.slice(from, element.start).split(",").length - 1;
		from = element.end;
		if (element.kind === "rest_pattern") flow.edge(flow.slot(node), flow.slot(element));
		else flow.read(flow.slot(node), String(index), flow.slot(element));
	}
}

/** A pattern or parameter that passes its value to an inner one, perhaps with a default. */
export function wireInnerPattern(flow: Flow, node: Syntax): void {
	const isPair = node.kind === "pair_pattern";
	const inner = flow.slot(
		isPair ? node.field("value") : (node.field("left") ?? node.field("pattern") ?? node.children[0]),
	);
	const fallback = isPair ? undefined : (node.field("right") ?? node.field("value"));
	if (fallback) {
		flow.edgeUnlessMissing(flow.slot(node), inner);
		flow.edge(flow.slot(fallback), inner);
	} else flow.edge(flow.slot(node), inner);
}
