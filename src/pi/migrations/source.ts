// One file of an extension. It is parsed only when a migration asks for its tree.
import { createRequire } from "node:module";
import type { Location } from "../../model/finding.ts";
import { remember } from "../../util/lists.ts";
import { escapeRegExp } from "../../util/text.ts";
import { refuse } from "./refusal.ts";
import { endOf, is, type Node, startOf } from "./syntax.ts";

const NAMES = [
	"identifier",
	"type_identifier",
	"property_identifier",
	"shorthand_property_identifier",
	"shorthand_property_identifier_pattern",
	"string_fragment",
];

export class Source {
	readonly path: string;
	readonly text: string;
	private readonly largest: number;
	private readonly found = new Map<string, Node[]>();
	private tree?: Node;
	private lineStarts?: number[];

	/** A text of more than `largest` characters is not parsed. */
	constructor(path: string, text: string, largest: number) {
		this.path = path;
		this.text = text;
		this.largest = largest;
	}

	get root(): Node {
		if (this.tree) return this.tree;
		if (this.text.length > this.largest) refuse("The file is too large to rewrite.");
		const { Lang, parse } = createRequire(import.meta.url)("@ast-grep/napi") as typeof import("@ast-grep/napi");
		this.tree = parse(/\.[cm]?ts$/.test(this.path) ? Lang.TypeScript : Lang.Tsx, this.text).root();
		return this.tree;
	}

	/** A type annotation, where the file's language has them. */
	typed(type: string): string {
		return /\.[cm]?tsx?$/.test(this.path) ? `: ${type}` : "";
	}

	get newline(): string {
		return this.text.includes("\r\n") ? "\r\n" : "\n";
	}

	/** A string literal in the quotes that the file uses first. */
	quoted(text: string): string {
		const quote = this.root.find({ rule: { kind: "string" } })?.text()[0] ?? '"';
		return quote + text + quote;
	}

	/** An object literal with an entry on each line, for the line on which `beside` starts. */
	objectLiteral(entries: string[], beside: Node): string {
		const lineStart = this.text.lastIndexOf("\n", startOf(beside)) + 1;
		const margin = this.newline + (/^[ \t]*/.exec(this.text.slice(lineStart, startOf(beside)))?.[0] ?? "");
		const step = /^(\t| {2,})(?=\w)/m.exec(this.text)?.[0] ?? "\t";
		return `{${entries.map((entry) => `${margin}${step}${entry},`).join("")}${margin}}`;
	}

	offsetOf({ line, column }: Location): number {
		this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), ({ index }) => index + 1)];
		return (this.lineStarts[line - 1] ?? this.text.length) + column - 1;
	}

	/** The innermost node there. */
	nodeAt(location: Location): Node {
		const offset = this.offsetOf(location);
		let node = this.root;
		for (;;) {
			const child = node.namedChildren().find((candidate) => offset < endOf(candidate));
			if (!child || startOf(child) > offset) return node;
			if (is(child, "ERROR")) refuse("The code around it could not be parsed.");
			node = child;
		}
	}

	mentions(word: string): boolean {
		return new RegExp(`(?<![\\w$])${escapeRegExp(word)}(?![\\w$])`).test(this.text);
	}

	/** Every name or whole string with this text. */
	occurrences(word: string): Node[] {
		return remember(this.found, word, () => {
			if (!this.mentions(word)) return [];
			const rule = { any: NAMES.map((kind) => ({ kind })), regex: `^${escapeRegExp(word)}$` };
			const nodes = this.root.findAll({ rule });
			return nodes.map((node) => (is(node, "string_fragment") ? (node.parent() as Node) : node));
		});
	}

	/** A name that captures nothing, and that nothing captures, anywhere in the file. */
	freshName(wish: string): string {
		const isTaken = (name: string): boolean =>
			this.occurrences(name).some((node) => !is(node, "property_identifier", "string", "template_string"));
		let name = wish;
		for (let suffix = 2; isTaken(name); suffix++) name = wish + suffix;
		return name;
	}
}
