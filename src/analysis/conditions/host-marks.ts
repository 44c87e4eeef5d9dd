// Marks the expressions that can carry the answer to a test of the host: flags, fields, parameters and results.
// Only those are worth tracing back through the flow. Any other is ordinary data.
import type { Flow } from "../flow/flow.ts";
import { Fuel, Value } from "../flow/graph.ts";
import type { Meetings } from "../flow/meetings.ts";
import { piValuesIn } from "../flow/pi-values.ts";
import { resultSlot } from "../flow/wiring/functions.ts";
import { descendants, type Node } from "../syntax/file.ts";
import {
	callOf,
	callTaking,
	enclosingFunction,
	headOf,
	isCall,
	isFunction,
	isOptional,
	operandOf,
	returnStatementsOf,
	wrapped,
} from "../syntax/nodes.ts";
import { bindingOf, namesInPattern } from "../syntax/scopes.ts";
import { presenceAskedBy } from "./presence.ts";

/** How often an answer may decide another value that is then tested in its turn. */
const MOST_ROUNDS = 4;

export function markHostTests(flow: Flow, meetings: Meetings): Value {
	const mark = new Value("mark", undefined, Fuel.Flag);
	const seen = new Set<Node>();
	// A version is split, parsed and compared. Any other answer is only passed on.
	const readsVersion = meetings.named("VERSION").length > 0;
	let nodes = testsOfHost(flow, meetings);
	for (let round = 0; round < MOST_ROUNDS && nodes.length > 0; round++) {
		for (const node of nodes) spread(flow, mark, node, seen, round === 0 || readsVersion);
		flow.settle();
		nodes = mark.places.filter((node) => !seen.has(node));
	}
	return mark;
}

function testsOfHost(flow: Flow, meetings: Meetings): Node[] {
	const tested = meetings.accesses.filter((access) => {
		const { node, name, receiver, isWrite } = access;
		const call = callOf(node);
		if (name === "VERSION") return true;
		if (isWrite || !(call ? isOptional(call) : isInTest(node))) return false;
		return piValuesIn(receiver).some(
			(value) => value.fuel > Fuel.Data && (meetings.isFeature(access) || flow.pi.isFunction(value, name)),
		);
	});
	const imports = meetings.accesses.filter(
		(access) => access.node.type === "ImportSpecifier" && meetings.isFeature(access),
	);
	const named = imports.flatMap(
		({ node }) => (node.type === "ImportSpecifier" && bindingOf(node.local)?.references) || [],
	);
	const asked = flow.pi.handles.flatMap(({ places }) => places).filter(isAskedForName);
	const tried = meetings.accesses
		.filter((access) => callOf(access.node) && meetings.isFeature(access))
		.flatMap(({ node }) => attemptAround(node) ?? []);
	return [...tested.map(({ node }) => node), ...named.filter(isInTest), ...asked, ...tried];
}

function isInTest(node: Node): boolean {
	const self = wrapped(node);
	const { parent } = self;
	if (parent?.type === "LogicalExpression") return parent.operator === "&&";
	return (
		parent?.type === "UnaryExpression" ||
		parent?.type === "BinaryExpression" ||
		(!!parent && "test" in parent && parent.test === self)
	);
}

function isAskedForName(object: Node): boolean {
	const { parent } = object;
	if (parent?.type === "BinaryExpression") return parent.operator === "in";
	if (parent?.type === "MemberExpression" && parent.computed) return true;
	const call = callTaking(object) ?? (parent && callOf(parent));
	return (
		isCall(call) &&
		call.type === "CallExpression" &&
		(!!presenceAskedBy(call) || (call.arguments.length === 1 && call.parent?.type === "MemberExpression"))
	);
}

/** `try { pi.newer(); return true; } catch { return false; }` is a test too. */
function attemptAround(node: Node): Node | undefined {
	let outer = node;
	while (outer.parent && !isFunction(outer.parent) && outer.parent.type !== "TryStatement") outer = outer.parent;
	return outer.parent?.type === "TryStatement" ? outer : undefined;
}

/** Marks what is computed from a node, and what the decision that it is part of chooses between. */
function spread(flow: Flow, mark: Value, start: Node, seen: Set<Node>, isTakenApart: boolean): void {
	let node = start;
	for (; !seen.has(node); node = node.parent) {
		seen.add(node);
		flow.add(flow.slot(node), mark);
		if (node.type === "ArrayPattern") for (const name of namesInPattern(node)) flow.add(flow.slot(name), mark);
		if (!node.parent || !isComputedFrom(node.parent, node, isTakenApart)) break;
	}
	const { parent: decision } = node;
	const fn = enclosingFunction(node);
	const isReturned = decision === fn || decision?.type === "ReturnStatement";
	if (fn && isReturned) flow.add(resultSlot(flow, fn), mark);
	const decides = !!decision && ["IfStatement", "SwitchStatement", "TryStatement"].includes(decision.type);
	if (!decides || !flow.isFirst(decision, mark)) return;
	if (fn && !fn.async && returnStatementsOf(fn).length > 1) flow.add(resultSlot(flow, fn), mark);
	for (const inner of descendants(decision, (part) => !isFunction(part)))
		if (inner.type === "AssignmentExpression" && inner.right.type === "Literal") flow.add(flow.slot(inner.right), mark);
}

function isComputedFrom(outer: Node, part: Node, isTakenApart: boolean): boolean {
	if (outer.type === "ConditionalExpression") return outer.test === part;
	// Text that only contains the version, such as a user agent, decides nothing.
	if (outer.type === "BinaryExpression")
		return (
			outer.operator !== "+" ||
			!descendants(outer).some((operand) => operand.type === "Literal" && typeof operand.value === "string")
		);
	const isPlainCall = outer.type === "CallExpression" && outer.parent?.type !== "AwaitExpression";
	if (isPlainCall || headOf(outer) === part) return isTakenApart;
	return outer.type === "UnaryExpression" || outer.type === "LogicalExpression" || operandOf(outer) === part;
}
