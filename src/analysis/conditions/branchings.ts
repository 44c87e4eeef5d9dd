// The decisions that lead to a piece of code inside its function, as the syntax shows them.
import { remember } from "../../util/lists.ts";
import { descendants, fileOf, type Node, type NodeOf, within } from "../syntax/file.ts";
import {
	enclosingFunction,
	exits,
	isFunction,
	isJump,
	isOptional,
	statementsAfter,
	statementsOf,
	unwrap,
	wrapped,
} from "../syntax/nodes.ts";
import { assignedTo, bindingOf } from "../syntax/scopes.ts";

export type Condition =
	| { kind: "truthy" | "nullish"; node: Node }
	/** The code in `node`, a `try` block, throws. */
	| { kind: "fails"; node: Node }
	| { kind: "equals"; node: Node; other: Node }
	| { kind: "not"; of: Condition }
	| { kind: "all" | "any"; of: Condition[] };

export interface Branching {
	condition: Condition;
	/** The code that runs where the condition does not hold. */
	otherwise(): Node[];
}

const NEVER: Condition = { kind: "any", of: [] };
const not = (of: Condition): Condition => ({ kind: "not", of });
const truthy = (node: Node): Condition => ({ kind: "truthy", node });

export function branchingsAround(node: Node): Branching[] {
	const found: Branching[] = [];
	for (let child = node; child.parent && !isFunction(child.parent); child = child.parent)
		found.push(...branchingsAt(child, child.parent));
	return found;
}

function branchingsAt(child: Node, parent: Node): Branching[] {
	switch (parent.type) {
		case "IfStatement":
		case "ConditionalExpression":
			return child === parent.test ? [] : [sideOf(parent, child === parent.consequent)];
		case "WhileStatement":
		case "ForStatement":
			return child === parent.body && parent.test ? [{ condition: truthy(parent.test), otherwise: () => [] }] : [];
		case "LogicalExpression":
			return child === parent.right ? [rightOf(parent)] : [];
		case "CallExpression":
			return parent.optional && child !== parent.callee
				? [{ condition: truthy(parent.callee), otherwise: () => replacementsOf(parent) }]
				: [];
		case "TryStatement":
			return child === parent.handler
				? [{ condition: { kind: "fails", node: parent.block }, otherwise: () => [parent.block] }]
				: [];
		case "SwitchStatement":
			return child.type === "SwitchCase"
				? [{ condition: entering(child, parent), otherwise: () => parent.cases.filter((other) => other !== child) }]
				: [];
		case "BlockStatement":
		case "Program":
		case "SwitchCase":
			return earlyExitsIn(parent).filter(({ statement }) => statement.end <= child.start);
		default:
			return [];
	}
}

/** One of the two ways out of an `if` or a `?:`. */
export function sideOf(decision: NodeOf<"IfStatement" | "ConditionalExpression">, isConsequent: boolean): Branching {
	const { test, consequent, alternate } = decision;
	const [taken, other] = isConsequent ? [consequent, alternate] : [alternate, consequent];
	return {
		condition: isConsequent ? truthy(test) : not(truthy(test)),
		otherwise: () => [...(other ? [other] : []), ...(taken && !exits(other) ? takingOverFrom(taken, decision) : [])],
	};
}

function rightOf(node: NodeOf<"LogicalExpression">): Branching {
	const left = unwrap(node.left);
	if (node.operator === "&&") return { condition: truthy(left), otherwise: () => replacementsOf(node) };
	// `pi.newer?.() ?? older()` means the first to do the job.
	const tested = left.type === "CallExpression" && isOptional(left) ? left.callee : left;
	const condition: Condition = node.operator === "??" ? { kind: "nullish", node: tested } : not(truthy(tested));
	return { condition, otherwise: () => [left] };
}

function replacementsOf(node: Node): Node[] {
	const { parent } = wrapped(node);
	return parent?.type === "LogicalExpression" && parent.operator !== "&&" && parent.left === wrapped(node)
		? [parent.right]
		: [];
}

/** What does the job when `block`, a part of `statement`, does not: the code that it would have skipped or overridden. */
export function takingOverFrom(block: Node, statement: Node): Node[] {
	const fn = enclosingFunction(block);
	const leaves = exits(block) || within(fileOf(block).returns, block).some((jump) => enclosingFunction(jump) === fn);
	const otherValues = descendants(block, (node) => !isFunction(node)).flatMap((node) => {
		const binding = node.type === "AssignmentExpression" ? bindingOf(node.left) : undefined;
		const declarator = binding?.declarations[0]?.parent;
		const initial = declarator?.type === "VariableDeclarator" ? declarator.init : undefined;
		return [initial, ...(binding?.writes.map(assignedTo) ?? [])].flatMap((value) =>
			value && (value.start < block.start || value.end > block.end) && enclosingFunction(value) === fn ? [value] : [],
		);
	});
	return [...(leaves ? statementsAfter(statement) : []), ...otherValues];
}

function entering(branch: NodeOf<"SwitchCase">, { discriminant, cases }: NodeOf<"SwitchStatement">): Condition {
	const matches = ({ test }: NodeOf<"SwitchCase">): Condition =>
		test ? { kind: "equals", node: discriminant, other: test } : NEVER;
	const index = cases.indexOf(branch);
	const first = cases.slice(0, index).findLastIndex(exits) + 1;
	const ways = cases.slice(first, index + 1);
	// A constant matches one case at most. `switch (true)` takes the first of several.
	const rivals = ways.some(({ test }) => !test)
		? cases.filter((other) => !ways.includes(other))
		: discriminant.type === "Literal"
			? cases.slice(0, first)
			: [];
	const own: Condition[] = ways.some(({ test }) => !test) ? [] : [{ kind: "any", of: ways.map(matches) }];
	return { kind: "all", of: [...own, ...rivals.map((rival) => not(matches(rival)))] };
}

const earlyExits = new WeakMap<Node, (Branching & { statement: Node })[]>();

function earlyExitsIn(block: Node): (Branching & { statement: Node })[] {
	return remember(earlyExits, block, () =>
		statementsOf(block).flatMap((statement) => {
			const condition = passing(statement);
			return condition ? [{ statement, condition, otherwise: () => [statement] }] : [];
		}),
	);
}

/** When control gets past a statement. Undefined where it always does. */
function passing(statement: Node | null | undefined): Condition | undefined {
	if (!statement) return undefined;
	if (isJump(statement)) return NEVER;
	if (statement.type === "BlockStatement") {
		const parts = earlyExitsIn(statement).map(({ condition }) => condition);
		return parts.length > 0 ? { kind: "all", of: parts } : undefined;
	}
	if (statement.type === "TryStatement")
		return either({ kind: "fails", node: statement.block }, statement.handler?.body, statement.block);
	return statement.type === "IfStatement"
		? either(truthy(statement.test), statement.consequent, statement.alternate)
		: undefined;
}

function either(test: Condition, whenTrue: Node | undefined, whenFalse: Node | null): Condition | undefined {
	const [first, second] = [passing(whenTrue), passing(whenFalse)];
	if (!first && !second) return undefined;
	const way = (taken: Condition, rest: Condition | undefined, branch: Node | null | undefined): Condition[] =>
		exits(branch) ? [] : [rest ? { kind: "all", of: [taken, rest] } : taken];
	return { kind: "any", of: [...way(test, first, whenTrue), ...way(not(test), second, whenFalse)] };
}
