// Resolves names to their declarations. A scope is read when a name in it is first asked for.
import { remember } from "../../util/lists.ts";
import { fileOf, type Node, type NodeOf, within } from "./file.ts";
import { closest, enclosingFunction, isClass, isFunction, keyOf, unwrap, wrapped } from "./nodes.ts";

export type Identifier = NodeOf<"Identifier">;

export class Binding {
	readonly name: string;
	readonly scope: Node;
	/** `var` and namespaces allow several. */
	readonly declarations: Identifier[] = [];
	private found?: Identifier[];
	private foundWrites?: Identifier[];

	constructor(name: string, scope: Node) {
		this.name = name;
		this.scope = scope;
	}

	private get namesakes(): Identifier[] {
		return within(fileOf(this.scope).variables.get(this.name), this.scope);
	}

	/** Every identifier that means this binding as a value, other than its declarations. */
	get references(): Identifier[] {
		this.found ??= this.namesakes.filter((node) => bindingOf(node) === this && !this.declarations.includes(node));
		return this.found;
	}

	get writes(): Identifier[] {
		this.foundWrites ??= this.namesakes.filter(
			(node) => isTarget(node) && bindingOf(node) === this && !this.declarations.includes(node),
		);
		return this.foundWrites;
	}

	/** The expression, function or class that gives it its only value. */
	get constant(): Node | undefined {
		const [name, other] = this.declarations;
		const definition = other ? undefined : name?.parent;
		if (!definition || !("id" in definition) || definition.id !== name || this.writes.length > 0) return undefined;
		return definition.type === "VariableDeclarator" ? (definition.init ?? undefined) : definition;
	}
}

/** Whether something is stored at this expression or pattern. */
export function isTarget(node: Node): boolean {
	const self = wrapped(node);
	const { parent } = self;
	switch (parent?.type) {
		case "AssignmentExpression":
		case "AssignmentPattern":
		case "ForOfStatement":
		case "ForInStatement":
			return parent.left === self;
		case "Property":
			return parent.value === self && parent.parent?.type === "ObjectPattern";
		default:
			return parent?.type === "UpdateExpression" || parent?.type === "ArrayPattern" || parent?.type === "RestElement";
	}
}

/** The value in `target = value`, `target ??= value` and the like. */
export function assignedTo(target: Node): Node | undefined {
	const left = wrapped(target);
	const { parent } = left;
	const assigns = parent?.type === "AssignmentExpression" && ["=", "??=", "||=", "&&="].includes(parent.operator);
	return assigns && parent.left === left ? parent.right : undefined;
}

/** Both are kept on the nodes, because they are asked for more often than anything else. */
type Resolved = Node & { binding?: Binding | null; bindings?: Map<string, Binding> };

/** Undefined for a global, and for anything but an identifier. */
export function bindingOf(node: Resolved | null | undefined): Binding | undefined {
	if (node?.type !== "Identifier") return undefined;
	if (node.binding === undefined) node.binding = lookUp(node) ?? null;
	return node.binding ?? undefined;
}

function lookUp(node: Identifier): Binding | undefined {
	// A function declaration's name belongs to the scope around the function.
	const from = node.parent?.type === "FunctionDeclaration" && node.parent.id === node ? node.parent : node;
	for (let scope: Node | null | undefined = from.parent; scope; scope = scope.parent) {
		const binding = SCOPES.has(scope.type) && bindingsIn(scope).get(node.name);
		if (binding) return binding;
	}
	return undefined;
}

/** An expression, or the one that the constant which it names was given. */
export function resolved(node: Node, hops = 4): Node {
	const value = unwrap(node);
	const constant = hops > 0 ? bindingOf(value)?.constant : undefined;
	return constant ? resolved(constant, hops - 1) : value;
}

/** `Object.keys` for that expression or an alias of it, unless the code declares an `Object` of its own. */
export function globalName(node: Node | null | undefined, steps = 3): string | undefined {
	const value = node && resolved(node);
	if (value?.type === "Identifier") return bindingOf(value) ? undefined : value.name;
	if (value?.type === "MetaProperty") return `${value.meta.name}.${value.property.name}`;
	const owner = value?.type === "MemberExpression" && steps > 0 ? globalName(value.object, steps - 1) : undefined;
	if (owner === "globalThis") return keyOf(value);
	return owner && `${owner}.${keyOf(value)}`;
}

const SCOPES = new Set([
	"Program",
	"BlockStatement",
	"StaticBlock",
	"TSModuleBlock",
	"SwitchStatement",
	"ForStatement",
	"ForInStatement",
	"ForOfStatement",
	"CatchClause",
	"ClassExpression",
	"FunctionDeclaration",
	"FunctionExpression",
	"ArrowFunctionExpression",
]);

function bindingsIn(scope: Resolved): Map<string, Binding> {
	if (scope.bindings) return scope.bindings;
	scope.bindings = new Map();
	for (const identifier of namesDeclaredIn(scope))
		remember(scope.bindings, identifier.name, () => new Binding(identifier.name, scope)).declarations.push(identifier);
	return scope.bindings;
}

function namesDeclaredIn(scope: Node): Identifier[] {
	const lexical = (statements: (Node | null)[]): Identifier[] =>
		statements.flatMap((statement) => namesDeclaredBy(statement)).filter((name) => !isHoisted(name));
	if (isFunction(scope)) {
		const ownName = scope.type === "FunctionExpression" ? namesInPattern(scope.id) : [];
		return [...ownName, ...scope.params.flatMap(namesInPattern), ...hoistedIn(scope)];
	}
	switch (scope.type) {
		case "ClassExpression":
			return namesInPattern(scope.id);
		case "CatchClause":
			return namesInPattern(scope.param);
		case "ForStatement":
			return lexical([scope.init]);
		case "ForInStatement":
		case "ForOfStatement":
			return lexical([scope.left]);
		case "SwitchStatement":
			return lexical(scope.cases.flatMap(({ consequent }) => consequent));
		case "Program":
			return [...lexical(scope.body), ...hoistedIn(scope)];
		default:
			return lexical((scope as NodeOf<"BlockStatement">).body);
	}
}

function isHoisted(name: Node): boolean {
	const declaration = closest(name, ({ type }) => type.endsWith("Declaration"));
	return declaration?.type === "VariableDeclaration" && declaration.kind === "var";
}

/** The names of the `var` declarations that belong to a function or a file. */
function hoistedIn(scope: Node): Identifier[] {
	const { vars, program } = fileOf(scope);
	return within(vars, scope).flatMap((node) =>
		(enclosingFunction(node) ?? program) === scope ? namesDeclaredBy(node) : [],
	);
}

/** The values that one statement declares. */
export function namesDeclaredBy(statement: Node | null): Identifier[] {
	if (!statement || ("declare" in statement && statement.declare)) return [];
	switch (statement.type) {
		case "VariableDeclaration":
			return statement.declarations.flatMap(({ id }) => namesInPattern(id));
		case "ExportNamedDeclaration":
		case "ExportDefaultDeclaration":
			return namesDeclaredBy(statement.declaration);
		case "ImportDeclaration":
			return statement.specifiers.map(({ local }) => local);
		case "FunctionDeclaration":
		case "ClassDeclaration":
		case "TSEnumDeclaration":
		case "TSModuleDeclaration":
		case "TSImportEqualsDeclaration":
			return namesInPattern(statement.id);
		default:
			return [];
	}
}

export function namesInPattern(pattern: Node | null | undefined): Identifier[] {
	switch (pattern?.type) {
		case "Identifier":
			return [pattern];
		case "TSParameterProperty":
			return namesInPattern(pattern.parameter);
		case "AssignmentPattern":
			return namesInPattern(pattern.left);
		case "Property":
			return namesInPattern(pattern.value);
		case "RestElement":
			return namesInPattern(pattern.argument);
		case "ObjectPattern":
			return pattern.properties.flatMap(namesInPattern);
		case "ArrayPattern":
			return pattern.elements.flatMap(namesInPattern);
		default:
			return [];
	}
}

/** The method or field in which `this` is written, with the class or object literal that it belongs to. */
export function ownerOfThis(node: Node): { owner: Node; isStatic: boolean } | undefined {
	const bound = closest(
		node,
		(outer) => (isFunction(outer) && outer.type !== "ArrowFunctionExpression") || outer.parent?.type === "ClassBody",
	);
	const member = isFunction(bound) ? bound.parent : bound;
	const owner = member?.parent?.type === "ClassBody" ? member.parent.parent : member?.parent;
	if (!member || !(owner?.type === "ObjectExpression" || (isClass(owner) && member.parent === owner.body)))
		return undefined;
	return { owner, isStatic: member.type === "StaticBlock" || ("static" in member && member.static) };
}
