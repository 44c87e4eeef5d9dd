// The machinery of the value flow. It knows nothing of JavaScript or pi.
//
// A slot holds the values that an expression, a variable or a field can have, and edges join slots. The graph is built
// only where something happens, from both ends: an *active* value is pushed forward to all that it reaches, and a
// *wanted* slot pulls in whatever can reach it. Everything else in a file is never looked at.
import { LimitExceeded } from "../model/errors.ts";
import type { Syntax } from "./syntax.ts";

const MOST_STEPS = 20_000_000;

/**
 * - `pi`: something of pi's, of the surface type `name`.
 * - `missing`: the `undefined` that reading a name which pi lacks gives. `marker`: a value that a rule follows.
 * - `string`: a literal with the text `name`.
 * - The rest are the extension's own, made at `node`.
 */
export type ValueKind =
	"pi" | "missing" | "marker" | "string" | "function" | "object" | "list" | "class" | "instance" | "module";

export class Value {
	readonly kind: ValueKind;
	readonly name: string;
	readonly node: Syntax | undefined;
	readonly holders: Slot[] = [];
	readonly fields = new Map<string, Slot>();
	active: boolean;

	constructor(kind: ValueKind, node: Syntax | undefined, name = "") {
		this.kind = kind;
		this.node = node;
		this.name = name;
		this.active = kind === "pi" || kind === "missing" || kind === "marker";
	}
}

type Task = () => void;

export class Slot {
	/** The expression or pattern that it stands for, if any. */
	readonly node: Syntax | undefined;
	readonly values = new Set<Value>();
	wanted = false;
	/** Whether it holds an active value. */
	reached = false;
	/** Stops `undefined` here: a default or another assignment takes over. */
	replacesMissing = false;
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
	private queue: Task[] = [];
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
		const watchers = slot.watchers?.slice();
		this.queue.push(() => {
			for (const watcher of watchers ?? []) watcher(value);
			this.pushOn(slot, value);
		});
	}

	activate(value: Value): void {
		if (value.active) return;
		value.active = true;
		for (const slot of value.holders) this.queue.push(() => this.pushOn(slot, value));
	}

	want(slot: Slot): void {
		if (slot.wanted) return;
		slot.wanted = true;
		this.queue.push(() => {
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
		for (const value of slot.values) this.queue.push(() => watcher(value));
	}

	onWanted(slot: Slot, task: Task): void {
		if (slot.wanted) this.queue.push(task);
		else slot.whenWanted = [...(slot.whenWanted ?? []), task];
	}

	onReached(slot: Slot, task: Task): void {
		if (slot.reached) this.queue.push(task);
		else slot.whenReached = [...(slot.whenReached ?? []), task];
	}

	/** Runs until nothing changes. */
	settle(): void {
		while (this.queue.length > 0) {
			const tasks = this.queue;
			this.queue = [];
			this.steps += tasks.length;
			if (this.steps > MOST_STEPS)
				throw new LimitExceeded(`Following its values takes more than ${MOST_STEPS / 1e6} million steps.`);
			for (const task of tasks) task();
		}
	}

	private connect(from: Slot, to: Slot): void {
		if (to.wanted) this.want(from);
		for (const value of from.values) this.carry(value, from, to);
	}

	private carry(value: Value, from: Slot, to: Slot): void {
		const isStopped = from.replacesMissing && (value.kind === "missing" || value.kind === "marker");
		if ((value.active || to.wanted) && !isStopped) this.add(to, value);
	}

	private pushOn(slot: Slot, value: Value): void {
		if (value.active && !slot.reached) {
			slot.reached = true;
			if (slot.node) this.onTouch(slot.node);
			for (const task of slot.whenReached ?? []) task();
		}
		for (const target of slot.targets ?? []) this.carry(value, slot, target);
	}
}
