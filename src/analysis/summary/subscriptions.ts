// The events that the extension listens to, and how far the handlers of other events do the same job.
import type { Subscription } from "../../model/summary.ts";
import { groupBy, remember } from "../../util/lists.ts";
import { isConstant, stepsOf } from "../conditions/alternatives.ts";
import type { PiCall } from "../flow/flow.ts";
import { Fuel } from "../flow/graph.ts";
import { SUBSCRIBE, textOfString } from "../flow/wiring/pi.ts";
import { descendants, type Node } from "../syntax/file.ts";
import { closest, type Fn, headOf, isCall, isFunction, keyOf, methodOf, unwrap } from "../syntax/nodes.ts";
import { bindingOf, globalName } from "../syntax/scopes.ts";
import type { Usage } from "../usage.ts";

export interface Listening {
	event: string;
	literal: Node;
	call: PiCall;
}

export class Subscriptions {
	readonly all: Listening[];
	private readonly usage: Usage;
	private readonly jobs = new Map<string, Set<string>>();
	private readonly ids = new Map<unknown, number>();

	constructor(usage: Usage) {
		this.usage = usage;
		this.all = usage.meetings
			.callsOf(SUBSCRIBE)
			.flatMap((call) =>
				usage.flow.stringsOf(call.args[0]).map((literal) => ({ event: textOfString(literal), literal, call })),
			);
	}

	jobOf({ event, call }: Listening): Subscription["job"] {
		const handlers = this.usage.flow.functionsOf(call.args[1]);
		const steps = [...this.stepsOf(handlers, 0)];
		// The extension's own functions say most about what a handler is for.
		const own = steps.filter((step) => step.startsWith("own"));
		const covered = [...groupBy(this.all, (other) => other.event)].flatMap(([other, listenings]) => {
			if (other === event) return [];
			const done = remember(this.jobs, other, () =>
				this.stepsOf(
					listenings.flatMap(({ call }) => this.usage.flow.functionsOf(call.args[1])),
					3,
				),
			);
			const share = (some: string[]): number => some.filter((step) => done.has(step)).length / (some.length || 1);
			return [[other, Math.max(share(own), share(steps))] as const];
		});

		return {
			onlyResets: handlers.length > 0 && handlers.every((fn) => this.onlyResets(fn, 0)),
			covered: Object.fromEntries(covered),
		};
	}

	/** What these functions call and assign to, with what the extension's functions among those do, `depth` levels down. */
	private stepsOf(functions: Fn[], depth: number, steps = new Set<string>()): Set<string> {
		const { flow } = this.usage;
		const idOf = (thing: unknown): number => remember(this.ids, thing, () => this.ids.size);
		for (const node of functions.flatMap((fn) => descendants(fn))) {
			if (node.type === "AssignmentExpression") steps.add(`set ${keyOf(node.left) ?? idOf(bindingOf(node.left))}`);
			if (!isCall(node)) continue;
			const [first] = node.arguments;
			const callee =
				first?.type === "Identifier" && globalName(node.callee) === "setTimeout" ? first : unwrap(node.callee);
			const [called] = callee.type === "Identifier" ? flow.functionsOf(callee, Fuel.Flag) : [];
			if (!called) steps.add(`call ${keyOf(callee) ?? globalName(callee) ?? idOf(bindingOf(callee))}`);
			// A call with another number of arguments may do something else.
			const step = called && `own ${idOf(called)} ${callee === first ? 0 : node.arguments.length}`;
			if (step && !steps.has(step) && steps.add(step) && depth > 0) this.stepsOf([called], depth - 1, steps);
		}
		return steps;
	}

	private onlyResets(fn: Fn, depth: number): boolean {
		const isFactoryState = (node: Node): boolean => !!closest(bindingOf(rootOf(node))?.scope, isFunction);
		const steps = stepsOf([fn.body]);
		return (
			steps.length > 0 &&
			steps.every((step) => {
				const action = unwrap(step.type === "ExpressionStatement" ? step.expression : step);
				if (action.type === "AssignmentExpression") return isFactoryState(action.left) && isConstant(action.right);
				if (!isCall(action) || action.arguments.length > 0) return false;
				if (methodOf(action) === "clear") return isFactoryState(action.callee);
				const helpers = depth < 2 ? this.usage.flow.functionsOf(action.callee, Fuel.Name) : [];
				return helpers.length > 0 && helpers.every((helper) => this.onlyResets(helper, depth + 1));
			})
		);
	}
}

function rootOf(node: Node): Node {
	const head = headOf(unwrap(node));
	return head ? rootOf(head) : unwrap(node);
}
