// What an extension does to end its background work when its session ends.
import { Fuel } from "../../analysis/flow/graph.ts";
import { descendants, type Node } from "../../analysis/syntax/file.ts";
import { importedAs } from "../../analysis/syntax/imports.ts";
import {
	type CallNode,
	callOf,
	contains,
	enclosingFunction,
	type Fn,
	headOf,
	isCall,
	isFunction,
	keyOf,
	methodOf,
	unwrap,
	wrapped,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, globalName, resolved } from "../../analysis/syntax/scopes.ts";
import type { Usage } from "../../analysis/usage.ts";
import { remember } from "../../util/lists.ts";
import { namesakesOf } from "./matchers.ts";

const DEEPEST_HELPER = 3;

const shutdowns = new WeakMap<Usage, Shutdown>();

/** A variable, or the name of a property. */
function nameOf(node: Node | undefined): unknown {
	const value = node && unwrap(node);
	return value?.type === "Identifier" ? bindingOf(value) : keyOf(value);
}

export class Shutdown {
	private readonly usage: Usage;
	private found?: Node[];

	private constructor(usage: Usage) {
		this.usage = usage;
	}

	/** The rules share one, so that the handlers are read once. */
	static of(usage: Usage): Shutdown {
		return remember(shutdowns, usage, () => new Shutdown(usage));
	}

	globalCalls(name: string): CallNode[] {
		const isOfNode = (node: Node): boolean =>
			globalName(node) === name || /^(node:)?timers$/.test(importedAs(node)?.[0] ?? "");
		return namesakesOf(this.usage, name).flatMap((node) => (isOfNode(node) && callOf(node)) || []);
	}

	/** Whether something clears the timer in time. Clearing the previous one does not help: each session loads the extension anew. */
	stops(timer: CallNode, startsWithSession: boolean): boolean {
		const { parent } = wrapped(timer);
		const holder = nameOf(
			parent?.type === "VariableDeclarator"
				? parent.id
				: parent?.type === "AssignmentExpression"
					? parent.left
					: undefined,
		);
		const places = new Set(this.usage.flow.placesReachedFrom(timer));
		const clears = ["clearInterval", "clearTimeout"]
			.flatMap((name) => this.globalCalls(name))
			.filter(({ arguments: [handle] }) => !!handle && (places.has(handle) || (!!holder && nameOf(handle) === holder)));
		// A spinner has a fixed pace, and whoever starts it stops it. A schedule stays until the user cancels it.
		const isSchedule = resolved(timer.arguments[1] ?? timer).type !== "Literal";
		const starter = enclosingFunction(timer);
		const isLater = (clear: Node): boolean =>
			enclosingFunction(clear) === starter
				? clear.start > timer.start
				: !isSchedule || contains(starter, clear) || this.usage.runsOn(clear, /^event:(?!session_start)|dispose/);
		const isInTime = (clear: Node): boolean =>
			this.code.includes(clear) ||
			(startsWithSession ? contains(timer, clear) || this.usage.runsOn(clear, /dispose/) : isLater(clear));
		// A timer that is handed to a library or a list may be cleared by whatever the handler calls.
		const isOutOfSight = parent?.type !== "ExpressionStatement" && this.code.some((node) => this.isUnknownMethod(node));
		return clears.some(isInTime) || isOutOfSight;
	}

	/** Whether the handler calls nothing that could close a socket or remove a listener. */
	get closesNothing(): boolean {
		const { flow } = this.usage;
		const isOutOfSight = (node: Node): boolean =>
			isCall(node) &&
			!methodOf(node) &&
			!globalName(node.callee) &&
			flow.functionsOf(node.callee, Fuel.Data).length === 0;
		return !this.code.some((node) => this.isUnknownMethod(node) || isOutOfSight(node));
	}

	/** Whether the handler awaits a stored promise, which may be the work in question. */
	get waits(): boolean {
		return this.code.some((node) => node.type === "AwaitExpression" && !isCall(unwrap(node)));
	}

	/** Whether the handler changes something that these functions look at. */
	disarms(functions: Fn[]): boolean {
		const changed = new Set(
			this.code.map((node) =>
				nameOf(
					node.type === "AssignmentExpression"
						? node.left
						: node.type === "UpdateExpression"
							? node.argument
							: methodOf(node) === "abort"
								? headOf(unwrap((node as CallNode).callee))
								: undefined,
				),
			),
		);
		changed.delete(undefined);
		const isTimerHandle = (node: Node): boolean =>
			node.parent?.type === "AssignmentExpression" && node.parent.left === node;
		const looked =
			changed.size > 0 ? this.usage.alternatives.withHelpers(functions).flatMap((fn) => descendants(fn)) : [];
		return looked.some(
			(node) =>
				(node.type === "Identifier" || node.type === "MemberExpression") &&
				!isTimerHandle(node) &&
				changed.has(nameOf(node)),
		);
	}

	/** Every node in the `session_shutdown` handlers, and in the extension's functions that they call. */
	private get code(): Node[] {
		if (this.found) return this.found;
		const { meetings, alternatives } = this.usage;
		let functions = meetings
			.handedAs("event:session_shutdown")
			.flatMap(({ value }): Node[] => (isFunction(value.node) ? [value.node] : []));
		for (let depth = 0; depth < DEEPEST_HELPER; depth++) functions = [...new Set(alternatives.withHelpers(functions))];
		this.found = functions.flatMap((fn) => descendants(fn));
		return this.found;
	}

	private isUnknownMethod(node: Node): boolean {
		const { flow } = this.usage;
		if (
			!isCall(node) ||
			!methodOf(node) ||
			flow.accesses.has(unwrap(node.callee)) ||
			globalName(node.callee)?.startsWith("console.")
		)
			return false;
		return flow.functionsOf(node.callee).length === 0;
	}
}
