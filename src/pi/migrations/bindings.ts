// Which declaration a variable refers to, within one file.
import { refuse } from "./refusal.ts";
import type { Source } from "./source.ts";
import {
	closest,
	contains,
	endOf,
	is,
	isAssigned,
	isField,
	isFunction,
	isSame,
	type Node,
	startOf,
	unwrapped,
	wrapped,
} from "./syntax.ts";

const VARIABLES = ["identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"];
const BLOCKS = ["statement_block", "for_statement", "for_in_statement", "switch_body", "program"];

/** The whole pattern or parameter that a bound name is part of. */
function patternAround(node: Node): Node {
	const parent = node.parent() as Node;
	const isPart =
		is(parent, "object_pattern", "array_pattern", "rest_pattern") ||
		isField(node, "pair_pattern", "value") ||
		["assignment_pattern", "object_assignment_pattern"].some((kind) => isField(node, kind, "left")) ||
		["required_parameter", "optional_parameter"].some((kind) => isField(node, kind, "pattern"));
	return isPart ? patternAround(parent) : node;
}

/** The scope that this name declares a variable in, if it is a declaration. */
function scopeDeclaredBy(name: Node): Node | undefined {
	const pattern = patternAround(name);
	const parent = pattern.parent() as Node;
	const block = (): Node | undefined => parent.ancestors().find((outer) => is(outer, ...BLOCKS));
	const functionScope = (): Node | undefined => closest(parent, (outer) => isFunction(outer) || is(outer, "program"));
	if (is(parent, "formal_parameters")) return parent.parent() as Node;
	if (isField(pattern, "arrow_function", "parameter") || isField(pattern, "catch_clause", "parameter")) return parent;
	if (isField(pattern, "variable_declarator", "name"))
		return is(parent.parent(), "variable_declaration") ? functionScope() : block();
	if (isField(pattern, "for_in_statement", "left") && parent.field("kind"))
		return parent.field("kind")?.text() === "var" ? functionScope() : parent;
	if (isField(pattern, "function_expression", "name")) return parent;
	if (isSame(pattern, parent.field("name")) && /^(\w*function|class|enum)_declaration$/.test(parent.kind() as string))
		return block();
	const isImported =
		is(parent, "import_clause", "namespace_import") || (is(parent, "import_specifier") && !isAliased(name));
	return isImported ? block() : undefined;
}

/** The `a` of `import { a as b }` names an export, and no variable. */
function isAliased(name: Node): boolean {
	return isField(name, "import_specifier", "name") && !!name.parent()?.field("alias");
}

export function declarationsOf(source: Source, name: string): { name: Node; scope: Node }[] {
	return source.occurrences(name).flatMap((node) => {
		const scope = is(node, ...VARIABLES, "type_identifier") && scopeDeclaredBy(node);
		return scope ? [{ name: node, scope }] : [];
	});
}

function resolve(variable: Node, declarations: { name: Node; scope: Node }[]): Node | undefined {
	const visible = declarations.filter(({ scope }) => contains(scope, variable));
	const sizeOf = (scope: Node): number => endOf(scope) - startOf(scope);
	return visible.sort((a, b) => sizeOf(a.scope) - sizeOf(b.scope))[0]?.name;
}

/** The declared name that a variable refers to. */
export function declarationOf(source: Source, variable: Node): Node | undefined {
	return is(variable, ...VARIABLES) ? resolve(variable, declarationsOf(source, variable.text())) : undefined;
}

/** Returns the name of a global, such as `process`, once it is sure that no variable hides it there. */
export function globalAt(source: Source, place: Node, name: string): string {
	const hiding = resolve(place, declarationsOf(source, name));
	const isImportedWhole = is(hiding?.parent(), "import_clause", "namespace_import");
	return !hiding || isImportedWhole ? name : refuse(`The repair needs ${name}, and a variable of that name hides it.`);
}

/** The other places where a declared name is written. An export of it is one. */
export function usesOf(source: Source, declared: Node): Node[] {
	const declarations = declarationsOf(source, declared.text());
	const uses = source
		.occurrences(declared.text())
		.filter((node) => is(node, ...VARIABLES) && !isSame(node, declared) && !isAliased(node))
		.filter((node) => isSame(resolve(node, declarations), declared));
	const statement = is(declared.parent(), "variable_declarator") ? declared.parent()?.parent() : declared.parent();
	return is(statement?.parent(), "export_statement") ? [declared, ...uses] : uses;
}

/** The name under which a function or value is declared: `function name() {}` or `const name = value`. */
export function nameGivenTo(value: Node): Node | undefined {
	if (is(value, "function_declaration")) return value.field("name") as Node;
	const self = wrapped(value);
	const name = isField(self, "variable_declarator", "value") ? self.parent()?.field("name") : undefined;
	return name && is(name, "identifier") ? name : undefined;
}

/** Whether it is a variable that keeps its first value. */
export function isConstant(source: Source, variable: Node): boolean {
	const declared = declarationOf(source, variable);
	return !!declared && !usesOf(source, declared).some(isAssigned);
}

/** The expression itself, or what the variable that it names always holds. */
export function constantOf(source: Source, expression: Node | undefined): Node | undefined {
	const inner = unwrapped(expression);
	if (!inner || !isConstant(source, inner)) return inner;
	const declaration = declarationOf(source, inner)?.parent();
	if (is(declaration, "function_declaration")) return declaration as Node;
	return (is(declaration, "variable_declarator") && unwrapped(declaration?.field("value"))) || inner;
}

/** The expressions that hold this value: itself, or the uses of the variable that it is put in. */
export function holdersOf(source: Source, value: Node): Node[] {
	const name = nameGivenTo(value);
	return name ? usesOf(source, name) : [value];
}
