// The machinery of the value flow. It knows nothing of JavaScript or pi.
//
// A slot holds the values that an expression, a variable or a field can have, and edges join slots. The graph is built
// only where something happens, from both ends: an *active* value is pushed forward to all that it reaches, and a
// *wanted* slot pulls in whatever can reach it. Everything else in a file is never looked at.
//
// Each search for the way of one value starts others, for the objects and functions that it meets. Left alone they
// would cover the whole program. So every search has *fuel*, and hands only a part of it to those that it starts.
import { LimitExceeded } from "../model/errors.ts";
import type { Syntax } from "./syntax.ts";

const MOST_STEPS = 20_000_000;

/** What a search starts with: for pi's handles and for judging a fault, for a name, and for pi's plain data. */
export const Fuel = { Full: 16, Name: 9, Data: 7 } as const;

/** The price of following one more object or function forward. Going back through a variable, a field or a result costs 1. */
const FOLLOWING = 4;

/**
 * - `pi`: something of pi's, of the surface type `name`.
 * - `missing`: the `undefined` that reading a name which pi lacks gives. `marker`: a value that a rule follows.
 * - `flag`: the outcome of a feature test.
 * - `string`: a literal with the text `name`.
 * - The rest are the extension's own, made at `node`.
 */
export type ValueKind =
	"pi" | "missing" | "marker" | "flag" | "string" | "function" | "object" | "list" | "class" | "instance" | "module";

export class Value {
	readonly kind: ValueKind;
	readonly name: string;
	readonly node: Syntax | undefined;
	readonly holders: Slot[] = [];
	readonly fields = new Map<string, Slot>();
	/** Called with the name of each field that comes into use. */
	readonly fieldWatchers: ((name: string) => void)[] = [];
	/** It is active while this is above 0. It reaches everywhere with the same amount. */
	fuel: number;

	constructor(kind: ValueKind, node: Syntax | undefined, name = "", fuel = 0) {
		this.kind = kind;
		this.node = node;
		this.name = name;
		this.fuel = fuel;
	}

	/** Whether the analysis put it there, as opposed to the program. */
	get isMark(): boolean {
		return this.kind === "missing" || this.kind === "marker" || this.kind === "flag";
	}
}

/** It may run again with more fuel, so running it twice must do no harm. */
type Task = () => unknown;

export class Slot {
	/** The expression or pattern that it stands for, if any. */
	readonly node: Syntax | undefined;
	readonly values = new Set<Value>();
	/** The most fuel with which it is wanted, and with which an active value has reached it. */
	wanted = 0;
	reached = 0;
	/** Stops `undefined` here: a default or another assignment takes over. */
	replacesMissing = false;
	/** Keeps a flag out: an operator decides anew whether the value here is true. */
	combines = false;
	targets?: Set<Slot>;
	sources?: Slot[];
	watchers?: ((value: Value) => void)[];
	whenWanted?: Task[];
	whenReached?: Task[];

	constructor(node?: Syntax) {
		this.node = node;
	}
}

export class Graph {
	/** The waiting tasks by their fuel. The fullest run first, so that few have to run again. */
	private readonly queues: Task[][] = Array.from({ length: Fuel.Full + 1 }, () => []);
	/** That of the task that is running. */
	private fuel: number = Fuel.Full;
	private steps = 0;
	private readonly onTouch: (node: Syntax) => void;

	/** `onTouch` must add the edges around a node. It is called once its slot is wanted or reached. */
	constructor(onTouch: (node: Syntax) => void) {
		this.onTouch = onTouch;
	}

	add(slot: Slot, value: Value): void {
		if (slot.values.has(value)) return;
		slot.values.add(value);
		value.holders.push(slot);
		const watching = slot.watchers?.length ?? 0;
		this.later(Math.max(value.fuel, slot.wanted), () => {
			for (let index = 0; index < watching; index++) slot.watchers?.[index]?.(value);
			this.pushOn(slot, value);
		});
	}

	activate(value: Value): void {
		const fuel = this.fuel - FOLLOWING;
		if (fuel <= value.fuel) return;
		value.fuel = fuel;
		for (const slot of value.holders) this.later(fuel, () => this.pushOn(slot, value));
	}

	want(slot: Slot, fuel = this.fuel): void {
		if (fuel <= slot.wanted) return;
		slot.wanted = fuel;
		this.later(fuel, () => {
			if (slot.node) this.onTouch(slot.node);
			for (const task of slot.whenWanted ?? []) task();
			for (const source of slot.sources ?? []) this.connect(source, slot);
		});
	}

	edge(from: Slot, to: Slot): void {
		from.targets ??= new Set();
		if (from === to || from.targets.has(to)) return;
		from.targets.add(to);
		to.sources ??= [];
		to.sources.push(from);
		this.connect(from, to);
	}

	/** Calls `watcher` once with each value that the slot has or gets. */
	watch(slot: Slot, watcher: (value: Value) => void): void {
		slot.watchers ??= [];
		slot.watchers.push(watcher);
		for (const value of slot.values) this.later(Math.max(value.fuel, slot.wanted), () => watcher(value));
	}

	onWanted(slot: Slot, task: Task): void {
		slot.whenWanted ??= [];
		slot.whenWanted.push(task);
		if (slot.wanted > 0) this.later(slot.wanted, task);
	}

	onReached(slot: Slot, task: Task): void {
		slot.whenReached ??= [];
		slot.whenReached.push(task);
		if (slot.reached > 0) this.later(slot.reached, task);
	}

	/** Runs until nothing changes. */
	settle(): void {
		for (;;) {
			const fuel = this.queues.findLastIndex((queue) => queue.length > 0);
			if (fuel < 0) break;
			const tasks = this.queues[fuel] as Task[];
			this.queues[fuel] = [];
			this.steps += tasks.length;
			if (this.steps > MOST_STEPS)
				throw new LimitExceeded(`Following its values takes more than ${MOST_STEPS / 1e6} million steps.`);
			for (const task of tasks) {
				this.fuel = fuel;
				task();
			}
		}
		this.fuel = Fuel.Full;
	}

	private later(fuel: number, task: Task): void {
		this.queues[fuel]?.push(task);
	}

	private connect(from: Slot, to: Slot): void {
		this.want(from, to.node ? to.wanted : to.wanted - 1);
		for (const value of from.values) this.carry(value, from, to);
	}

	private carry(value: Value, from: Slot, to: Slot): void {
		const isStopped = (from.replacesMissing && value.isMark) || (to.combines && value.kind === "flag");
		if ((value.fuel > 0 || to.wanted > 0) && !isStopped) this.add(to, value);
	}

	private pushOn(slot: Slot, value: Value): void {
		if (value.fuel > slot.reached) {
			slot.reached = value.fuel;
			this.fuel = value.fuel;
			if (slot.node) this.onTouch(slot.node);
			for (const task of slot.whenReached ?? []) task();
		}
		for (const target of slot.targets ?? []) this.carry(value, slot, target);
	}
}
