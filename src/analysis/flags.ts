// Carries the outcome of a feature test to where it is used later: through a flag, a field, a parameter or a result.
import { remember } from "../util/lists.ts";
import type { Conditions, Truth } from "./conditions.ts";
import { type Flow, placesOf } from "./flow.ts";
import { Fuel, type Slot, Value } from "./graph.ts";
import { isConstant, isFalsy } from "./recovery.ts";
import { enclosingFunction, returnsOf, type Syntax, unwrap } from "./syntax.ts";
import { resultSlot } from "./wiring/functions.ts";

export class Flags {
	private readonly flow: Flow;
	private readonly conditions: Conditions;
	private readonly values = new Map<Truth, Value>();

	constructor(flow: Flow, conditions: Conditions) {
		this.flow = flow;
		this.conditions = conditions;
	}

	/** What the tests whose outcome reaches this expression say. */
	truthAt(node: Syntax): Truth {
		const { values } = this.flow.slot(node);
		const truths = [...this.values].flatMap(([truth, flag]) => (values.has(flag) ? [truth] : []));
		return truths.length > 1 ? "either" : truths[0];
	}

	/** Follows the tests that these expressions are part of, then the tests of the flags that those set. */
	follow(tested: Syntax[]): void {
		const seen = new Set<Syntax>();
		for (let nodes = tested; nodes.length > 0; ) {
			for (const node of nodes) {
				seen.add(node);
				this.markOutcomes(wholeCondition(node), node);
			}
			this.flow.settle();
			nodes = placesOf([...this.values.values()]).filter((node) => !seen.has(node));
		}
	}

	private markOutcomes(condition: Syntax, tested: Syntax): void {
		const { flow } = this;
		const decision = condition.parent?.field("condition") === condition ? condition.parent : undefined;
		if (!decision && unwrap(condition) === unwrap(tested)) return;
		const truth = this.conditions.truthOf(condition);
		if (truth === undefined || !flow.isFirst(condition, "flag")) return;
		if (!decision) this.mark(flow.slot(condition), truth);
		else if (decision.kind === "ternary_expression")
			this.mark(flow.slot(decision), this.truthOfChoice(decision.children.slice(1)));
		else {
			const fn = enclosingFunction(decision);
			if (fn) this.mark(resultSlot(flow, fn), this.truthOfChoice(returnsOf(fn)));
			for (const assignment of decision.findAll("assignment_expression")) {
				const value = assignment.field("right");
				if (value?.kind === "true")
					this.mark(flow.slot(value), truth === "either" ? truth : !this.conditions.isInSkippedBranch(value));
			}
		}
	}

	/** Of values between which a feature test chooses, as in `pi.newer ? pi.newer() : undefined`. */
	private truthOfChoice(values: Syntax[]): Truth {
		const skipped = values.filter((value) => this.conditions.isInSkippedBranch(value));
		const taken = values.filter((value) => !skipped.includes(value));
		if (skipped.length === 0) return undefined;
		if (taken.length === 0) return values.some(isConstant) ? "either" : undefined;
		if (taken.every(isFalsy)) return skipped.every(isFalsy) ? undefined : false;
		if (skipped.every(isFalsy)) return taken.some(isFalsy) ? undefined : true;
		return values.every(isConstant) ? "either" : undefined;
	}

	private mark(slot: Slot, truth: Truth): void {
		if (truth === undefined) return;
		this.flow.add(
			slot,
			remember(this.values, truth, () => new Value("flag", undefined, "", Fuel.Full)),
		);
	}
}

/** The largest expression of operators around a node. */
export function wholeCondition(node: Syntax): Syntax {
	return node.closest(
		({ parent }) => !/^(unary|binary|parenthesized|as)_expression$/.test(parent?.kind ?? ""),
	) as Syntax;
}
