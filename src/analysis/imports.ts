// Finds the places where a file names another module.
import { bindingOf, isMentionedAgain, namesDeclaredBy } from "./scopes.ts";
import {
	argumentsOf,
	calleeOf,
	isMember,
	type SourceFile,
	type Syntax,
	stringValue,
	unwrap,
	wrapped,
} from "./syntax.ts";

/** `opaque` is a module that exists but is not analysed, such as a dependency that has nothing to do with pi. */
export type Imported = SourceFile | "pi" | "opaque" | "unresolved";

export interface Import {
	specifier: string;
	/** The string that holds the specifier. */
	literal: Syntax;
	/** What evaluates to the module: the statement's string, or the `import()` or `require()` call. */
	node: Syntax;
	/** The `import` or `export` statement, unless it is a call. */
	statement?: Syntax;
}

export interface ResolvedImport extends Import {
	imported: Imported;
}

/** The files that one entry reaches. */
export interface Program {
	entry: SourceFile;
	files: SourceFile[];
	imports: ResolvedImport[];
}

export function importsOf(file: SourceFile): Import[] {
	const imports: Import[] = [];
	for (const statement of file.root.children) {
		if (statement.kind !== "import_statement" && statement.kind !== "export_statement") continue;
		const literal =
			statement.field("source") ??
			statement.children.find((child) => child.kind === "import_require_clause")?.field("source");
		if (literal) imports.push({ specifier: stringValue(literal) ?? "", literal, node: literal, statement });
	}
	for (const name of ["import", ...requireNames(file)]) {
		const calls = new RegExp(`(?<![\\w$.])${name.replaceAll("$", "\\$")}\\s*\\(`, "g");
		for (const match of file.text.matchAll(calls)) {
			const callee = file.root.descendantAt(match.index);
			const node = callee.parent;
			if (node?.kind !== "call_expression" || calleeOf(node) !== callee || node.closest(isType)) continue;
			// The grammar takes some `import("x").Type` for code. A promise has only three members.
			if (name === "import" && /^\s*\.\s*(?!then|catch|finally)\w/.test(file.text.slice(node.end, node.end + 40)))
				continue;
			const literal = constantString(argumentsOf(node)[0]) ?? urlBesideFile(argumentsOf(node)[0]);
			if (literal) imports.push({ specifier: stringValue(literal) ?? "", literal, node });
		}
	}
	return imports;
}

/** `require`, a bundler's stand-in for it, and whatever holds the result of `createRequire`. */
function requireNames(file: SourceFile): Set<string> {
	const names = new Set(["require", "__require"]);
	if (!file.text.includes("createRequire")) return names;
	for (const mention of file.occurrences("createRequire")) {
		const alias = mention.parent?.kind === "import_specifier" ? mention.parent.field("alias") : undefined;
		for (const reference of alias ? (bindingOf(alias)?.references ?? []) : [mention]) {
			const callee = reference.parent && isMember(reference.parent) ? reference.parent : reference;
			const holder = callee.parent?.kind === "call_expression" ? wrapped(callee.parent).parent : undefined;
			const name = holder?.kind === "variable_declarator" ? holder.field("name") : undefined;
			if (name?.kind === "identifier") names.add(name.text);
		}
	}
	return names;
}

/** The path in `new URL("./file.ts", import.meta.url)`. */
function urlBesideFile(node: Syntax | undefined): Syntax | undefined {
	const before = /^(?:fileURLToPath\()?new URL\(\s*(?=["']\.[^"']*["'],\s*import\.meta\.url\s*\))/.exec(
		node?.text ?? "",
	);
	return node && before ? node.descendantAt(node.start + before[0].length) : undefined;
}

function isType(node: Syntax): boolean {
	const isCastTarget = node.parent?.kind === "as_expression" && node.parent.children[0] !== node;
	return (
		isCastTarget ||
		/^(type_query|type_annotation|type_arguments|type_alias_declaration|interface_declaration)$/.test(node.kind)
	);
}

/** The string literal that an expression is, or that a constant holds. */
export function constantString(node: Syntax | undefined): Syntax | undefined {
	const value = node && unwrap(node);
	const literal = value?.kind === "identifier" ? bindingOf(value)?.constant : value;
	return literal && stringValue(literal) !== undefined ? unwrap(literal) : undefined;
}

/** Whether a statement or specifier is marked `type`. */
export function isMarkedAsType(node: Syntax): boolean {
	return /^((import|export)\s+type(\s*[{*]|\s+(?!from\b))|type\s+(?!as\b))/.test(
		node.file.text.slice(node.start, Math.min(node.end, node.start + 30)),
	);
}

/** Whether the import runs. pi's loader drops a TypeScript import whose names are never used as values. */
export function isEvaluated({ statement }: Import): boolean {
	if (!statement || !/\.[cm]?tsx?$/.test(statement.file.path)) return true;
	if (isMarkedAsType(statement)) return false;
	if (statement.kind === "export_statement") {
		const specifiers = statement.children.find((child) => child.kind === "export_clause")?.children;
		return !specifiers?.length || !specifiers.every(isMarkedAsType);
	}
	const names = namesDeclaredBy(statement);
	return names.length === 0 || names.some((name) => !isMarkedAsType(name.parent as Syntax) && isMentionedAgain(name));
}
