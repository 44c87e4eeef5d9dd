// `pi` or `ctx` used after its session has ended. Since 0.69.0 that throws.
import { branchingsAround } from "../../analysis/conditions/branchings.ts";
import { Fuel } from "../../analysis/flow/graph.ts";
import { piValuesIn } from "../../analysis/flow/pi-values.ts";
import { descendants, type Node } from "../../analysis/syntax/file.ts";
import {
	closest,
	contains,
	enclosingFunction,
	exits,
	type Fn,
	isAwaited,
	isCall,
	isFunction,
	keyOf,
	methodOf,
	statementsAfter,
	textOf,
	wrapped,
} from "../../analysis/syntax/nodes.ts";
import { isTarget, resolved } from "../../analysis/syntax/scopes.ts";
import type { Rule, Usage, Worded } from "../../analysis/usage.ts";
import { handleOf } from "../../model/handles.ts";
import { Shutdown } from "./shutdown.ts";

const COMMON = { code: "stale-context", version: "0.69.0", throws: true } as const;
/** A shorter wait hardly ever spans the end of a session. */
const LONG_DELAY_MS = 1000;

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
		symbol: "await",
		severity: "warning",
		advice: "Set a flag in a session_shutdown handler, and return after the await if it is set.",
		match: inDetachedWork,
	},
];

/** The reads from `pi` or `ctx` that a node makes itself, and not in a function inside it. */
function handleUsesIn({ meetings }: Usage, scope: Node): Node[] {
	const fn = closest(scope, isFunction);
	const isOfHandle = (types: string[]): boolean =>
		types.length > 0 && types.every((type) => ["pi", "ctx"].includes(handleOf(type) ?? ""));
	return meetings
		.accessesIn(scope)
		.flatMap(({ node, receiver, name }) =>
			enclosingFunction(node) === fn &&
			name !== "events" &&
			isOfHandle(piValuesIn(receiver).flatMap(({ types }) => types.filter((type) => !type.includes("("))))
				? node
				: [],
		);
}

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

function isCaught(node: Node): boolean {
	const outer = closest(
		node,
		({ parent }) => !parent || isFunction(parent) || (parent.type === "TryStatement" && !!parent.handler),
	);
	return outer?.parent?.type === "TryStatement" && outer.parent.block === outer;
}

/** The functions through which a callback comes to use a handle outside any `try`, and that use. */
function firstUseIn(usage: Usage, callback: Node | undefined, depth: number): { way: Fn[]; use: Node } | undefined {
	// A plain name may be a callback from far away. A method is mostly the runtime's, and not worth that search.
	for (const fn of usage.flow.functionsOf(callback, callback?.type === "Identifier" ? Fuel.Full : Fuel.Data)) {
		const use = handleUsesIn(usage, fn).find((node) => !isCaught(node));
		if (use) return { way: [fn], use };
		for (const call of depth > 0 ? descendants(fn, (node) => !isFunction(node)).filter(isCall) : []) {
			const inner =
				isCaught(call) || keyOf(wrapped(call).parent) === "catch"
					? undefined
					: firstUseIn(usage, call.callee, depth - 1);
			if (inner) return { ...inner, way: [fn, ...inner.way] };
		}
	}
	return undefined;
}

function restarts(callback: Node, starter: Fn | undefined): boolean {
	return (
		callback === starter || descendants(callback).some((node) => isCall(node) && resolved(node.callee) === starter)
	);
}

function inTimers(usage: Usage): Worded[] {
	const shutdown = Shutdown.of(usage);
	return ["setInterval", "setTimeout"].flatMap((symbol) =>
		shutdown.globalCalls(symbol).flatMap((timer) => {
			const [callback, delay] = timer.arguments;
			const wait = delay && resolved(delay);
			const isLong = wait?.type === "Literal" && Number(wait.value) >= LONG_DELAY_MS;
			const starter = enclosingFunction(timer);
			const repeats = symbol === "setInterval" || (!!callback && restarts(resolved(callback), starter));
			const stale = repeats || isLong ? firstUseIn(usage, callback, symbol === "setInterval" ? 2 : 1) : undefined;
			if (!stale) return [];
			const startsWithSession = usage.runsOn(timer, /^(factory|event:session_start)$/);
			if (
				(symbol === "setTimeout" && !startsWithSession && !isLong) ||
				shutdown.stops(timer, startsWithSession) ||
				shutdown.disarms(stale.way)
			)
				return [];
			const message = `This timer ${repeats ? "keeps using" : "can use"} ${textOf(stale.use)} after its session has ended. That throws outside any handler, and crashes pi on /new, /resume or /reload.`;
			return [{ node: timer, symbol, message }];
		}),
	);
}

/** An async function that an event starts and nobody waits for. */
function inDetachedWork(usage: Usage): Worded[] {
	const { flow, callers } = usage;
	const shutdown = Shutdown.of(usage);
	const isStartedByEvent = (call: Node): boolean =>
		callers.triggersOf(call).some(({ handover, isDeferred }) => !isDeferred && handover && callers.eventOf(handover));
	return [...flow.callers.keys()].flatMap((fn) => {
		const start =
			fn.async &&
			callers
				.knownCallsOf(fn)
				.find(({ node, kind, handover }) => kind === "later" && !handover && isCall(node) && !methodOf(node));
		const pause = start && descendants(fn, (node) => !isFunction(node)).find(({ type }) => type === "AwaitExpression");
		const node =
			pause && handleUsesIn(usage, fn).find((use) => use.start >= pause.end && !isCaught(use) && !isTarget(use));
		if (!start || !node || !isStartedByEvent(start.node) || shutdown.disarms([fn])) return [];
		return [
			{
				node,
				message: `${textOf(node)} is used after an await, in work that nothing waits for. If the session ends meanwhile, that throws outside any handler and crashes pi.`,
				throws: undefined,
			},
		];
	});
}
