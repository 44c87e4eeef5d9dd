// The machinery of the value flow. It knows nothing of JavaScript or pi.
//
// A slot holds the values that an expression, a variable or a field can have, and edges join slots. The graph is built
// only where something happens, from both ends: an *active* value is pushed forward to all that it reaches, and a
// *wanted* slot pulls in whatever can reach it. Everything else in a file is never looked at.
//
// Each search for the way of one value starts others, for the objects and functions that it meets. Left alone they
// would cover the whole program. So a search has *fuel*, and hands only a part of it to those that it starts. The
// exception is pi's handles: they, and all that holds one, are followed to the end.
import { LimitExceeded } from "../../model/errors.ts";
import type { Node } from "../syntax/file.ts";

const MOST_STEPS = 20_000_000;

/** What a search starts with: for pi's handles, for judging a fault, for a name, for plain data, and for a flag. */
export const Fuel = { Endless: 17, Full: 16, Name: 9, Data: 7, Flag: 5 } as const;

/** The price of following one more object or function forward. Going back through a variable, a field or a result costs 1. */
const FOLLOWING = 4;

/**
 * - `pi`: something of pi's.
 * - `foreign`: anything that is not followed, such as a number or what a library returns.
 * - `missing`: the `undefined` that reading a name which pi lacks gives. `marker`: a value that a rule follows.
 * - `mark`: the answer to a test of the host.
 * - `native`: a function that JavaScript makes, as `bind` does.
 * - The rest are the extension's own, made at `node`.
 */
export type ValueKind =
	| "pi"
	| "foreign"
	| "missing"
	| "marker"
	| "mark"
	| "native"
	| "string"
	| "function"
	| "object"
	| "list"
	| "class"
	| "instance"
	| "module";

export class Value {
	readonly kind: ValueKind;
	readonly node: Node | undefined;
	readonly holders: Slot[] = [];
	fields?: Map<string, Slot>;
	/** It is active while this is above 0. It reaches everywhere with the same amount. */
	fuel: number;

	constructor(kind: ValueKind, node?: Node, fuel = 0) {
		this.kind = kind;
		this.node = node;
		this.fuel = fuel;
	}

	/** Whether the analysis put it there, as opposed to the program. */
	get isMarker(): boolean {
		return this.kind === "missing" || this.kind === "marker" || this.kind === "mark";
	}

	/** The expressions that can hold it. */
	get places(): Node[] {
		return this.holders.flatMap(({ node }) => node ?? []);
	}
}

/** It may run again with more fuel, so running it twice must do no harm. */
type Task = () => unknown;

const NO_VALUES: Value[] = [];
/** Nearly all slots hold a few values, for which a list is smaller and faster than a set. */
const LONGEST_SCAN = 12;

export class Slot {
	/** The expression or pattern that it stands for, if any. */
	readonly node: Node | undefined;
	values = NO_VALUES;
	private members?: Set<Value | Slot>;
	/** The most fuel with which it is wanted, and with which an active value has reached it. */
	wanted = 0;
	reached = 0;
	/** Stops `undefined` and markers here: a default or a copy takes over. */
	replacesMissing = false;
	isWired = false;
	targets?: Slot[];
	sources?: Slot[];
	watchers?: ((value: Value) => void)[];
	whenWanted?: Task[];
	whenReached?: Task[];

	constructor(node?: Node) {
		this.node = node;
	}

	has(value: Value): boolean {
		return this.members ? this.members.has(value) : this.values.includes(value);
	}

	/** Returns whether it is new here. */
	take(value: Value): boolean {
		if (this.has(value)) return false;
		this.values = appended(this.values === NO_VALUES ? undefined : this.values, value);
		return this.index(value);
	}

	/** Returns whether the edge is new. */
	leadTo(target: Slot): boolean {
		if (target === this || (this.members ? this.members.has(target) : this.targets?.includes(target))) return false;
		this.targets = appended(this.targets, target);
		return this.index(target);
	}

	private index(member: Value | Slot): true {
		if (this.members) this.members.add(member);
		else if (this.values.length + (this.targets?.length ?? 0) > LONGEST_SCAN)
			this.members = new Set([...this.values, ...(this.targets ?? [])]);
		return true;
	}
}

/**
 * A helper such as `isRecord(value)` is given most of a program's data. Past a few values, the next counts as foreign,
 * unless it is code, holds something of pi's, or is on its way to pi.
 */
function isCrowdedOut(value: Value, slot: Slot): boolean {
	const isPressing = value.fuel > Fuel.Name || slot.wanted > Fuel.Name;
	const room = value.kind === "string" ? (slot.wanted > Fuel.Data ? 100 : 8) : 8;
	return (
		slot.values.length >= room && !isPressing && ["object", "list", "string"].includes(value.kind) && !slot.has(value)
	);
}

export class Graph {
	readonly foreign = new Value("foreign");
	/** The waiting tasks by their fuel. The fullest run first, so that few have to run again. */
	private readonly queues: Task[][] = Array.from({ length: Fuel.Endless + 1 }, () => []);
	/** That of the task that is running. */
	private fuel: number = Fuel.Full;
	private steps = 0;
	private readonly onTouch: (node: Node) => void;

	/** `onTouch` must add the edges around a node. It is called once its slot is wanted or reached. */
	constructor(onTouch: (node: Node) => void) {
		this.onTouch = onTouch;
	}

	add(slot: Slot, value: Value): void {
		if (!slot.take(value)) return;
		value.holders.push(slot);
		const watching = slot.watchers?.length ?? 0;
		if (watching === 0 && !slot.targets && value.fuel <= slot.reached) return;
		this.later(Math.max(value.fuel, slot.wanted), () => {
			for (let index = 0; index < watching; index++) slot.watchers?.[index]?.(value);
			this.pushOn(slot, value);
		});
	}

	/** Follows a value to learn who uses it. */
	activate(value: Value, fuel = Math.min(this.fuel, Fuel.Full) - FOLLOWING): void {
		if (fuel <= value.fuel) return;
		value.fuel = fuel;
		for (const slot of value.holders) this.later(fuel, () => this.pushOn(slot, value));
	}

	/** Follows a value because it holds one that is being followed. */
	activateHolder(value: Value): void {
		this.activate(value, this.fuel === Fuel.Endless ? Fuel.Endless : undefined);
	}

	want(slot: Slot, fuel = this.fuel): void {
		if (fuel <= slot.wanted) return;
		slot.wanted = fuel;
		this.later(fuel, () => {
			if (slot.node) this.onTouch(slot.node);
			if (slot.whenWanted) for (const task of slot.whenWanted) task();
			if (slot.sources) for (const source of slot.sources) this.connect(source, slot);
		});
	}

	edge(from: Slot, to: Slot): void {
		if (!from.leadTo(to)) return;
		to.sources = appended(to.sources, from);
		this.connect(from, to);
	}

	/** Calls `watcher` once with each value that the slot has or gets. */
	watch(slot: Slot, watcher: (value: Value) => void): void {
		slot.watchers = appended(slot.watchers, watcher);
		for (const value of slot.values) this.later(Math.max(value.fuel, slot.wanted), () => watcher(value));
	}

	onWanted(slot: Slot, task: Task): void {
		slot.whenWanted = appended(slot.whenWanted, task);
		if (slot.wanted > 0) this.later(slot.wanted, task);
	}

	onReached(slot: Slot, task: Task): void {
		slot.whenReached = appended(slot.whenReached, task);
		if (slot.reached > 0) this.later(slot.reached, task);
	}

	/** Runs until nothing changes. */
	settle(): void {
		for (let fuel: number = Fuel.Endless; fuel >= 0; fuel--) {
			const tasks = this.queues[fuel] as Task[];
			if (tasks.length === 0) continue;
			this.queues[fuel] = [];
			this.steps += tasks.length;
			if (this.steps > MOST_STEPS)
				throw new LimitExceeded(`Following its values takes more than ${MOST_STEPS / 1e6} million steps.`);
			for (const task of tasks) {
				this.fuel = fuel;
				task();
			}
			fuel = Fuel.Endless + 1;
		}
		this.fuel = Fuel.Full;
	}

	private later(fuel: number, task: Task): void {
		this.queues[fuel]?.push(task);
	}

	private connect(from: Slot, to: Slot): void {
		this.want(from, to.node || to.wanted === Fuel.Endless ? to.wanted : to.wanted - 1);
		for (const value of from.values) this.carry(value, from, to);
	}

	private carry(value: Value, from: Slot, to: Slot): void {
		const isStopped = from.replacesMissing && (value.kind === "missing" || value.kind === "marker");
		if ((value.fuel > 0 || to.wanted > 0) && !isStopped) this.add(to, isCrowdedOut(value, to) ? this.foreign : value);
	}

	private pushOn(slot: Slot, value: Value): void {
		if (value.fuel > slot.reached) {
			slot.reached = value.fuel;
			this.fuel = value.fuel;
			if (slot.node) this.onTouch(slot.node);
			if (slot.whenReached) for (const task of slot.whenReached) task();
		}
		if (slot.targets) for (const target of slot.targets) this.carry(value, slot, target);
	}
}

/** Most of these lists hold one item, and an empty one would reserve room for many. */
function appended<T>(list: T[] | undefined, item: T): T[] {
	list?.push(item);
	return list ?? [item];
}
