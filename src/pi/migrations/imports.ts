// Makes a name available in a file, without capturing one that is there.
import type { Edit } from "../../model/finding.ts";
import { moduleName } from "../../model/surface.ts";
import { declarationsOf, usesOf } from "./bindings.ts";
import { insert, replace } from "./edits.ts";
import { refuse } from "./refusal.ts";
import type { Source } from "./source.ts";
import { closest, endOf, is, type Node, partsOf, startOf, stringValue } from "./syntax.ts";

export interface Imported {
	/** What the file calls it. */
	name: string;
	edits: Edit[];
}

function isTypeOnly(node: Node): boolean {
	return node.children().some((child) => is(child, "type"));
}

function statementsOf(source: Source): Node[] {
	return partsOf(source.root).filter((statement) => is(statement, "import_statement"));
}

function specifiersOf(statement: Node): Node[] {
	return statement.findAll({ rule: { kind: "import_specifier" } });
}

function localNameOf(specifier: Node): Node {
	return (specifier.field("alias") ?? specifier.field("name")) as Node;
}

export function statementOf(specifier: Node): Node {
	return closest(specifier, (node) => is(node, "import_statement")) as Node;
}

/** The import of a value that the file has, or the edit that adds one. */
export function importOf(source: Source, exported: string, from: string): Imported {
	const specifiers = statementsOf(source)
		.filter((statement) => moduleName(stringValue(statement.field("source")) ?? "") === moduleName(from))
		.flatMap((statement) => (isTypeOnly(statement) ? [] : specifiersOf(statement)));
	const existing = specifiers
		.filter((specifier) => specifier.field("name")?.text() === exported && !isTypeOnly(specifier))
		.map((specifier) => localNameOf(specifier).text())
		.find((name) => declarationsOf(source, name).length === 1);
	if (existing) return { name: existing, edits: [] };
	const name = source.freshName(exported);
	const text = name === exported ? name : `${exported} as ${name}`;
	const last = specifiers.at(-1);
	if (!last) return { name, edits: [addImport(source, text, from)] };
	const gap = /\s*$/.exec(source.text.slice(startOf(last.parent() as Node), startOf(last)))?.[0] || " ";
	return { name, edits: [insert(endOf(last), `,${gap}${text}`)] };
}

/** Adds `import { specifier } from "from"`, after the given import or the file's first. */
export function addImport(source: Source, specifier: string, from: string, after = statementsOf(source)[0]): Edit {
	const statement = `import { ${specifier} } from ${source.quoted(from)}`;
	if (after) return insert(endOf(after), source.newline + statement + (after.text().endsWith(";") ? ";" : ""));
	if (!partsOf(source.root).some((part) => is(part, "export_statement")))
		refuse("The repair needs an import, and the file is no ES module.");
	const isHeader = (node: Node): boolean => is(node, "hash_bang_line") || node.text().startsWith("//");
	const first = source.root.children().find((node) => !isHeader(node)) as Node;
	return insert(startOf(first), `${statement};${source.newline}`);
}

/** Imports `exported` in the place of the name at `old`. `uses` are the old name's, which the edits rename too. */
export function swapImport(source: Source, old: Node, exported: string): { uses: Node[]; edits: Edit[] } {
	const specifier = old.parent() as Node;
	if (!is(specifier, "import_specifier")) {
		const isMember = is(specifier, "member_expression");
		return isMember ? { uses: [specifier], edits: [replace(old, exported)] } : refuse("It is not imported by name.");
	}
	const uses = usesOf(source, localNameOf(specifier));
	if (specifier.field("alias")) return { uses, edits: [replace(old, exported)] };
	const name = source.freshName(exported);
	const renamed = uses.map((use) => replace(use, name));
	return { uses, edits: [replace(old, name === exported ? name : `${exported} as ${name}`), ...renamed] };
}
