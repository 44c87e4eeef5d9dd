// What the nodes of JavaScript and TypeScript mean: small questions that the analysis and the rules ask of a tree.
import type { ArrowFunctionExpression, Class, Function as FunctionDefinition } from "oxc-parser";
import { fileOf, type Node, type NodeOf, within } from "./file.ts";

export type Fn = FunctionDefinition | ArrowFunctionExpression;
export type CallNode = NodeOf<"CallExpression" | "NewExpression">;

export function isFunction(node: Node | null | undefined): node is Fn {
	const type = node?.type;
	return type === "ArrowFunctionExpression" || type === "FunctionExpression" || type === "FunctionDeclaration";
}

export function isClass(node: Node | null | undefined): node is Class {
	return node?.type === "ClassDeclaration" || node?.type === "ClassExpression";
}

export function isCall(node: Node | null | undefined): node is CallNode {
	return node?.type === "CallExpression" || node?.type === "NewExpression";
}

/** The operand of an expression that only passes a value on. A promise counts as the value that it resolves to. */
export function operandOf(node: Node): Node | undefined {
	switch (node.type) {
		case "ChainExpression":
		case "TSAsExpression":
		case "TSSatisfiesExpression":
		case "TSNonNullExpression":
		case "TSTypeAssertion":
		case "TSInstantiationExpression":
			return node.expression;
		case "AwaitExpression":
			return node.argument;
		case "SequenceExpression":
			return node.expressions.at(-1);
		default:
			return undefined;
	}
}

export function unwrap(node: Node): Node {
	const operand = operandOf(node);
	return operand ? unwrap(operand) : node;
}

/** The node with all the wrappers around it. */
export function wrapped(node: Node): Node {
	return node.parent && operandOf(node.parent) === node ? wrapped(node.parent) : node;
}

export function isAwaited(node: Node): boolean {
	const { parent } = node;
	return !!parent && operandOf(parent) === node && (parent.type === "AwaitExpression" || isAwaited(parent));
}

/** This node or its nearest ancestor that passes the test. */
export function closest<T extends Node>(node: Node | null | undefined, test: (node: Node) => node is T): T | undefined;
export function closest(node: Node | null | undefined, test: (node: Node) => unknown): Node | undefined;
export function closest(node: Node | null | undefined, test: (node: Node) => unknown): Node | undefined {
	let current = node;
	while (current && !test(current)) current = current.parent;
	return current ?? undefined;
}

export function contains(outer: Node | null | undefined, inner: Node): boolean {
	return !!outer && outer.start <= inner.start && inner.end <= outer.end && fileOf(outer) === fileOf(inner);
}

export function enclosingFunction(node: Node): Fn | undefined {
	return closest(node.parent, isFunction);
}

export function textOf(node: Node): string {
	return fileOf(node).text.slice(node.start, node.end);
}

/** The text of a string literal, or of a template without substitutions. */
export function stringValue(node: Node | null | undefined): string | undefined {
	const literal = node && unwrap(node);
	if (literal?.type === "Literal") return typeof literal.value === "string" ? literal.value : undefined;
	const isPlain = literal?.type === "TemplateLiteral" && literal.expressions.length === 0;
	return isPlain ? (literal.quasis[0]?.value.cooked ?? undefined) : undefined;
}

export function isNullish(node: Node): boolean {
	const value = unwrap(node);
	if (value.type === "Literal") return value.raw === "null";
	if (value.type === "Identifier") return value.name === "undefined";
	return value.type === "UnaryExpression" && value.operator === "void";
}

export function isEquality(node: Node | null | undefined): node is NodeOf<"BinaryExpression"> {
	return node?.type === "BinaryExpression" && ["==", "===", "!=", "!=="].includes(node.operator);
}

/** The node that names a member, an entry of an object, a pattern or a class, or what is imported. */
export function keyNodeOf(node: Node): Node | undefined {
	if (node.type === "MemberExpression") return node.property;
	if (node.type === "ImportSpecifier") return node.imported;
	if (node.type === "ExportSpecifier") return node.local;
	if (node.type === "TSEnumMember") return node.id;
	return "key" in node ? node.key : undefined;
}

/** That name, unless it is computed. */
export function keyOf(node: Node | null | undefined): string | undefined {
	const key = node && keyNodeOf(node);
	if (key?.type === "Literal") return String(key.value);
	const isName = key?.type === "Identifier" || key?.type === "PrivateIdentifier";
	return isName && !(node as { computed?: boolean }).computed ? key.name : stringValue(key);
}

/** The expression that gives an entry of an object, an enum or a class its value. */
export function entryValue(entry: Node): Node | undefined {
	if (entry.type === "TSEnumMember") return entry.initializer ?? undefined;
	return "key" in entry && "value" in entry ? (entry.value ?? undefined) : undefined;
}

/** What a member access reads from, or what a call calls. */
export function headOf(node: Node | null | undefined): Node | undefined {
	return node?.type === "MemberExpression" ? node.object : isCall(node) ? node.callee : undefined;
}

export function isOptional(node: Node | undefined): boolean {
	return (node?.type === "MemberExpression" || node?.type === "CallExpression") && node.optional;
}

/** The call or `new` that has this expression as its callee. */
export function callOf(node: Node): CallNode | undefined {
	const callee = wrapped(node);
	return isCall(callee.parent) && callee.parent.callee === callee ? callee.parent : undefined;
}

/** The call or `new` that has this expression as an argument. */
export function callTaking(node: Node): CallNode | undefined {
	const argument = wrapped(node);
	return isCall(argument.parent) && argument.parent.callee !== argument ? argument.parent : undefined;
}

/** The access that reads a member from this expression. */
export function memberOn(node: Node): NodeOf<"MemberExpression"> | undefined {
	const object = wrapped(node);
	return object.parent?.type === "MemberExpression" && object.parent.object === object ? object.parent : undefined;
}

/** The `name` in `receiver.name(…)`. */
export function methodOf(call: Node | undefined): string | undefined {
	const callee = isCall(call) ? unwrap(call.callee) : undefined;
	return callee?.type === "MemberExpression" ? keyOf(callee) : undefined;
}

export function parametersOf(fn: Fn): Node[] {
	const all = fn.params.map((parameter) =>
		parameter.type === "TSParameterProperty" ? parameter.parameter : parameter,
	);
	return all.filter((parameter) => parameter.type !== "Identifier" || parameter.name !== "this");
}

export function returnStatementsOf(fn: Fn): NodeOf<"ReturnStatement">[] {
	return within(fileOf(fn).returns, fn).filter((statement) => enclosingFunction(statement) === fn);
}

/** The expressions that a function returns. */
export function returnsOf(fn: Fn): Node[] {
	if (fn.body?.type !== "BlockStatement") return fn.body ? [fn.body] : [];
	return returnStatementsOf(fn).flatMap(({ argument }) => argument ?? []);
}

/** The expressions that `a ? b : c`, `a ?? b`, `a || b` or `a && b` can yield. */
export function alternativesOf(node: Node): Node[] {
	const value = unwrap(node);
	if (value.type === "ConditionalExpression") return [value.consequent, value.alternate].flatMap(alternativesOf);
	if (value.type !== "LogicalExpression") return [value];
	return [...(value.operator === "&&" ? [] : [value.left]), value.right].flatMap(alternativesOf);
}

/** The statements of a block or a case, or the one statement or expression that stands in for a block. */
export function statementsOf(node: Node | null | undefined): Node[] {
	if (node?.type === "SwitchCase") return node.consequent;
	return node?.type === "BlockStatement" || node?.type === "Program" ? node.body : node ? [node] : [];
}

export function statementsAfter(statement: Node): Node[] {
	return statementsOf(statement.parent).filter(({ start }) => start >= statement.end);
}

export function isJump({ type }: Node): boolean {
	return ["ReturnStatement", "ThrowStatement", "ContinueStatement", "BreakStatement"].includes(type);
}

/** Whether control never runs off the end of a statement. */
export function exits(statement: Node | null | undefined): boolean {
	if (statement?.type === "BlockStatement" || statement?.type === "SwitchCase")
		return statementsOf(statement).some(exits);
	if (statement?.type === "IfStatement") return exits(statement.consequent) && exits(statement.alternate);
	if (statement?.type === "TryStatement")
		return exits(statement.block) && (!statement.handler || exits(statement.handler.body));
	return !!statement && isJump(statement);
}
