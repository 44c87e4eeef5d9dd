// Resolves names to their declarations. A scope is read when a name in it is first asked for.
import { isClass, isFunction, operatorOf, parametersOf, type Syntax, wrapped } from "./syntax.ts";

const BEFORE_ASSIGNMENT = /\s*(\?\?|\|\|)?=[^=>]/y;

export class Binding {
	readonly name: string;
	readonly scope: Syntax;
	/** The identifiers that declare it. `var` and overloads allow several. */
	readonly declarations: Syntax[] = [];
	private found?: Syntax[];
	private foundWrites?: Syntax[];

	constructor(name: string, scope: Syntax) {
		this.name = name;
		this.scope = scope;
	}

	/** Every identifier that means this binding as a value, its declarations included. */
	get references(): Syntax[] {
		this.found ??= this.find();
		return this.found;
	}

	/** The references that are assigned to after the declaration. */
	get writes(): Syntax[] {
		this.foundWrites ??= this.find(BEFORE_ASSIGNMENT).filter(assignedTo);
		return this.foundWrites;
	}

	private find(followedBy?: RegExp): Syntax[] {
		return [...this.scope.file.occurrences(this.name, this.scope, followedBy)].filter(
			(node) => isVariable(node) && bindingOf(node) === this,
		);
	}

	/** The expression that gives it its only value. */
	get constant(): Syntax | undefined {
		const [name] = this.declarations;
		const value = name?.isField("variable_declarator", "name") ? name.parent?.field("value") : undefined;
		return this.writes.length === 0 && this.declarations.length === 1 ? value : undefined;
	}
}

/** The value in `target = value`, `target ??= value` or `target ||= value`. */
export function assignedTo(target: Syntax): Syntax | undefined {
	const left = wrapped(target);
	const { parent } = left;
	const assigns =
		parent?.kind === "assignment_expression" ||
		(parent?.kind === "augmented_assignment_expression" && /^(\?\?|\|\|)=$/.test(operatorOf(parent) ?? ""));
	return assigns && parent.field("left") === left ? parent.field("right") : undefined;
}

export function isVariable(node: Syntax): boolean {
	if (node.kind === "identifier") {
		const { parent } = node;
		if (parent?.kind === "import_specifier") return (parent.field("alias") ?? parent.field("name")) === node;
		if (parent?.kind === "export_specifier")
			return parent.field("name") === node && !parent.parent?.parent?.field("source");
		// `typeof name` in a type, and `namespace.Type`, never run.
		return !node
			.closest((outer) => outer !== node && outer.kind !== "member_expression")
			?.kind.match(/^(type_query|nested_type_identifier|nested_identifier)$/);
	}
	if (node.kind === "type_identifier") return !!node.parent && isClass(node.parent);
	return node.kind === "shorthand_property_identifier" || node.kind === "shorthand_property_identifier_pattern";
}

const BLOCKS = new Set([
	"program",
	"statement_block",
	"for_statement",
	"for_in_statement",
	"catch_clause",
	"switch_body",
	"class",
]);
const scopes = new WeakMap<Syntax, Map<string, Binding>>();

/** Undefined for a global. */
export function bindingOf(identifier: Syntax): Binding | undefined {
	const name = identifier.text;
	// A function declaration's name belongs to the scope around the function.
	const from = identifier.parent?.kind.endsWith("function_declaration") ? identifier.parent : identifier;
	for (let scope = from.parent; scope; scope = scope.parent) {
		const binding = (BLOCKS.has(scope.kind) || isFunction(scope)) && bindingsIn(scope).get(name);
		if (binding) return binding;
	}
	return undefined;
}

/** Whether a declared name is mentioned as a value anywhere else. */
export function isMentionedAgain(name: Syntax): boolean {
	return (bindingOf(name)?.references.length ?? 0) > 1;
}

export function isGlobal(node: Syntax | undefined, ...names: string[]): boolean {
	return node?.kind === "identifier" && names.includes(node.text) && !bindingOf(node);
}

function bindingsIn(scope: Syntax): Map<string, Binding> {
	let bindings = scopes.get(scope);
	if (bindings) return bindings;
	bindings = new Map();
	for (const identifier of new Set(namesDeclaredIn(scope))) {
		const name = identifier.text;
		const binding = bindings.get(name) ?? new Binding(name, scope);
		binding.declarations.push(identifier);
		bindings.set(name, binding);
	}
	scopes.set(scope, bindings);
	return bindings;
}

function namesDeclaredIn(scope: Syntax): Syntax[] {
	const ownName =
		scope.kind === "class" || scope.kind === "function_expression" ? [scope.field("name") ?? []].flat() : [];
	if (isFunction(scope)) return [...ownName, ...parametersOf(scope).flatMap(namesInPattern), ...hoistedIn(scope)];
	switch (scope.kind) {
		case "class":
			return ownName;
		case "catch_clause":
			return namesInPattern(scope.field("parameter"));
		case "for_in_statement":
			return /let|const/.test(scope.field("kind")?.kind ?? "") ? namesInPattern(scope.field("left")) : [];
		case "switch_body":
			return scope.children.flatMap((branch) => branch.children.flatMap(namesDeclaredBy));
		case "program":
			return [...scope.children.flatMap(namesDeclaredBy), ...hoistedIn(scope)];
		default:
			return scope.children.flatMap(namesDeclaredBy);
	}
}

/** The names of the `var` declarations that belong to a function or a file. */
function hoistedIn(scope: Syntax): Syntax[] {
	return [...scope.file.occurrences("var", scope)].flatMap((node) => {
		if ((node.closest(isFunction) ?? node.file.root) !== scope || node.parent?.kind === "ambient_declaration")
			return [];
		if (node.kind === "for_in_statement") return namesInPattern(node.field("left"));
		return node.kind === "variable_declaration" ? variablesOf(node) : [];
	});
}

export function variablesOf(declaration: Syntax): Syntax[] {
	return declaration.children.flatMap((declarator) => namesInPattern(declarator.field("name")));
}

/** The block-scoped names that one statement declares. */
export function namesDeclaredBy(statement: Syntax): Syntax[] {
	switch (statement.kind) {
		case "lexical_declaration":
			return variablesOf(statement);
		case "export_statement":
			return statement.field("declaration") ? namesDeclaredBy(statement.field("declaration") as Syntax) : [];
		case "import_statement":
			return statement.children.flatMap(importedNames);
		case "function_declaration":
		case "generator_function_declaration":
		case "class_declaration":
		case "abstract_class_declaration":
		case "enum_declaration":
			return [statement.field("name") ?? []].flat();
		default:
			return [];
	}
}

function importedNames(node: Syntax): Syntax[] {
	if (node.kind === "identifier") return [node];
	if (node.kind === "import_specifier") return [node.field("alias") ?? node.field("name") ?? []].flat();
	return node.kind === "string" ? [] : node.children.flatMap(importedNames);
}

export function namesInPattern(pattern: Syntax | undefined): Syntax[] {
	switch (pattern?.kind) {
		case "identifier":
		case "shorthand_property_identifier_pattern":
			return [pattern];
		case "required_parameter":
		case "optional_parameter":
			return namesInPattern(pattern.field("pattern"));
		case "assignment_pattern":
		case "object_assignment_pattern":
			return namesInPattern(pattern.field("left"));
		case "pair_pattern":
			return namesInPattern(pattern.field("value"));
		case "object_pattern":
		case "array_pattern":
		case "rest_pattern":
			return pattern.children.flatMap(namesInPattern);
		default:
			return [];
	}
}

/** What `this` means at a node: a class, for both its instances and its static side, or an object literal. */
export function ownerOfThis(node: Syntax): Syntax | undefined {
	const member = node.closest(
		(outer) => (isFunction(outer) && outer.kind !== "arrow_function") || outer.parent?.kind === "class_body",
	);
	const holder = member?.parent?.kind === "pair" ? member.parent.parent : member?.parent;
	return holder?.kind === "class_body" ? holder.parent : holder?.kind === "object" ? holder : undefined;
}
