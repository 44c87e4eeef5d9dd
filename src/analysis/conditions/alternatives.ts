// Tells code that does a job in another way from code that only gives up or says so.
import type { Access, Flow } from "../flow/flow.ts";
import { Fuel } from "../flow/graph.ts";
import type { Meetings } from "../flow/meetings.ts";
import { descendants, type Node, type NodeOf } from "../syntax/file.ts";
import {
	alternativesOf,
	callOf,
	closest,
	contains,
	entryValue,
	isCall,
	isFunction,
	isJump,
	isNullish,
	keyOf,
	methodOf,
	statementsOf,
	stringValue,
	textOf,
	unwrap,
} from "../syntax/nodes.ts";
import { bindingOf, globalName, resolved } from "../syntax/scopes.ts";
import { takingOverFrom } from "./branchings.ts";

export interface Work {
	hasWork: boolean;
	uses: Access[];
}

/** The calls by which an extension tells the user something. */
const MESSAGES = ["notify", "setStatus"];

/** The simple statements in these, out of their blocks, `if` and `try`. */
export function stepsOf(nodes: (Node | null | undefined)[]): Node[] {
	return nodes.flatMap(statementsOf).flatMap((statement) => {
		if (statement.type === "TryStatement") return stepsOf([statement.block]);
		if (statement.type === "IfStatement") return stepsOf([statement.consequent, statement.alternate]);
		if (statement.type === "BlockStatement" || statement.type === "SwitchCase") return stepsOf([statement]);
		return isIdle(statement) ? [] : [statement];
	});
}

function isIdle(statement: Node): boolean {
	if (statement.type === "ExpressionStatement") return isConstant(statement.expression);
	return statement.type === "VariableDeclaration" && statement.declarations.every(({ init }) => isConstant(init));
}

/** What a step computes: the value that it returns or assigns, or its expression. */
export function computedBy(step: Node): Node | undefined {
	if (isJump(step) || step.type === "EmptyStatement")
		return step.type === "ReturnStatement" && step.argument ? unwrap(step.argument) : undefined;
	const value = unwrap(step.type === "ExpressionStatement" ? step.expression : step);
	return value.type === "AssignmentExpression" ? unwrap(value.right) : value;
}

/** A literal, a text, or a list or an object of those. */
export function isConstant(node: Node | null | undefined, depth = 0): boolean {
	const value = node && resolved(node);
	if (!value || isNullish(value) || value.type === "Literal" || value.type === "TemplateLiteral") return true;
	if (value.type === "UnaryExpression") return isConstant(value.argument, depth);
	// A named one that is empty is there to be filled.
	const parts =
		value.type === "ArrayExpression"
			? value.elements
			: value.type === "ObjectExpression"
				? value.properties.map((entry) => entryValue(entry) ?? entry)
				: undefined;
	return (
		!!parts &&
		depth < 4 &&
		(value === unwrap(node) || parts.length > 0) &&
		parts.every((part) => isConstant(part, depth + 1))
	);
}

export class Alternatives {
	private readonly flow: Flow;
	private readonly meetings: Meetings;

	constructor(flow: Flow, meetings: Meetings) {
		this.flow = flow;
		this.meetings = meetings;
	}

	workIn(nodes: Node[]): Work {
		const work = stepsOf(nodes).filter((step) => this.isWork(step));
		return { hasWork: work.length > 0, uses: this.usesIn(work) };
	}

	isWork(step: Node): boolean {
		const value = computedBy(step);
		return !!value && !alternativesOf(value).every((part) => isConstant(part) || this.isMessage(part));
	}

	/** A call that is given words, and asks nothing of pi but to show them. */
	private isMessage(node: Node): boolean {
		if (!isCall(node) || this.flow.importsByNode.has(node)) return false;
		const name = globalName(node.callee) ?? "";
		if (name.startsWith("console.") || name.startsWith("process.std")) return true;
		if (this.flow.accesses.has(unwrap(node.callee))) return MESSAGES.includes(methodOf(node) ?? "");
		const isGivenWords = node.arguments.some(
			(argument) => argument.type === "TemplateLiteral" || stringValue(argument) !== undefined,
		);
		const isUsedAsValue = closest(node.parent, (outer) => unwrap(outer) !== node)?.type !== "ExpressionStatement";
		const isOnlyWords = node.arguments.length > 0 && node.arguments.every((argument) => isConstant(argument));
		return (isOnlyWords || (isGivenWords && !isUsedAsValue)) && this.usesIn([node]).length === 0;
	}

	/** These nodes, and the bodies of the extension's functions that they call. */
	withHelpers(nodes: Node[]): Node[] {
		const calls = nodes.flatMap((node) => descendants(node, (inner) => !isFunction(inner)).filter(isCall));
		return [
			...nodes,
			...calls.flatMap(({ callee }) =>
				this.flow.accesses.has(unwrap(callee)) ? [] : this.flow.functionsOf(callee, Fuel.Data),
			),
		];
	}

	/** The functions of pi's that are called there for more than a message. */
	private usesIn(nodes: Node[]): Access[] {
		const accesses = this.withHelpers(nodes).flatMap((node) => this.meetings.accessesIn(node));
		return accesses.filter(({ node, name }) => callOf(node) && !MESSAGES.includes(name));
	}

	/**
	 * What becomes of an error from `attempt` in the body of a `catch`. Undefined where it is only thrown again.
	 * Its work must give what the attempt would have, or use pi as the attempt does: anything else is cleaning up.
	 */
	handlerOf(
		body: Node | null,
		error: Node | null | undefined,
		attempt: Node,
	): (Work & { showsTheError: boolean }) | undefined {
		const own = stepsOf([body]);
		const reports = stepsThatCarry(error, own);
		const statement = attempt.parent as NodeOf<"TryStatement">;
		const later =
			statement.type === "TryStatement" && !own.some(isJump) ? stepsOf(takingOverFrom(attempt, statement)) : [];
		const work = [...own, ...later].filter((step) => !reports.includes(step) && this.isWork(step));
		const givesAValue = (step: Node): boolean => {
			const expression = step.type === "ExpressionStatement" ? step.expression : undefined;
			if (!expression)
				return (
					step.type === "ReturnStatement" || (!step.type.endsWith("Statement") && step.type !== "VariableDeclaration")
				);
			return expression.type === "AssignmentExpression" && assignmentsIn(attempt).includes(textOf(expression.left));
		};
		const returnsTheError = reports.some(givesAValue);
		const hasWork = work.some(givesAValue) && !returnsTheError;
		const uses = this.usesIn(work);
		const rethrows = own.some(({ type }) => type === "ThrowStatement");
		if (rethrows && !hasWork && uses.length === 0) return undefined;
		const isReturned = reports.some(({ type }) => type === "ReturnStatement") && !work.some(givesAValue);
		return {
			hasWork,
			uses,
			showsTheError: rethrows || isReturned || own.some((step) => this.showsAnError(step, reports.includes(step))),
		};
	}

	private showsAnError(step: Node, carriesIt: boolean): boolean {
		// That field of a message is how a provider's stream fails.
		const target =
			step.type === "ExpressionStatement" && step.expression.type === "AssignmentExpression"
				? step.expression.left
				: undefined;
		if (carriesIt && keyOf(target) === "errorMessage") return true;
		const notices = this.withHelpers([step])
			.flatMap((node) => this.meetings.accessesIn(node))
			.filter(({ name }) => name === "notify");
		return notices.some(({ node }) => carriesIt || stringValue(callOf(node)?.arguments[1]) === "error");
	}
}

function assignmentsIn(node: Node): string[] {
	return descendants(node).flatMap((inner) => (inner.type === "AssignmentExpression" ? textOf(inner.left) : []));
}

function stepsThatCarry(error: Node | null | undefined, steps: Node[]): Node[] {
	const mentions: Node[] = [...(bindingOf(error)?.references ?? [])];
	// `const message = error.message` carries the error on.
	for (const step of steps) {
		for (const { id } of step.type === "VariableDeclaration" && mentions.some((mention) => contains(step, mention))
			? step.declarations
			: [])
			mentions.push(...(bindingOf(id)?.references ?? []));
	}
	return steps.filter((step) => mentions.some((mention) => contains(step, mention)));
}
