// Work that an event starts and nobody waits for, and that uses `pi` or `ctx` once it has paused.
import { descendants, fileOf, type Node, type NodeOf, within } from "../../analysis/syntax/file.ts";
import {
	type CallNode,
	callOf,
	callTaking,
	enclosingFunction,
	type Fn,
	isAwaited,
	isCall,
	isFunction,
	keyOf,
	textOf,
	unwrap,
	wrapped,
} from "../../analysis/syntax/nodes.ts";
import { globalName } from "../../analysis/syntax/scopes.ts";
import type { Usage, Worded } from "../../analysis/usage.ts";
import { firstUseIn, type HandleUse } from "./handle-uses.ts";
import { isExecutor, mentionsOf } from "./matchers.ts";
import { Shutdown } from "./shutdown.ts";

export function inDetachedWork(usage: Usage): Worded[] {
	const { callers } = usage;
	// Work inside a promise's executor is waited for through that promise.
	const isStartedByEvent = (start: Node): boolean =>
		!isExecutor(enclosingFunction(start)) &&
		callers.triggersOf(start).some(({ handover, isDeferred }) => !isDeferred && handover && callers.eventOf(handover));
	return [...afterAwaits(usage), ...inLastCallbacks(usage)]
		.filter(
			({ starts, way }) =>
				starts.some(isStartedByEvent) && !Shutdown.of(usage).disarms(way) && !Shutdown.of(usage).waits,
		)
		.map(({ use }) => ({
			node: use,
			message: `${textOf(use)} is used after an await, in work that nothing waits for. If the session ends meanwhile, that throws outside any handler and crashes pi.`,
		}));
}

type Started = HandleUse & { starts: Node[] };

function afterAwaits(usage: Usage): Started[] {
	const { flow, meetings } = usage;
	const near = meetings.accesses.flatMap(({ node }) => enclosingFunction(node) ?? []);
	return [...new Set([...flow.callers.keys(), ...near])].flatMap((fn) => {
		const starts = fn.async ? detachedStartsOf(usage, fn) : [];
		const pause =
			starts.length > 0
				? descendants(fn, (node) => !isFunction(node)).find(
						(node) => node.type === "AwaitExpression" && !isDialog(usage, node),
					)
				: undefined;
		const found = pause && firstUseIn(usage, fn, 1, pause.end);
		return found ? [{ ...found, starts }] : [];
	});
}

/** A dialog never returns once its session has ended. */
function isDialog({ meetings }: Usage, promise: Node): boolean {
	return meetings.callsOf(/^ExtensionUIContext\./).some(({ node }) => node === unwrap(promise));
}

/** The calls whose promise is dropped, and the timers that run it. */
function detachedStartsOf({ callers }: Usage, fn: Fn): Node[] {
	const mentions = mentionsOf(fn);
	const calls = [
		...callers.knownCallsOf(fn).map(({ node }) => node),
		...mentions.flatMap((node) => callOf(node) ?? []),
	];
	const timerOf = (callback: Node | undefined): CallNode[] => {
		const call = callback && callTaking(callback);
		return call && ["setTimeout", "setImmediate"].includes(globalName(call.callee) ?? "") ? [call] : [];
	};
	const started = calls.filter(isCall).flatMap((call) => {
		const outer = enclosingFunction(call);
		return isDropped(call) ? [call, ...timerOf(outer)] : outer?.body === call ? timerOf(outer) : [];
	});
	return [...started, ...mentions.flatMap(timerOf)];
}

function isDropped(call: Node): boolean {
	const { parent } = wrapped(call);
	if (isAwaited(call) || !parent) return false;
	if (parent.type === "AssignmentExpression")
		return parent.operator === "=" && isDropped(parent) && !isUsedLater(parent);
	if (parent.type === "MemberExpression") return keyOf(parent) === "finally" && isDropped(callOf(parent) ?? parent);
	return parent.type === "ExpressionStatement" || (parent.type === "UnaryExpression" && parent.operator === "void");
}

/** Whether the function that stores a promise goes on to await it, return it or catch its failure. */
function isUsedLater(assignment: NodeOf<"AssignmentExpression">): boolean {
	const { variables, members } = fileOf(assignment);
	const { left } = assignment;
	const namesakes: Node[] | undefined =
		left.type === "Identifier" ? variables.get(left.name) : members.get(keyOf(left) ?? "");
	return within(namesakes, enclosingFunction(assignment) ?? assignment).some(({ start }) => start >= assignment.end);
}

/** Nothing catches what the last `then`, `catch` or `finally` of a chain throws. */
function inLastCallbacks(usage: Usage): Started[] {
	const links = usage.flow.program.files.flatMap(({ members }) =>
		["then", "catch", "finally"].flatMap((name) => members.get(name) ?? []),
	);
	return links.flatMap((link) => {
		const call = callOf(link);
		const callbacks = call && isDropped(call) ? call.arguments.filter(isFunction) : [];
		return callbacks.flatMap((callback) => {
			const found = firstUseIn(usage, callback, 1);
			return found && !isDialog(usage, link.object) ? [{ ...found, starts: [link] }] : [];
		});
	});
}
