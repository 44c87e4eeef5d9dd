// Tells a fallback that does the job from code that only gives up or reports.
import { assignedTo, bindingOf } from "./scopes.ts";
import { calleeOf, isNullish, memberName, parametersOf, type Syntax, unwrap } from "./syntax.ts";

/** What happens to an error: nobody can have one, a fallback takes over, it is dropped, or the user sees it. */
export const Exposure = { Unreachable: 0, Recovered: 1, Swallowed: 2, Surfaces: 3 } as const;
export type Exposure = (typeof Exposure)[keyof typeof Exposure];

/** A `try` of more statements than this guards against failure in general, not against one missing API. */
const NARROW = 4;

export function statementsOf(node: Syntax | undefined): Syntax[] {
	if (node?.kind === "else_clause") return statementsOf(node.children[0]);
	return node?.kind === "statement_block" ? node.children : node ? [node] : [];
}

export function statementsAfter(statement: Syntax): Syntax[] {
	const siblings = statement.parent?.children ?? [];
	return siblings.slice(siblings.indexOf(statement) + 1);
}

export function isConstant(node: Syntax | undefined): boolean {
	const value = node && unwrap(node);
	return (
		!value ||
		isNullish(value) ||
		/^(string|number|true|false)$/.test(value.kind) ||
		/^(\[\s*\]|\{\s*\})$/.test(value.text)
	);
}

function isMessage(statement: Syntax): boolean {
	const call = unwrap(statement.kind === "expression_statement" ? (statement.children[0] ?? statement) : statement);
	const callee = call.kind === "call_expression" ? unwrap(calleeOf(call) ?? call) : undefined;
	return (
		!!callee &&
		(/^(console|process\.std)/.test(callee.text) ||
			/^(notify|log|warn|error|debug|info)$/.test(memberName(callee) ?? callee.text))
	);
}

/** Whether a statement, or an arrow function's expression, does more than give up or say so. */
export function doesWork(statement: Syntax): boolean {
	if (/^(throw|continue|break|empty)_statement$/.test(statement.kind) || isMessage(statement)) return false;
	if (statement.kind === "return_statement") return !isConstant(statement.children[0]);
	const expression = statement.kind === "expression_statement" ? statement.children[0] : statement;
	if (expression?.kind === "assignment_expression") return !isConstant(expression.field("right"));
	return !isConstant(expression);
}

/** Whether other code takes over when `block`, a part of `statement`, does not get to run. */
export function isFollowedByAlternative(statement: Syntax, block: Syntax | undefined): boolean {
	const returnsEarly = !!block?.findAll("return_statement").length || !!block?.findAll("continue_statement").length;
	if (returnsEarly && statementsAfter(statement).some(doesWork)) return true;
	return !!block?.findAll("assignment_expression").some((assignment) => {
		const left = assignment.field("left") as Syntax;
		const binding = left.kind === "identifier" ? bindingOf(left) : undefined;
		const values = [binding?.declarations[0]?.parent?.field("value"), ...(binding?.writes.map(assignedTo) ?? [])];
		return values.some((value) => value && !block.contains(value) && !isConstant(value));
	});
}

/** `body` is that of a `catch` clause or of a promise's `catch` callback. */
function exposureOfHandler(body: Syntax | undefined, error: Syntax | undefined): Exposure {
	const statements = statementsOf(body);
	const mentions = (error?.kind === "identifier" && bindingOf(error)?.references) || [];
	// `const message = error.message` carries the error on.
	const derived = mentions.flatMap((mention) => {
		const name = mention.closest((node) => node === body || node.kind === "variable_declarator")?.field("name");
		return (name?.kind === "identifier" && body?.contains(name) && bindingOf(name)?.references) || [];
	});
	const carriesError = (statement: Syntax): boolean =>
		[...mentions, ...derived].some((mention) => statement.contains(mention));
	const work = statements.filter((statement) => doesWork(statement) && !carriesError(statement));
	if (work.some((statement) => statement.kind === "return_statement" && statement.text.includes("(")))
		return Exposure.Recovered;
	const isShown = (statement: Syntax): boolean =>
		statement.kind === "return_statement" || /\.notify\b/.test(statement.text);
	if (
		statements.some(
			(statement) => statement.kind === "throw_statement" || (carriesError(statement) && isShown(statement)),
		)
	)
		return Exposure.Surfaces;
	return work.length > 0 ? Exposure.Recovered : Exposure.Swallowed;
}

/** What becomes of an error that is thrown in `node`, as far as its parent decides. `isCall` is for one thrown in a function that it calls. */
export function exposureAt(node: Syntax, isCall: boolean): Exposure {
	const { parent } = node;
	if (parent?.kind === "member_expression" && memberName(parent) === "catch") {
		const callback = parent.parent?.field("arguments")?.children[0];
		const error = callback && parametersOf(callback)[0];
		return exposureOfHandler(callback?.field("body"), error?.field("pattern") ?? error);
	}
	const handler = node.isField("try_statement", "body") ? parent?.field("handler") : undefined;
	if (!parent || !handler) return Exposure.Surfaces;
	const exposure = exposureOfHandler(handler.field("body"), handler.field("parameter"));
	if (node.children.length > NARROW)
		return isCall || exposure === Exposure.Surfaces ? Exposure.Surfaces : Exposure.Swallowed;
	return exposure === Exposure.Swallowed && isFollowedByAlternative(parent, node) ? Exposure.Recovered : exposure;
}
