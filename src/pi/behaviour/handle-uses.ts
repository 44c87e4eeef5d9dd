// Where a callback comes to use `pi` or `ctx` with nothing to catch the throw of a stale one.
import { Fuel } from "../../analysis/flow/graph.ts";
import { piValuesIn } from "../../analysis/flow/pi-values.ts";
import { descendants, type Node } from "../../analysis/syntax/file.ts";
import {
	type CallNode,
	closest,
	enclosingFunction,
	type Fn,
	isCall,
	isFunction,
	keyOf,
	unwrap,
	wrapped,
} from "../../analysis/syntax/nodes.ts";
import { globalName, isTarget } from "../../analysis/syntax/scopes.ts";
import type { Usage } from "../../analysis/usage.ts";
import { handleOf } from "../../model/handles.ts";

export interface HandleUse {
	/** The functions that lead to it, outermost first. */
	way: Fn[];
	use: Node;
}

/** The reads from `pi` or `ctx` that a node makes itself, and not in a function inside it. */
export function handleUsesIn({ meetings }: Usage, scope: Node): Node[] {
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

function isCaught(node: Node): boolean {
	const outer = closest(
		node,
		({ parent }) => !parent || isFunction(parent) || (parent.type === "TryStatement" && !!parent.handler),
	);
	return outer?.parent?.type === "TryStatement" && outer.parent.block === outer;
}

/** The calls of the extension's own code whose failure would leave `fn`. */
export function uncaughtCallsIn({ flow }: Usage, fn: Fn): CallNode[] {
	return descendants(fn, (node) => !isFunction(node))
		.filter(isCall)
		.filter(
			(call) => !flow.accesses.has(unwrap(call.callee)) && !isCaught(call) && keyOf(wrapped(call).parent) !== "catch",
		);
}

/** `depth` is how many helpers deep to look. */
export function firstUseBy(usage: Usage, callback: Node | undefined, depth: number): HandleUse | undefined {
	// A plain name may be a callback from far away. A method is mostly the runtime's, and not worth that search.
	for (const fn of usage.flow.functionsOf(callback, callback?.type === "Identifier" ? Fuel.Full : Fuel.Data)) {
		const found = firstUseIn(usage, fn, depth);
		if (found) return found;
	}
	return undefined;
}

/** `from` is the offset in the file at which to begin. */
export function firstUseIn(usage: Usage, fn: Fn, depth: number, from = 0): HandleUse | undefined {
	const use = handleUsesIn(usage, fn).find((node) => node.start >= from && !isCaught(node) && !isTarget(node));
	if (use) return { way: [fn], use };
	for (const call of depth > 0 ? uncaughtCallsIn(usage, fn) : []) {
		if (call.end <= from) continue;
		// A timer only puts the same work off.
		const next = globalName(call.callee) === "setTimeout" ? call.arguments[0] : call.callee;
		const inner = firstUseBy(usage, next, depth - 1);
		if (inner) return { ...inner, way: [fn, ...inner.way] };
	}
	return undefined;
}
