// ast-grep's trees, wrapped lazily. Each call into the native tree is slow, so only the nodes that matter are ever made.
import type { SgNode } from "@ast-grep/napi";
import { LimitExceeded } from "../model/errors.ts";
import type { Location } from "../model/finding.ts";
import { bisect, remember } from "../util/lists.ts";

const DEEPEST_NESTING = 2000;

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
		if (this.childNodes) return this.childNodes;
		const known = this.fields && [...this.fields.values()];
		this.childNodes = this.node
			.namedChildren()
			.map((child) => this.wrap(child, known))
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
