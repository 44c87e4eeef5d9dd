// A parsed file. One walk gives each node its parent, and indexes the nodes that the analysis starts from.
import { type IdentifierReference, type Node, type Program, type StringLiteral, visitorKeys } from "oxc-parser";
import { LimitExceeded } from "../../model/errors.ts";
import { bisect } from "../../util/lists.ts";

export type { Node };
export type NodeOf<Type extends Node["type"]> = Node & { type: Type };

const DEEPEST_NESTING = 2000;

const TYPE_KEYS = [
	"typeAnnotation",
	"returnType",
	"typeParameters",
	"typeArguments",
	"superTypeArguments",
	"implements",
];
const LEAVES = ["TSInterfaceDeclaration", "TSTypeAliasDeclaration", "TSDeclareFunction", "MetaProperty", "Identifier"];
/** An identifier under one of these keys is a name, and no variable. */
const NAME_KEYS = ["property", "key", "label", "imported", "exported"];
/** `a.b().c()` and `a + b + c` lean to the left in the tree, but nobody would call them nested. */
const CHAIN_KEYS = ["object", "callee", "left", "alternate"];

/** For each type of node, where its children are, last first. */
const CHILDREN = new Map(
	Object.entries(visitorKeys).map(([type, keys]) => [
		type,
		keys
			.filter((key) => !LEAVES.includes(type) && !TYPE_KEYS.includes(key))
			.map((key) => ({ key, holdsName: NAME_KEYS.includes(key), nesting: CHAIN_KEYS.includes(key) ? 0 : 1 }))
			.reverse(),
	]),
);

const files = new WeakMap<Node, SourceFile>();

export class SourceFile {
	readonly path: string;
	readonly text: string;
	readonly program: Program;
	/** Where the parser met syntax that it could not get past. */
	readonly unparsedAt?: number;
	/** The lists below are in source order. */
	readonly variables = new Map<string, IdentifierReference[]>();
	readonly members = new Map<string, NodeOf<"MemberExpression">[]>();
	readonly selves: Node[] = [];
	readonly returns: NodeOf<"ReturnStatement">[] = [];
	readonly vars: NodeOf<"VariableDeclaration">[] = [];
	readonly lazyImports: NodeOf<"ImportExpression">[] = [];
	readonly strings: StringLiteral[] = [];
	readonly annotated: Node[] = [];
	private lineStarts?: number[];

	constructor(path: string, text: string, program: Program, unparsedAt?: number) {
		this.path = path;
		this.text = text;
		this.program = program;
		this.unparsedAt = unparsedAt;
		files.set(program, this);
		this.walk();
	}

	private walk(): void {
		const nodes: Node[] = [this.program];
		const depths = [0];
		for (let node = nodes.pop(); node; node = nodes.pop()) {
			const depth = depths.pop() as number;
			if (depth > DEEPEST_NESTING)
				throw new LimitExceeded(`Its code is nested more than ${DEEPEST_NESTING} levels deep.`);
			const { type } = node;
			this.index(node);
			if (type === "Identifier") continue;
			for (const { key, holdsName, nesting } of CHILDREN.get(type) ?? []) {
				const value = (node as unknown as Record<string, Node | (Node | null)[] | null>)[key];
				if (Array.isArray(value)) {
					for (let index = value.length - 1; index >= 0; index--) {
						const child = value[index];
						// Large tables are mostly numbers, and nothing asks where one stands.
						if (!child || (type === "ArrayExpression" && isNumber(child))) continue;
						child.parent = node;
						nodes.push(child);
						depths.push(depth + 1);
					}
				} else if (value) {
					value.parent = node;
					if (holdsName && value.type === "Identifier" && !(node as { computed?: boolean }).computed) continue;
					nodes.push(value);
					depths.push(depth + nesting);
				}
			}
		}
	}

	private index(node: Node): void {
		switch (node.type) {
			case "Identifier":
				append(this.variables, node.name, node as IdentifierReference);
				if (node.typeAnnotation) this.annotated.push(node);
				break;
			case "MemberExpression":
				if (!node.computed) append(this.members, node.property.name, node);
				else if (node.property.type === "Literal") append(this.members, String(node.property.value), node);
				break;
			case "Literal":
				if (typeof node.value === "string") this.strings.push(node as StringLiteral);
				break;
			case "ThisExpression":
			case "Super":
				this.selves.push(node);
				break;
			case "ReturnStatement":
				this.returns.push(node);
				break;
			case "VariableDeclaration":
				if (node.kind === "var" && !node.declare) this.vars.push(node);
				break;
			case "ImportExpression":
				this.lazyImports.push(node);
				break;
			case "TSAsExpression":
				this.annotated.push(node);
				break;
		}
	}

	/** Lines and columns count from 1. */
	positionOf(offset: number): { line: number; column: number } {
		if (!this.lineStarts) {
			this.lineStarts = [0];
			for (let at = this.text.indexOf("\n"); at >= 0; at = this.text.indexOf("\n", at + 1))
				this.lineStarts.push(at + 1);
		}
		const line = bisect(this.lineStarts, (start) => start <= offset);
		return { line, column: offset - (this.lineStarts[line - 1] as number) + 1 };
	}
}

function isNumber(node: Node): boolean {
	return node.type === "Literal" && typeof node.value === "number";
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
	const list = lists.get(key);
	if (list) list.push(item);
	else lists.set(key, [item]);
}

export function fileOf(node: Node): SourceFile {
	let root = node;
	while (root.parent) root = root.parent;
	return files.get(root) as SourceFile;
}

/** Those of `nodes`, a list in source order, that start inside `scope`. */
export function within<T extends Node>(nodes: T[] | undefined, scope: Node): T[] {
	if (!nodes) return [];
	const indexOf = (offset: number): number => bisect(nodes, ({ start }) => start < offset);
	return nodes.slice(indexOf(scope.start), indexOf(scope.end));
}

/** A node and all below it, in source order. It does not enter a node that fails `enters`. */
export function descendants(root: Node, enters: (node: Node) => boolean = () => true): Node[] {
	const found: Node[] = [];
	for (let stack = [root], node = stack.pop(); node; node = stack.pop()) {
		found.push(node);
		if (node !== root && !enters(node)) continue;
		for (const { key } of CHILDREN.get(node.type) ?? []) {
			const value = (node as unknown as Record<string, Node | (Node | null)[] | null>)[key];
			for (const child of Array.isArray(value) ? value.toReversed() : [value]) if (child) stack.push(child);
		}
	}
	return found;
}
