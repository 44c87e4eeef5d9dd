// The terms of variables, parameters and fields: what they were given, and when.
import type { TermId } from "../../model/summary-ids.ts";
import type { Flow } from "../flow/flow.ts";
import { Fuel, type Slot } from "../flow/graph.ts";
import type { Node } from "../syntax/file.ts";
import {
	closest,
	contains,
	enclosingFunction,
	isFunction,
	keyOf,
	memberOn,
	parametersOf,
	wrapped,
} from "../syntax/nodes.ts";
import { assignedTo, type Binding, bindingOf, isTarget } from "../syntax/scopes.ts";
import { FREE, TRUE } from "./terms.ts";
import type { Frame, Translator } from "./translator.ts";

/** A value with more sources than this is ordinary data. */
const MOST_SOURCES = 6;

export function termOfVariable(translator: Translator, node: Node, frame: Frame): TermId {
	const binding = bindingOf(node);
	let home = frame;
	while (binding && home.outer && !contains(home.fn, binding.scope)) home = home.outer;
	const term = binding ? termOfBinding(translator, binding, node, home) : FREE;
	// Inside a helper, the flow's values are those of all its callers.
	const isUntold = term === FREE && !(home.fn && binding);
	return (isUntold ? translator.termOfHandle(node) : undefined) ?? term;
}

function termOfBinding(translator: Translator, binding: Binding, read: Node, home: Frame): TermId {
	const declaration = binding.declarations[0] as Node;
	// Which of its callers passed one of pi's objects says nothing more.
	const isPassedHandle = !home.fn && isFunction(declaration.parent) && translator.termOfHandle(read) !== undefined;
	if (isPassedHandle) return FREE;
	const initial = termOfTarget(translator, declaration, home);
	const isCounter = home.known.has(declaration) && binding.scope.type === "ForStatement";
	if (binding.writes.length > 0 && !isCounter) return afterWrites(translator, binding, initial, read, home);
	// A list is only as it was written if nothing can have added to it.
	const mayChange = translator.terms.elementsOf(initial) && !binding.references.every(isOnlyRead);
	return mayChange ? FREE : initial;
}

function isOnlyRead(list: Node): boolean {
	const member = memberOn(list);
	return (
		!!member &&
		!isTarget(member) &&
		!["push", "unshift", "splice", "pop", "shift"].includes(
			member.property.type === "Identifier" ? member.property.name : "",
		)
	);
}

/** A later assignment wins where it certainly runs before the read. Any other may or may not have run. */
function afterWrites(
	translator: Translator,
	{ writes, scope }: Binding,
	initial: TermId,
	read: Node,
	frame: Frame,
): TermId {
	const { terms } = translator;
	const isOrdinary = !translator.mayTellHost(read) && !frame.fn && !terms.isAboutHost(initial);
	if (writes.length > MOST_SOURCES || isOrdinary) return FREE;
	const home = closest(scope, isFunction);
	return writes.reduce((before, write) => {
		const [value, assignment] = [assignedTo(write), wrapped(write).parent];
		if (!value || assignment?.type !== "AssignmentExpression") return terms.opaque(before);
		const isInOrder =
			enclosingFunction(write) === home && (write.end <= read.start || enclosingFunction(read) !== home);
		const writer = isInOrder ? translator : translator.plain;
		const at = isInOrder ? frame : writer.top;
		const given = writer.termOf(value, at);
		const assigned = assignment.operator === "=" ? given : terms.apply(assignment.operator.slice(0, -1), before, given);
		const after = terms.choice([
			[writer.guardOf(write, at), assigned],
			[TRUE, before],
		]);
		return isInOrder ? after : terms.oneOf([after, before]);
	}, initial);
}

/** What a declared name, or the pattern around it, is given. */
function termOfTarget(translator: Translator, target: Node, frame: Frame): TermId {
	const { terms, flow } = translator;
	const known = frame.known.get(target);
	const { parent } = target;
	if (known !== undefined || !parent) return known ?? FREE;
	const outer = (): TermId => termOfTarget(translator, parent, frame);
	switch (parent.type) {
		case "VariableDeclarator":
			if (parent.init) return translator.termOf(parent.init, frame);
			return parent.parent?.parent?.type.startsWith("For") ? FREE : terms.value(undefined);
		case "AssignmentPattern":
			return terms.apply("??", outer(), translator.termOf(parent.right, frame));
		case "ArrayPattern":
			return terms.apply("read", outer(), terms.value(parent.elements.indexOf(target as never)));
		case "Property": {
			const pattern = parent.parent as Node;
			frame.known.set(pattern, termOfTarget(translator, pattern, frame));
			return translator.termOfRead(parent, pattern, frame);
		}
		case "ImportSpecifier":
			return flow.accesses.has(parent)
				? translator.termOfRead(parent, parent, translator.top)
				: termOfExport(translator, flow.slot(parent));
		default:
			return isFunction(parent) && parametersOf(parent).includes(target)
				? termOfParameter(translator, parent, target)
				: FREE;
	}
}

function termOfExport(translator: Translator, specifier: Slot): TermId {
	translator.flow.valuesIn(specifier, Fuel.Name);
	const reached = new Set([specifier]);
	for (const slot of reached) {
		const { node } = slot;
		if (node?.type === "Identifier" && node.parent?.type === "VariableDeclarator")
			return termOfVariable(translator, node, translator.top);
		if (node && translator.flow.accesses.has(node)) return translator.termOfRead(node, node, translator.top);
		for (const source of slot.sources ?? []) reached.add(source);
	}
	return FREE;
}

function termOfParameter(translator: Translator, fn: Node, parameter: Node): TermId {
	const { flow, terms } = translator;
	if (flow.handovers.has(fn)) return FREE;
	const given = (flow.slot(parameter).sources ?? []).map(({ node }) => node);
	const isTelling = translator.mayTellHost(parameter) || given.every((node) => node?.type === "Literal");
	if (!isTelling || given.length > MOST_SOURCES) return FREE;
	return asFarAsSeen(translator, terms.oneOf(given.map((node) => (node ? translator.plain.termOf(node) : FREE))));
}

/** The flow may have missed a caller or an assignment, so a constant that it finds is only what is usually there. */
function asFarAsSeen({ terms }: Translator, term: TermId): TermId {
	return terms.isAboutHost(term) || term === FREE ? term : terms.choice([[terms.value(true, "habit"), term]]);
}

export function termOfField(translator: Translator, read: Node, object: Node, name: string): TermId {
	const { flow, terms } = translator;
	if (!translator.mayTellHost(read)) return isNeverGiven(flow, object, name) ? terms.value(undefined, "habit") : FREE;
	const owners = flow.valuesOf(object, Fuel.Data);
	const isOwn =
		owners.length > 0 &&
		owners.every(({ kind }) => kind === "object" || kind === "instance" || kind === "class" || kind === "module");
	if (!isOwn || owners.length > MOST_SOURCES) return FREE;
	const values = owners.flatMap((owner): TermId[] => {
		const field = flow.field(owner, name);
		flow.valuesIn(field, Fuel.Data);
		if (owner.kind === "module") return [termOfExport(translator, field)];
		const sources = field.sources ?? [];

		return sources.length === 0 || sources.length > MOST_SOURCES
			? [FREE]
			: sources.map(({ node }) => termOfSource(translator.plain, node));
	});
	const term = terms.oneOf(values);
	return flow.isAssigned(name) && !terms.isAboutHost(term) ? FREE : asFarAsSeen(translator, term);
}

/** An option that every caller leaves out of the object which it writes for this parameter. */
function isNeverGiven(flow: Flow, object: Node, name: string): boolean {
	const { parent } = object;
	const parameter = parent?.type === "VariableDeclarator" && parent.id === object ? parent.init : object;
	const binding = bindingOf(parameter);
	const declaration = binding ? binding.writes.length === 0 && binding.declarations[0] : parameter;
	const given = declaration && isFunction(declaration.parent) ? (flow.slot(declaration).sources ?? []) : [];
	const lacksIt = ({ node }: Slot): boolean =>
		node?.type === "ObjectExpression" && node.properties.every((entry) => (keyOf(entry) ?? name) !== name);
	return given.length > 0 && given.every(lacksIt) && !flow.isAssigned(name);
}

function termOfSource(translator: Translator, node: Node | undefined): TermId {
	if (!node || !isTarget(node)) return node ? translator.termOf(node) : FREE;
	const value = assignedTo(node);
	if (!value) return FREE;
	const { terms, top } = translator;
	const guard = translator.guardOf(node, top);
	const given = translator.termOf(value);
	return terms.isAboutHost(guard)
		? terms.choice([
				[guard, given],
				[TRUE, terms.value(undefined)],
			])
		: given;
}
