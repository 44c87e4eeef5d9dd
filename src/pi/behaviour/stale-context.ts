// `pi` or `ctx` used after its session has ended. Since 0.69.0 that throws.
import { branchingsAround } from "../../analysis/conditions/branchings.ts";
import type { Node } from "../../analysis/syntax/file.ts";
import {
	closest,
	contains,
	exits,
	isAwaited,
	isFunction,
	keyOf,
	statementsAfter,
	textOf,
} from "../../analysis/syntax/nodes.ts";
import type { Rule, Usage, Worded } from "../../analysis/usage.ts";
import { handleUsesIn } from "./handle-uses.ts";
import { inListeners } from "./stale-listeners.ts";
import { inDetachedWork } from "./stale-promises.ts";
import { inTimers } from "./stale-timers.ts";

const COMMON = { code: "stale-context", version: "0.69.0", throws: true } as const;

export const STALE_CONTEXT_RULES: Rule[] = [
	{
		...COMMON,
		symbol: "newSession",
		severity: "error",
		advice: "Move this into the withSession callback, and use the context that it is given.",
		match: afterReplacement,
	},
	{
		...COMMON,
		throws: undefined,
		symbol: "setInterval",
		severity: "warning",
		advice: "Clear the timer in a session_shutdown handler.",
		snippet: [
			"timer = setInterval(tick, 1000);",
			'timer = setInterval(tick, 1000);\npi.on("session_shutdown", () => clearInterval(timer));',
		],
		match: inTimers,
	},
	{
		...COMMON,
		throws: undefined,
		symbol: "await",
		severity: "warning",
		advice: "Set a flag in a session_shutdown handler, and return after the await if it is set.",
		match: inDetachedWork,
	},
	{
		...COMMON,
		throws: undefined,
		symbol: "listener",
		severity: "warning",
		message:
			"This listener uses the session's context, and nothing removes it when the session ends. It then throws outside any handler, and crashes pi.",
		advice: "Close the socket or watcher in a session_shutdown handler.",
		match: inListeners,
	},
];

function afterReplacement(usage: Usage): Worded[] {
	const { meetings, conditions, routes } = usage;
	const { terms } = conditions;
	// A cancelled replacement leaves the old session alive.
	const assuming = conditions.assuming((node) => (keyOf(node) === "cancelled" ? terms.value(false) : undefined));
	return meetings
		.callsOf(/^ExtensionCommandContext\.(newSession|fork|switchSession|reload)$/)
		.flatMap(({ node: call, callee }) => {
			const method = callee.types[0]?.split(".")[1];
			const uses = isAwaited(call)
				? statementsRunAfter(call).flatMap((statement) => handleUsesIn(usage, statement))
				: [];
			const node = uses.find((use) => !terms.isNever(assuming.guardOf(use, assuming.top)));
			if (!node) return [];
			// Where both have conditions of their own, one may rule out the other.
			const fork = closest(call, ({ parent }) => contains(parent, node)) as Node;
			const conditionsOf = (place: Node): number =>
				branchingsAround(place).filter(({ condition }) => !terms.isCertain(assuming.termOfCondition(condition))).length;
			const isOpen = conditionsOf(call) > conditionsOf(fork) && conditionsOf(node) > conditionsOf(fork);
			const target = method === "newSession" ? "" : "target";
			const advice =
				method === "reload"
					? { advice: "Do this before ctx.reload(), and return right after it." }
					: {
							snippet: [
								`await ctx.${method}(${target});\nctx.ui.notify(text);`,
								`await ctx.${method}(${target && `${target}, `}{ withSession: async (ctx) => ctx.ui.notify(text) });`,
							] as [string, string],
						};
			const message = `${textOf(node)} is used after ctx.${method}(), which ends the session that it belongs to. ${isOpen ? "Then it throws" : "This throws"}.`;
			return [
				{
					node,
					symbol: method,
					message,
					...advice,
					...(isOpen && { severity: "warning" as const, throws: undefined }),
					routes: [routes.of(call)],
				},
			];
		});
}

function statementsRunAfter(call: Node): Node[] {
	const later: Node[] = [];
	for (let node = call; node.parent && !isFunction(node.parent); node = node.parent) {
		const { parent } = node;
		if (node.type === "ReturnStatement") break;
		if (parent.type !== "BlockStatement" && parent.type !== "SwitchCase") continue;
		later.push(...statementsAfter(node));
		if (exits(parent)) break;
	}
	return later;
}
