// Questions to ast-grep's tree of TypeScript, which also reads JavaScript.
import type { SgNode } from "@ast-grep/napi";

export type Node = SgNode;
export type MaybeNode = Node | null | undefined;

const WRAPPERS = ["parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"];
const FUNCTIONS = ["arrow_function", "function_expression", "function_declaration", "method_definition"];

export function is(node: MaybeNode, ...kinds: string[]): boolean {
	return !!node && kinds.includes(node.kind() as string);
}

export function isSame(a: MaybeNode, b: MaybeNode): boolean {
	return !!a && a.id() === b?.id();
}

/** Whether the node is that field of a parent of that kind. */
export function isField(node: Node, parentKind: string, field: string): boolean {
	const parent = node.parent();
	return is(parent, parentKind) && isSame(node, parent?.field(field));
}

export function isFunction(node: MaybeNode): boolean {
	return is(node, ...FUNCTIONS);
}

export function startOf(node: Node): number {
	return node.range().start.index;
}

export function endOf(node: Node): number {
	return node.range().end.index;
}

export function contains(outer: Node, inner: Node): boolean {
	return startOf(outer) <= startOf(inner) && endOf(inner) <= endOf(outer);
}

/** The named children, without comments. */
export function partsOf(node: MaybeNode): Node[] {
	return node?.namedChildren().filter((child) => !is(child, "comment")) ?? [];
}

/** The node or its nearest ancestor that passes the test. */
export function closest(node: Node, test: (node: Node) => unknown): Node | undefined {
	return [node, ...node.ancestors()].find(test);
}

/** The expression inside any parentheses and casts. */
export function unwrapped(node: MaybeNode): Node | undefined {
	return is(node, ...WRAPPERS) ? unwrapped(partsOf(node)[0]) : (node ?? undefined);
}

/** The expression with the parentheses and casts around it. */
export function wrapped(node: Node): Node {
	const parent = node.parent();
	return parent && is(parent, ...WRAPPERS) ? wrapped(parent) : node;
}

/** The outermost expression whose value can be this one, as in `flag ? this : that`. */
export function choiceAround(node: Node): Node {
	const self = wrapped(node);
	const isBranch = ["consequence", "alternative"].some((field) => isField(self, "ternary_expression", field));
	return isBranch ? choiceAround(self.parent() as Node) : self;
}

export function stringValue(node: MaybeNode): string | undefined {
	const literal = unwrapped(node);
	const isPlain =
		is(literal, "string", "template_string") && partsOf(literal).every((part) => is(part, "string_fragment"));
	return isPlain ? literal?.text().slice(1, -1) : undefined;
}

/** The `node.name` that reads from this expression. */
export function accessOn(node: MaybeNode): Node | undefined {
	const self = node && wrapped(node);
	return self && isField(self, "member_expression", "object") ? (self.parent() as Node) : undefined;
}

/** The `object.name` that this name is part of. */
export function accessNamed(name: Node): Node | undefined {
	return isField(name, "member_expression", "property") ? (name.parent() as Node) : undefined;
}

/** The name of an identifier, or the last name of `a.b.c`. */
export function lastNameOf(node: MaybeNode): string {
	const inner = unwrapped(node);
	return (is(inner, "member_expression") ? inner?.field("property") : inner)?.text() ?? "";
}

/** The call that calls this expression. */
export function callOf(node: MaybeNode): Node | undefined {
	const self = node && wrapped(node);
	return self && isField(self, "call_expression", "function") ? (self.parent() as Node) : undefined;
}

/** The call or `new` that takes this expression as an argument. */
export function callTaking(node: Node): Node | undefined {
	const list = wrapped(node).parent();
	return is(list, "arguments") ? (list?.parent() as Node) : undefined;
}

export function calleeOf(call: Node): Node | undefined {
	return unwrapped(call.field("function") ?? call.field("constructor"));
}

export function argumentsOf(call: MaybeNode): Node[] {
	return partsOf(call?.field("arguments"));
}

export function isAssigned(node: Node): boolean {
	const self = wrapped(node);
	const isDeleted = is(self.parent(), "unary_expression") && self.parent()?.field("operator")?.text() === "delete";
	return (
		isDeleted ||
		["assignment_expression", "augmented_assignment_expression"].some((kind) => isField(self, kind, "left"))
	);
}

/** Whether it is a name or a chain of names, which can be dropped or repeated without effect. */
export function isPath(node: MaybeNode): boolean {
	const inner = unwrapped(node);
	return is(inner, "member_expression") ? isPath(inner?.field("object")) : is(inner, "identifier", "this");
}

/** With their types, and without TypeScript's `this`. */
export function parametersOf(fn: Node): Node[] {
	const single = fn.field("parameter");
	return single ? [single] : partsOf(fn.field("parameters")).filter((part) => !is(part.field("pattern"), "this"));
}

/** A parameter without its type and default. */
export function patternOf(parameter: Node | undefined): Node | undefined {
	return parameter?.field("pattern") ?? parameter;
}

/** Whether a function can reach its arguments, or itself, other than through its parameters. */
export function usesArguments(fn: Node): boolean {
	return !!fn.find({ rule: { kind: "identifier", regex: "^arguments$" } });
}

export function usesThis(node: Node): boolean {
	return !!node.find({ rule: { kind: "this" } });
}

/** The key of an entry in an object or an object pattern. */
export function keyOf(entry: Node): string {
	const key = entry.field("key") ?? entry.field("name") ?? entry.field("left") ?? entry;
	return stringValue(key) ?? key.text();
}

export function entryOf(object: MaybeNode, key: string): Node | undefined {
	return partsOf(object).find((entry) => keyOf(entry) === key);
}

/** The entry of an object literal that this node is the key of. */
export function entryWithKey(key: Node): Node | undefined {
	const hasOwnNode = isField(key, "pair", "key") || isField(key, "method_definition", "name");
	const entry = hasOwnNode ? (key.parent() as Node) : key;
	return is(entry.parent(), "object") ? entry : undefined;
}

/** A method and a shorthand entry are their own value. */
export function valueIn(entry: MaybeNode): Node | undefined {
	return unwrapped(is(entry, "pair", "pair_pattern") ? entry?.field("value") : entry);
}
