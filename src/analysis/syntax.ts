// What the nodes of JavaScript and TypeScript mean: small questions that the analysis and the checks ask of a tree.
import type { Syntax } from "./tree.ts";

export type { SourceFile, Syntax } from "./tree.ts";

const FUNCTIONS = new Set([
	"arrow_function",
	"function_expression",
	"function_declaration",
	"method_definition",
	"generator_function",
	"generator_function_declaration",
]);
const CLASSES = new Set(["class", "class_declaration", "abstract_class_declaration"]);
/** Expressions whose value is that of their operand. Promises count as the value they resolve to. */
const WRAPPERS = new Set([
	"parenthesized_expression",
	"as_expression",
	"satisfies_expression",
	"non_null_expression",
	"type_assertion",
	"await_expression",
	"sequence_expression",
	"instantiation_expression",
]);

export function isFunction(node: Syntax): boolean {
	return FUNCTIONS.has(node.kind);
}

export function isClass(node: Syntax): boolean {
	return CLASSES.has(node.kind);
}

/** The operand of a cast, an `await` or parentheses. */
export function operandOf(node: Syntax): Syntax | undefined {
	if (!WRAPPERS.has(node.kind)) return undefined;
	return node.children.at(node.kind === "type_assertion" || node.kind === "sequence_expression" ? -1 : 0);
}

export function unwrap(node: Syntax): Syntax {
	const operand = operandOf(node);
	return operand ? unwrap(operand) : node;
}

/** The node with all the wrappers around it. */
export function wrapped(node: Syntax): Syntax {
	return node.parent && operandOf(node.parent) === node ? wrapped(node.parent) : node;
}

export function operatorOf(node: Syntax | undefined): string | undefined {
	return node?.field("operator")?.kind;
}

/** The text of a string literal, or of a template without substitutions. */
export function stringValue(node: Syntax | undefined): string | undefined {
	const literal = node && unwrap(node);
	const isPlain = literal?.kind === "string" || (literal?.kind === "template_string" && !literal.text.includes("${"));
	return isPlain ? literal.text.slice(1, -1) : undefined;
}

export function isNullish(node: Syntax): boolean {
	const value = unwrap(node);
	return (
		value.kind === "undefined" ||
		value.kind === "null" ||
		(value.kind === "unary_expression" && operatorOf(value) === "void")
	);
}

export function isMember(node: Syntax): boolean {
	return node.kind === "member_expression" || node.kind === "subscript_expression";
}

/** The name in `a.name` or `a["name"]`. */
export function memberName(node: Syntax): string | undefined {
	return node.kind === "member_expression" ? node.field("property")?.text : stringValue(node.field("index"));
}

/** What a member access reads from, or what a call calls. */
export function headOf(node: Syntax): Syntax | undefined {
	return node.field("object") ?? node.field("function");
}

/** Whether a member access or a call is written with `?.`. */
export function isOptional(node: Syntax): boolean {
	const head = headOf(node);
	return !!head && /^\s*\?\./.test(node.file.text.slice(head.end, Math.min(node.end, head.end + 200)));
}

export function argumentsOf(call: Syntax): Syntax[] {
	const list = call.field("arguments");
	return list?.kind === "arguments" ? list.children : [];
}

export function calleeOf(call: Syntax): Syntax | undefined {
	return call.field(call.kind === "new_expression" ? "constructor" : "function");
}

/** The call or `new` that has this expression as its callee. */
export function callOf(node: Syntax): Syntax | undefined {
	const callee = wrapped(node);
	const { parent } = callee;
	return (parent?.kind === "call_expression" || parent?.kind === "new_expression") && calleeOf(parent) === callee
		? parent
		: undefined;
}

export function parametersOf(fn: Syntax): Syntax[] {
	const single = fn.field("parameter");
	return single
		? [single]
		: (fn.field("parameters")?.children ?? []).filter((parameter) => parameter.field("pattern")?.kind !== "this");
}

/** The node that names an entry of an object, a pattern or a class. */
export function keyNodeOf(entry: Syntax): Syntax | undefined {
	if (entry.kind.startsWith("shorthand_property")) return entry;
	if (entry.kind === "object_assignment_pattern") return entry.field("left");
	return entry.field("key") ?? entry.field("name") ?? entry.field("property");
}

export function keyOf(entry: Syntax): string | undefined {
	const key = keyNodeOf(entry);
	if (key?.kind === "computed_property_name") return stringValue(key.children[0]);
	return stringValue(key) ?? key?.text;
}

/** The expression that gives an entry of an object or a class its value. */
export function entryValue(entry: Syntax): Syntax | undefined {
	return entry.kind === "method_definition" || entry.kind === "shorthand_property_identifier"
		? entry
		: entry.field("value");
}

/** Whether a method or field is written with `static`, `get` or `async` before its name. */
export function hasModifier(entry: Syntax, modifier: string): boolean {
	const name = keyNodeOf(entry) ?? entry.field("parameters") ?? entry.field("parameter");
	return (
		!!name &&
		entry.file.text
			.slice(entry.start, name.start)
			.split(/[\s*]+/)
			.includes(modifier)
	);
}

export function enclosingFunction(node: Syntax): Syntax | undefined {
	return node.parent?.closest(isFunction);
}

/** The expressions that a function returns. */
export function returnsOf(fn: Syntax, followedBy?: RegExp): Syntax[] {
	const body = fn.field("body");
	if (body?.kind !== "statement_block") return body ? [body] : [];
	return [...fn.file.occurrences("return", body, followedBy)].flatMap((node) => {
		return node.kind === "return_statement" && enclosingFunction(node) === fn ? node.children.slice(0, 1) : [];
	});
}

/** The expressions that `a ? b : c`, `a ?? b` or `a || b` can yield. */
export function alternativesOf(node: Syntax): Syntax[] {
	const value = unwrap(node);
	const operator = value.kind === "binary_expression" ? operatorOf(value) : undefined;
	const fields =
		value.kind === "ternary_expression"
			? ["consequence", "alternative"]
			: operator === "??" || operator === "||"
				? ["left", "right"]
				: operator === "&&"
					? ["right"]
					: [];
	return fields.length === 0
		? [value]
		: fields.flatMap((field) => (value.field(field) ? alternativesOf(value.field(field) as Syntax) : []));
}
