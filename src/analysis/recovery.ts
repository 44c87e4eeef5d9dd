// Tells a fallback that does the job from code that only gives up or reports.
import { assignedTo, bindingOf } from "./scopes.ts";
import {
	argumentsOf,
	calleeOf,
	isFunction,
	isNullish,
	memberName,
	parametersOf,
	type Syntax,
	unwrap,
} from "./syntax.ts";

/** What happens to an error: nobody can have one, a fallback takes over, it is dropped, or the user sees it. */
export const Exposure = { Unreachable: 0, Recovered: 1, Swallowed: 2, Surfaces: 3 } as const;
export type Exposure = (typeof Exposure)[keyof typeof Exposure];

/** A longer `try` guards against failure in general, not against one missing API. */
export function isNarrow(attempt: Syntax): boolean {
	return attempt.children.length <= 4;
}

function statementsOf(node: Syntax | undefined): Syntax[] {
	if (node?.kind === "else_clause") return statementsOf(node.children[0]);
	return node?.kind === "statement_block" ? node.children : node ? [node] : [];
}

export function statementsAfter(statement: Syntax): Syntax[] {
	const siblings = statement.parent?.children ?? [];
	return siblings.slice(siblings.indexOf(statement) + 1);
}

export function isConstant(node: Syntax | undefined): boolean {
	const written = node && unwrap(node);
	const named = written?.kind === "identifier" ? bindingOf(written)?.constant : undefined;
	const value = named ? unwrap(named) : written;
	return (
		!value ||
		isNullish(value) ||
		/^(string|number|true|false)$/.test(value.kind) ||
		(!named && /^(\[\s*\]|\{\s*\}|![01])$/.test(value.text))
	);
}

export function isFalsy(node: Syntax): boolean {
	return isNullish(node) || /^(false|!1)$/.test(unwrap(node).text);
}

/** What a statement computes: the value that it returns, assigns or declares, or its expression. */
function computedBy(statement: Syntax): Syntax | undefined {
	const inner = /^(expression|return)_statement$/.test(statement.kind) ? statement.children[0] : statement;
	const value = inner?.kind === "assignment_expression" ? inner.field("right") : inner;
	return value && unwrap(value);
}

function isMessage(statement: Syntax): boolean {
	const call = computedBy(statement);
	const callee = call?.kind === "call_expression" ? unwrap(calleeOf(call) ?? call) : undefined;
	return (
		!!callee &&
		(/^(console|process\.std)/.test(callee.text) ||
			/^(notify|error|info|setStatus)$|^(log|warn|debug|trace)(?![a-z])|[a-z](Log|Warning|Debug)$/.test(
				memberName(callee) ?? callee.text,
			))
	);
}

/** Whether a branch only throws, or tells the user and gives up. */
export function complains(branch: Syntax | undefined): boolean {
	return (
		!hasWork(branch) &&
		statementsOf(branch).some((statement) => statement.kind === "throw_statement" || isMessage(statement))
	);
}

/** Whether any statement of a branch or a body does work. */
export function hasWork(branch: Syntax | undefined): boolean {
	return statementsOf(branch).some(doesWork);
}

/** Whether a statement, or an arrow function's expression, does more than give up or say so. */
function doesWork(statement: Syntax): boolean {
	if (/^(throw|continue|break|empty)_statement$/.test(statement.kind) || isMessage(statement)) return false;
	return !isConstant(computedBy(statement));
}

/** Whether other code takes over when `block`, a part of `statement`, does not get to run. */
export function isFollowedByAlternative(statement: Syntax, block: Syntax | undefined): boolean {
	const leavesBlock = (kind: string, isTarget: (node: Syntax) => boolean): boolean =>
		!!block?.findAll(kind).some((jump) => !block.contains(jump.closest(isTarget) ?? jump.file.root));
	const returnsEarly =
		leavesBlock("return_statement", isFunction) ||
		leavesBlock("continue_statement", ({ kind }) => /^(for|for_in|while|do)_statement$/.test(kind));
	if (returnsEarly && statementsAfter(statement).some(doesWork)) return true;
	return !!block?.findAll("assignment_expression").some((assignment) => {
		const left = assignment.field("left") as Syntax;
		const binding = left.kind === "identifier" ? bindingOf(left) : undefined;
		const values = [binding?.declarations[0]?.parent?.field("value"), ...(binding?.writes.map(assignedTo) ?? [])];
		return values.some((value) => value && !block.contains(value) && !isConstant(value));
	});
}

/** The simple statements of a handler, out of their `if` and `try`. */
function stepsOf(node: Syntax | undefined): Syntax[] {
	return statementsOf(node).flatMap((statement) => {
		if (statement.kind === "try_statement") return stepsOf(statement.field("body"));
		if (statement.kind !== "if_statement") return [statement];
		return [...stepsOf(statement.field("consequence")), ...stepsOf(statement.field("alternative"))];
	});
}

/** `{ ok: false }`, `done(null)` or `fail("no key")`: it passes on only the news of a failure. */
function onlyGivesUp(value: Syntax | undefined): boolean {
	if (value?.kind === "object")
		return value.children.every((entry) => entry.kind === "pair" && isConstant(entry.field("value")));
	const args = value?.kind === "call_expression" ? argumentsOf(value) : [];
	return args.every(isConstant) && args.some((argument) => isNullish(argument) || argument.text.includes(" "));
}

function stepsThatCarry(error: Syntax | undefined, body: Syntax | undefined): Syntax[] {
	const mentions = (error?.kind === "identifier" && bindingOf(error)?.references) || [];
	// `const message = error.message` carries the error on.
	const derived = mentions.flatMap((mention) => {
		const name = mention.closest((node) => node === body || node.kind === "variable_declarator")?.field("name");
		return (name?.kind === "identifier" && body?.contains(name) && bindingOf(name)?.references) || [];
	});
	return stepsOf(body).filter((step) => [...mentions, ...derived].some((mention) => step.contains(mention)));
}

/** `body` is that of a `catch` clause or of a promise's `catch` callback, and `attempt` the code that it guards. */
function exposureOfHandler(body: Syntax | undefined, error: Syntax | undefined, attempt: Syntax): Exposure {
	const steps = stepsOf(body);
	const reports = stepsThatCarry(error, body);
	const targetOf = (step: Syntax): string | undefined => step.children[0]?.field("left")?.text;
	const work = steps.filter((step) => {
		const target = targetOf(step);
		const isBookkeeping = !!target && !attempt.text.includes(target);
		return doesWork(step) && !reports.includes(step) && !onlyGivesUp(computedBy(step)) && !isBookkeeping;
	});
	const givesAValue = (step: Syntax): boolean => step.kind === "return_statement" || !!targetOf(step);
	if (work.some((step) => givesAValue(step) && step.text.includes("("))) return Exposure.Recovered;
	const isShown = (step: Syntax): boolean =>
		step.kind === "throw_statement" ||
		(reports.includes(step)
			? step.kind === "return_statement" || /\.(notify|errorMessage)\b/.test(step.text)
			: work.length === 0 && /\.notify\(.*["']error["']\s*\)/s.test(step.text));
	if (steps.some(isShown)) return Exposure.Surfaces;
	// A handler that keeps the error or hands it on is cleaning up after a failure.
	const isFailure = reports.some((step) => step.kind === "expression_statement" && !isMessage(step));
	return work.some((step) => givesAValue(step) || !isFailure) ? Exposure.Recovered : Exposure.Swallowed;
}

function returnsTheError(handler: Syntax): boolean {
	const reports = stepsThatCarry(handler.field("parameter"), handler.field("body"));
	return reports.some(({ kind }) => kind === "return_statement");
}

/** What becomes of an error that is thrown in `node`, as far as its parent decides. `isCall` is for one thrown in a function that it calls. */
export function exposureAt(node: Syntax, isCall: boolean): Exposure {
	const { parent } = node;
	const method = parent?.kind === "member_expression" ? memberName(parent) : undefined;
	const callbacks = method === "catch" || method === "then" ? argumentsOf(parent?.parent as Syntax) : [];
	const callback = callbacks[method === "then" ? 1 : 0];
	if (callback) {
		const [error] = parametersOf(callback);
		return exposureOfHandler(callback.field("body"), error?.field("pattern") ?? error, node);
	}
	const handler = node.isField("try_statement", "body") ? parent?.field("handler") : undefined;
	if (!parent || !handler) return Exposure.Surfaces;
	const exposure = exposureOfHandler(handler.field("body"), handler.field("parameter"), node);
	// A caller that passes the error on with its fallback guards against failure in general.
	if (isCall && exposure === Exposure.Recovered && returnsTheError(handler)) return Exposure.Swallowed;
	if (!isNarrow(node)) return isCall || exposure === Exposure.Surfaces ? Exposure.Surfaces : Exposure.Swallowed;
	return exposure === Exposure.Swallowed && isFollowedByAlternative(parent, node) ? Exposure.Recovered : exposure;
}

/** Whether control never runs off the end of a statement. */
export function exits(statement: Syntax | undefined): boolean {
	if (statement?.kind === "statement_block" || statement?.kind === "else_clause")
		return exits(statement.children.at(-1));
	if (statement?.kind === "if_statement")
		return exits(statement.field("consequence")) && exits(statement.field("alternative"));
	if (statement?.kind === "try_statement") return exits(statement.field("body"));
	return /^(return|throw|continue|break)_statement$/.test(statement?.kind ?? "");
}
