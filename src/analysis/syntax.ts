// ast-grep's trees, wrapped lazily. Each call into the native tree is slow, so only the nodes that matter are ever made.
import type { SgNode } from "@ast-grep/napi";
import { LimitExceeded } from "../model/errors.ts";
import type { Location } from "../model/finding.ts";
import { bisect, remember } from "../model/lists.ts";

export const DEEPEST_NESTING = 2000;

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

/** The commonest nodes have their fields at fixed places among their children, which saves asking the native tree. */
const FIELD_POSITIONS = new Map<string, Record<string, number>>([
	["member_expression", { object: 0, property: -1 }],
	["call_expression", { function: 0, arguments: -1 }],
	["pair", { key: 0, value: -1 }],
	["assignment_expression", { left: 0, right: -1 }],
	["identifier", {}],
]);

export class SourceFile {
	readonly path: string;
	readonly text: string;
	readonly root: Syntax;
	/** The first syntax that the parser did not know, among the nodes that were visited. */
	unparsed?: Syntax;
	private readonly mentioned = new Map<string, boolean>();
	private words?: Map<string, number[]>;

	constructor(path: string, text: string, root: SgNode) {
		this.path = path;
		this.text = text;
		this.root = new Syntax(root, this, undefined);
	}

	/** Whether the text holds this string anywhere. Cheap to ask again. */
	mentions(text: string): boolean {
		return remember(this.mentioned, text, () => this.text.includes(text));
	}

	/** The innermost node at each place inside `scope` where `word` is written. `followedBy` is a sticky pattern. */
	*occurrences(word: string, scope: Syntax = this.root, followedBy?: RegExp): Generator<Syntax> {
		for (const position of this.positionsOf(word, scope)) {
			if (followedBy) followedBy.lastIndex = position + word.length;
			if (!followedBy || followedBy.test(this.text)) yield scope.descendantAt(position);
		}
	}

	/** A short scope is searched directly. Longer ones share one index of the file's words. */
	positionsOf(word: string, scope: Syntax): number[] {
		if (!this.words && scope.end - scope.start < 200_000) {
			const positions: number[] = [];
			const { text, start } = scope;
			for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
				if (!isWordPart(text.charCodeAt(at - 1)) && !isWordPart(text.charCodeAt(at + word.length)))
					positions.push(start + at);
			}
			return positions;
		}
		if (!this.words) {
			this.words = new Map();
			for (const match of this.text.matchAll(/[\w$\u00aa-\u1fff\u3040-\ud7ff]+/g))
				remember(this.words, match[0], () => []).push(match.index);
		}
		const all = this.words.get(word) ?? [];
		return all.slice(
			bisect(all, (position) => position < scope.start),
			bisect(all, (position) => position < scope.end),
		);
	}
}

function isWordPart(code: number): boolean {
	return code < 128
		? (code >= 97 && code <= 122) ||
				(code >= 65 && code <= 90) ||
				(code >= 48 && code <= 57) ||
				code === 95 ||
				code === 36
		: (code >= 0xaa && code <= 0x1fff) || (code >= 0x3040 && code <= 0xd7ff);
}

export class Syntax {
	readonly file: SourceFile;
	readonly parent: Syntax | undefined;
	readonly kind: string;
	private readonly node: SgNode;
	private readonly depth: number;
	private from = -1;
	private to = -1;
	private childNodes?: Syntax[];
	private fields?: Map<string, Syntax | undefined>;
	private nativeId?: number;

	constructor(node: SgNode, file: SourceFile, parent: Syntax | undefined) {
		this.node = node;
		this.file = file;
		this.parent = parent;
		this.kind = node.kind() as string;
		this.depth = (parent?.depth ?? 0) + 1;
		// The grammar stumbles over `import("x").Type[]`, which never runs.
		if (this.kind === "ERROR" && !/^.{0,80}import\(.*$/.test(this.text)) file.unparsed ??= this;
		if (this.depth > DEEPEST_NESTING)
			throw new LimitExceeded(`Its code is nested more than ${DEEPEST_NESTING} levels deep.`);
	}

	get start(): number {
		if (this.from < 0) this.measure();
		return this.from;
	}

	get end(): number {
		if (this.from < 0) this.measure();
		return this.to;
	}

	private measure(): void {
		const { start, end } = this.node.range();
		this.from = start.index;
		this.to = end.index;
	}

	get text(): string {
		return this.file.text.slice(this.start, this.end);
	}

	get location(): Location {
		const { line, column } = this.node.range().start;
		return { file: this.file.path, line: line + 1, column: column + 1 };
	}

	/** The named children, without comments. */
	get children(): Syntax[] {
		this.childNodes ??= this.node
			.namedChildren()
			.map((child) => this.wrap(child, this.fields && [...this.fields.values()]))
			.filter((child) => child.kind !== "comment");
		return this.childNodes;
	}

	field(name: string): Syntax | undefined {
		const positions = FIELD_POSITIONS.get(this.kind);
		if (positions) return Object.hasOwn(positions, name) ? this.children.at(positions[name] as number) : undefined;
		this.fields ??= new Map();
		if (!this.fields.has(name)) {
			const child = this.node.field(name);
			this.fields.set(name, child ? this.wrap(child, this.childNodes) : undefined);
		}
		return this.fields.get(name);
	}

	/** A child has one wrapper, whether it was first met as a field or in the list. */
	private wrap(child: SgNode, known: (Syntax | undefined)[] | undefined): Syntax {
		const id = known && child.id();
		return known?.find((other) => other?.id === id) ?? new Syntax(child, this.file, this);
	}

	private get id(): number {
		this.nativeId ??= this.node.id();
		return this.nativeId;
	}

	/** Whether this node is the given field of a parent of the given kind. */
	isField(parentKind: string, field: string): boolean {
		return this.parent?.kind === parentKind && this.parent.field(field) === this;
	}

	contains(other: Syntax): boolean {
		return other.file === this.file && this.start <= other.start && other.end <= this.end;
	}

	descendantAt(position: number): Syntax {
		let node: Syntax = this;
		for (;;) {
			const child = node.children[bisect(node.children, (candidate) => candidate.end <= position)];
			if (!child || child.start > position) return node;
			node = child;
		}
	}

	/** This node or its nearest ancestor that passes the test. */
	closest(test: (node: Syntax) => boolean): Syntax | undefined {
		let node: Syntax | undefined = this;
		while (node && !test(node)) node = node.parent;
		return node;
	}

	/** Every node of one kind below this one, found by the native side. */
	findAll(kind: string): Syntax[] {
		return this.node.findAll({ rule: { kind } }).flatMap((found) => {
			const match = this.descendantAt(found.range().start.index).closest((node) => node.id === found.id());
			return match ?? [];
		});
	}
}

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
