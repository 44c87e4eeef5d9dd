// Finds the places where a file names another module.
import { fileOf, type Node, type SourceFile } from "./file.ts";
import { type CallNode, callOf, closest, headOf, isCall, keyOf, stringValue, unwrap, wrapped } from "./nodes.ts";
import { bindingOf, globalName, namesDeclaredBy, resolved } from "./scopes.ts";

/** `opaque` is a module that exists but is not analysed, such as a dependency that has nothing to do with pi. */
export type Imported = SourceFile | "pi" | "opaque" | "unresolved";

export interface Import {
	specifier: string;
	/** The string that holds the specifier. */
	literal: Node;
	/** What evaluates to the module: the statement's string, or the `import()` or `require()` call. */
	node: Node;
	/** The `import` or `export` statement, unless it is a call. */
	statement?: Node;
}

export interface ResolvedImport extends Import {
	imported: Imported;
	/** The extension has installed this package of pi's itself. */
	hasOwnCopy?: true;
}

/** The files that one entry reaches. */
export interface Program {
	entry: SourceFile;
	files: SourceFile[];
	imports: ResolvedImport[];
	/** The folders of the installed packages that it imports. */
	libraries: string[];
}

export function importsOf(file: SourceFile): Import[] {
	const imports: Import[] = [];
	for (const statement of file.program.body) {
		const literal = sourceOf(statement);
		if (literal) imports.push({ specifier: stringValue(literal) ?? "", literal, node: literal, statement });
	}
	for (const node of [...file.lazyImports, ...requireCalls(file)]) {
		const argument = isCall(node) ? node.arguments[0] : node.source;
		const literal = argument && (pathBesideFile(argument) ?? resolved(argument));
		const specifier = stringValue(literal);
		if (literal && specifier !== undefined) imports.push({ specifier, literal, node });
	}
	return imports;
}

export function sourceOf(statement: Node): Node | undefined {
	if (statement.type !== "TSImportEqualsDeclaration") return ("source" in statement && statement.source) || undefined;
	const reference = statement.moduleReference;
	return reference.type === "TSExternalModuleReference" ? reference.expression : undefined;
}

/** The calls of `require`, of a bundler's stand-in for it, and of what `createRequire` returns. */
function requireCalls({ variables, members, program }: SourceFile): CallNode[] {
	const imported = program.body
		.flatMap((statement) => (statement.type === "ImportDeclaration" ? statement.specifiers : []))
		.filter((specifier) => keyOf(specifier) === "createRequire")
		.flatMap(({ local }) => bindingOf(local)?.references ?? []);
	const made = [...imported, ...(variables.get("createRequire") ?? []), ...(members.get("createRequire") ?? [])]
		.flatMap((maker) => callOf(maker) ?? [])
		.flatMap((call): Node[] => {
			const holder = wrapped(call).parent;
			return holder?.type === "VariableDeclarator" ? (bindingOf(holder.id)?.references ?? []) : [call];
		});
	const named = ["require", "__require"].flatMap((name) => variables.get(name) ?? []);
	return [...new Set([...named, ...made])].flatMap((callee) => callOf(callee) ?? []);
}

/** The path in `new URL("./file.ts", import.meta.url)`, also under `.href` or `fileURLToPath`. */
function pathBesideFile(node: Node, steps = 2): Node | undefined {
	const value = resolved(node);
	if (value.type === "NewExpression" && globalName(value.callee) === "URL") {
		const [path, base] = value.arguments;
		return globalName(base) === "import.meta.url" && stringValue(path)?.startsWith(".") ? path : undefined;
	}
	const inner = isCall(value) && value.arguments.length === 1 ? value.arguments[0] : headOf(value);
	return inner && steps > 0 ? pathBesideFile(inner, steps - 1) : undefined;
}

/** Whether a statement or specifier is marked `type`. */
export function isMarkedAsType(node: Node | null | undefined): boolean {
	if (!node) return false;
	return ("importKind" in node && node.importKind === "type") || ("exportKind" in node && node.exportKind === "type");
}

/** Whether the import runs. pi's loader drops a TypeScript import whose names are never used as values. */
export function isEvaluated({ statement }: Import): boolean {
	if (!statement || !/\.[cm]?tsx?$/.test(fileOf(statement).path)) return true;
	if (isMarkedAsType(statement)) return false;
	if (statement.type === "ExportNamedDeclaration")
		return statement.specifiers.length === 0 || !statement.specifiers.every(isMarkedAsType);
	const names = namesDeclaredBy(statement);
	return names.length === 0 || names.some((name) => !isMarkedAsType(name.parent) && bindingOf(name)?.references.length);
}

/** The module that an expression was imported from, with the name of the export: `["node:fs", "readFileSync"]`. */
export function importedAs(node: Node): [specifier: string, name: string | undefined] | undefined {
	const value = resolved(node);
	const specifier = bindingOf(value.type === "MemberExpression" ? value.object : value)?.declarations[0]?.parent;
	if (specifier?.parent?.type !== "ImportDeclaration") return undefined;
	return [specifier.parent.source.value, keyOf(value.type === "MemberExpression" ? value : specifier)];
}

/** The import that an expression such as `name` or `library.name` starts from. */
export function importBehind<T>(imports: Map<Node, T>, node: Node): T | undefined {
	const value = unwrap(node);
	if (value.type === "MemberExpression") return importBehind(imports, value.object);
	const declares = ({ type }: Node): boolean =>
		type === "ImportDeclaration" || type === "VariableDeclarator" || type.includes("Function");
	const declaration = closest(bindingOf(value)?.declarations[0], declares);
	const source = declaration?.type === "VariableDeclarator" ? declaration.init : declaration && sourceOf(declaration);
	return imports.get(source ? unwrap(source) : value);
}
