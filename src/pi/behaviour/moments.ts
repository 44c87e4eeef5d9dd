// Calls of pi's that are made at a moment when they cannot work.
import { branchingsAround } from "../../analysis/conditions/branchings.ts";
import { fileOf, type Node, within } from "../../analysis/syntax/file.ts";
import {
	callOf,
	callTaking,
	contains,
	enclosingFunction,
	type Fn,
	isAwaited,
	isFunction,
	methodOf,
	parametersOf,
	returnsOf,
	unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { Rule, Usage, Worded } from "../../analysis/usage.ts";
import { callbacks, calls, mentionsOf, where } from "./matchers.ts";

const ACTIONS =
	/^ExtensionAPI\.(send(User)?Message|appendEntry|[gs]et(SessionName|ActiveTools|ThinkingLevel)|set(Label|Model)|get(AllTools|Commands))$/;

export const MOMENT_RULES: Rule[] = [
	{
		code: "wrong-moment",
		symbol: "compact",
		severity: "error",
		message: "ctx.compact waits for the agent's run to end, and this tool waits for the compaction. The run hangs.",
		advice: "Call ctx.compact and return at once, or compact from an agent_end handler.",
		match: where(
			calls("ExtensionContext.compact"),
			({ node }, usage) => isAwaitedByTool(usage, node) && resolvesOnlyInside(usage, node),
		),
	},
	{
		code: "wrong-moment",
		symbol: "factory",
		severity: "warning",
		advice: "Move it into a session_start handler.",
		match: actionsWhileLoading,
	},
];

/** Whether a promise that is made beside the call is resolved by its callbacks and by nothing else. */
export function resolvesOnlyInside({ flow }: Usage, call: Node): boolean {
	const scope = enclosingFunction(enclosingFunction(call) ?? call) ?? enclosingFunction(call);
	const promises = scope
		? within(fileOf(call).variables.get("Promise"), scope).flatMap((name) => callOf(name) ?? [])
		: [];
	return promises.some(({ arguments: [executor] }) => {
		const [resolve] = isFunction(executor) ? parametersOf(executor) : [];
		const uses = resolve ? flow.placesReachedFrom(resolve).filter((place) => callOf(place) ?? callTaking(place)) : [];
		return uses.length > 0 && uses.every((use) => contains(call, use));
	});
}

/** Whether it stands in the executor of a promise that a tool awaits or returns. */
function isAwaitedByTool(usage: Usage, call: Node): boolean {
	const executor = enclosingFunction(call);
	const promise = executor && callTaking(executor);
	const fn = promise && enclosingFunction(promise);
	if (!promise || !fn || !callbacks("ToolDefinition.execute")(usage).some(({ node }) => node === fn)) return false;
	return isAwaited(promise) || returnsOf(fn).map(unwrap).includes(promise);
}

/** In the factory or a helper of it, with no condition on the way: a flag may well keep it from running so early. */
function actionsWhileLoading({ meetings, callers }: Usage): Worded[] {
	const runsAtLoad = (node: Node, depth: number): boolean => {
		const fn = enclosingFunction(node);
		if (!fn || methodOf(node) === "bind" || branchingsAround(node).length > 0) return false;
		if (callers.isFactory(fn)) return true;
		return depth > 0 && callsOfHelper(fn).some((call) => runsAtLoad(call, depth - 1));
	};
	const callsOfHelper = (fn: Fn): Node[] => [
		...callers.knownCallsOf(fn).flatMap(({ node, handover }) => (handover ? [] : node)),
		...mentionsOf(fn).flatMap((name) => callOf(name) ?? []),
	];
	return meetings.callsOf(ACTIONS).flatMap(({ node, callee }) => {
		const symbol = callee.types[0]?.split(".")[1];
		return runsAtLoad(node, 1)
			? { node, symbol, message: `pi.${symbol} throws while the factory runs, because there is no session yet.` }
			: [];
	});
}
