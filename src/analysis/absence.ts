// What comes of reading a name that this pi lacks. The read gives `undefined`, and this follows it to where it is used.
import type { Conditions } from "./conditions.ts";
import { wholeCondition } from "./flags.ts";
import type { Flow } from "./flow.ts";
import { Fuel, type Slot, Value } from "./graph.ts";
import type { Reach } from "./reach.ts";
import { Exposure, exits, hasWork, isConstant, isFollowedByAlternative } from "./recovery.ts";
import { calleeOf, callOf, headOf, isMember, isNullish, operatorOf, type Syntax, wrapped } from "./syntax.ts";
import { shortCircuits } from "./wiring/expressions.ts";

/**
 * Most telling first:
 * - `throws`: it is called, extended or read from.
 * - `falls-back`: it is tested, and other code does the job.
 * - `gives-up`: it is compared with a value, so a handler always returns before its work.
 * - `never-matches`: it is compared with a value.
 * - `defaults`: a constant takes its place.
 * - `skips`: it is tested or used with `?.`, and nothing takes its place.
 * - `leaks`: `undefined` is passed on as if it were the real thing.
 */
const EFFECTS = ["throws", "falls-back", "gives-up", "never-matches", "defaults", "skips", "leaks", "unused"] as const;
export type Effect = (typeof EFFECTS)[number];

export interface Consequence {
	effect: Effect;
	exposure: Exposure;
	/** Where the effect happens. */
	site: Syntax;
}

interface Analyses {
	flow: Flow;
	conditions: Conditions;
	reach: Reach;
}

/** Mark every missing name before asking about any: one's feature test can guard another. */
export function markMissing(flow: Flow, node: Syntax): Value {
	const missing = new Value("missing", node, "", Fuel.Full);
	flow.add(flow.slot(node), missing);
	return missing;
}

export function consequenceOf(analyses: Analyses, missing: Value): Consequence {
	const { flow, conditions, reach } = analyses;
	const origin = missing.node as Syntax;
	const found: Consequence[] = [];
	const reached = new Map<Slot, { isOptional: boolean }>([[flow.slot(origin), { isOptional: false }]]);
	for (const [slot, { isOptional }] of reached) {
		const { node } = slot;
		if (node && conditions.isInSkippedBranch(node)) {
			found.push({ effect: "unused", exposure: Exposure.Recovered, site: node });
			continue;
		}
		const onward = [...(slot.targets ?? [])].filter((target) => target.values.has(missing) && !slot.replacesMissing);
		const outer = node?.parent;
		if (outer && headOf(outer) === node && shortCircuits(flow, outer, missing)) {
			reached.set(flow.slot(outer), { isOptional: true });
			continue;
		}
		const effect = slot.replacesMissing ? "falls-back" : node && effectAt(analyses, node, onward.length > 0);
		if (effect)
			found.push({
				effect: effect === "leaks" && isOptional ? "skips" : effect,
				exposure: Exposure.Surfaces,
				site: node ?? origin,
			});
		else for (const target of onward) if (!reached.has(target)) reached.set(target, { isOptional });
	}
	for (const effect of EFFECTS) {
		let best: Consequence | undefined;
		for (const { site, exposure: limit } of found.filter((candidate) => candidate.effect === effect)) {
			const exposure = Math.min(
				limit,
				effect === "throws" ? reach.exposureOf(site) : reach.reachOf(site),
				reach.reachOf(origin),
			) as Exposure;
			if (exposure > (best?.exposure ?? Exposure.Unreachable)) best = { effect, exposure, site };
			if (exposure === Exposure.Surfaces) break;
		}
		if (best) return best;
	}
	return { effect: "unused", exposure: Exposure.Unreachable, site: origin };
}

function effectAt(analyses: Analyses, node: Syntax, goesOn: boolean): Effect | undefined {
	const { flow, conditions } = analyses;
	const { parent } = node;
	if (node.kind === "object_pattern" || node.kind === "array_pattern") return "throws";
	if (!parent || wrapped(node) !== node || /_specifier$/.test(node.kind) || /_specifier$/.test(parent.kind))
		return undefined;
	const operator = operatorOf(parent);
	// A field that is also given a function elsewhere is a polyfill.
	if (callOf(node))
		return flow.valuesOf(node).some(({ kind }) => kind === "function" || kind === "pi") ? "falls-back" : "throws";
	const isIterated =
		node.isField("for_in_statement", "right") || (parent.kind === "spread_element" && parent.parent?.kind !== "object");
	const isExtended = parent.kind === "extends_clause" || parent.kind === "class_heritage";
	const isRightOperand = (operator === "instanceof" || operator === "in") && parent.field("right") === node;
	if ((isMember(parent) && headOf(parent) === node) || isIterated || isExtended || isRightOperand) return "throws";
	if (
		parent.kind === "binary_expression" &&
		parent.field("left") === node &&
		(operator === "??" || operator === "||")
	) {
		return isConstant(parent.field("right")) ? "defaults" : "falls-back";
	}
	const isEquality = /^[=!]==?$/.test(operator ?? "");
	if (node.isField("switch_statement", "value")) return "never-matches";
	if (isEquality && !parent.children.some(isNullish))
		return comparisonEffect(analyses, parent, node.kind === "call_expression");
	const isTest =
		isEquality ||
		operator === "!" ||
		operator === "typeof" ||
		operator === "instanceof" ||
		parent.field("condition") === node ||
		(operator === "&&" && parent.field("left") === node);
	if (isTest) return testEffect(conditions, node);
	const call = parent.kind === "arguments" ? parent.parent : undefined;
	if (call && /^(Array\.isArray|Boolean)$/.test(calleeOf(call)?.text ?? "")) return testEffect(conditions, call);
	return goesOn || /_pattern$/.test(node.kind) ? undefined : "leaks";
}

function comparisonEffect({ flow, conditions }: Analyses, comparison: Syntax, isOptionalCall: boolean): Effect {
	// `pi.newer?.() !== false` chooses what absence means.
	if (isOptionalCall && comparison.children.some(({ kind }) => kind === "true" || kind === "false")) return "defaults";
	const condition = wholeCondition(comparison);
	const decision = condition.parent as Syntax;
	const branch = decision.kind === "if_statement" ? decision.field("consequence") : undefined;
	if (!exits(branch) || hasWork(branch)) return "never-matches";
	// An exit that is never taken loses nothing.
	if (conditions.truthOf(comparison) === false) return "defaults";
	// A helper's caller may have another way. A handler's is pi.
	const isAtTopOfHandler = flow.handovers.some(({ value }) => value.node === decision.parent?.parent);
	return isAtTopOfHandler && conditions.truthOf(condition) === true ? "gives-up" : "never-matches";
}

/** Whether something else does the job when this test finds the name missing. */
function testEffect(conditions: Conditions, test: Syntax): Effect {
	const condition = wholeCondition(test);
	const decision = condition.parent as Syntax;
	if (decision.kind === "expression_statement" || decision.kind === "spread_element") return "skips";
	const truth = conditions.truthOf(condition);
	if (decision.field("condition") !== condition || typeof truth !== "boolean") return "falls-back";
	const taken = decision.field(truth ? "consequence" : "alternative");
	const hasAlternative = taken ? hasWork(taken) : isFollowedByAlternative(decision, decision.field("consequence"));
	return hasAlternative ? "falls-back" : "skips";
}
