// The value flow of one extension on one pi: the slots of its code, and a record of each place where it meets pi.
// The rules for JavaScript's constructs are in wiring/.

import { ELEMENT, memberOf, own, RESULT, STRING, type Surface } from "../model/surface.ts";
import { remember } from "../util/lists.ts";
import { Fuel, Graph, Slot, Value, type ValueKind } from "./graph.ts";
import type { Program, ResolvedImport } from "./imports.ts";
import type { Syntax } from "./syntax.ts";

/** A name read from, or written to, something of pi's: a member expression, a pattern's entry or an import specifier. */
export interface Access {
	node: Syntax;
	name: string;
	receiver: Slot;
	isWrite: boolean;
}

/** A call of one of pi's functions or constructors. */
export interface PiCall {
	node: Syntax;
	/** The surface type of the callee, such as `ExtensionUIContext.select`. */
	type: string;
	args: Syntax[];
}

/** One of the extension's own objects or functions that pi receives as a given surface type. */
export interface Handover {
	value: Value;
	type: string;
	/** Holds it together with whatever was spread into it. */
	slot: Slot;
}

export interface Wiring {
	/** Adds the edges between a node and its children. */
	node(flow: Flow, node: Syntax): void;
	/** Adds the edges from wherever a field is defined. */
	field(flow: Flow, owner: Value, name: string, slot: Slot): void;
}

export class Flow extends Graph {
	readonly program: Program;
	readonly surface: Surface;
	readonly importsByNode: Map<Syntax, ResolvedImport>;
	readonly accesses = new Map<Syntax, Access>();
	readonly piCalls: PiCall[] = [];
	readonly handovers: Handover[] = [];
	/** The calls of each of the extension's own functions, as far as they have been found. */
	readonly callers = new Map<Syntax, Set<Syntax>>();
	/** The one value of each surface type that has turned up. */
	readonly piValues = new Map<string, Value>();
	private readonly wiring: Wiring;
	private readonly wired = new Set<Syntax>();
	private readonly nodeSlots = new Map<Syntax, Slot>();
	private readonly roleSlots = new Map<string, Map<object, Slot>>();
	private readonly ownValues = new Map<ValueKind, Map<Syntax, Value>>();
	private readonly done = new Map<object, Set<unknown>>();

	constructor(program: Program, surface: Surface, wiring: Wiring) {
		super((node) => {
			this.wire(node);
			this.wire(node.parent);
		});
		this.program = program;
		this.surface = surface;
		this.wiring = wiring;
		this.importsByNode = new Map(program.imports.map((entry) => [entry.node, entry]));
	}

	wire(node: Syntax | undefined): void {
		if (!node || this.wired.has(node)) return;
		this.wired.add(node);
		this.wiring.node(this, node);
	}

	/** True the first time that it is asked about this pair. */
	isFirst(subject: object, what: unknown): boolean {
		const seen = remember(this.done, subject, () => new Set());
		return !seen.has(what) && !!seen.add(what);
	}

	/** The slot of an expression or a pattern. Broken syntax may lack one, and gets an empty slot. */
	slot(node: Syntax | undefined): Slot {
		if (!node) return new Slot();
		let slot = this.nodeSlots.get(node);
		if (!slot) {
			slot = new Slot(node);
			this.nodeSlots.set(node, slot);
		}
		return slot;
	}

	/** A slot that is no node's: a variable, a function's result, `this`, a module. `connect` runs once, when it is made. */
	slotFor(role: string, subject: object, connect: (slot: Slot) => void): Slot {
		const slots = remember(this.roleSlots, role, () => new Map<object, Slot>());
		let slot = slots.get(subject);
		if (!slot) {
			slot = new Slot();
			slots.set(subject, slot);
			connect(slot);
		}
		return slot;
	}

	/** The value that the extension makes at a node. An instance lives in `this`, and the others in the node's slot. */
	make(kind: ValueKind, node: Syntax, name?: string): Value {
		const values = remember(this.ownValues, kind, () => new Map<Syntax, Value>());
		const value = remember(values, node, () => new Value(kind, node, name));
		if (kind !== "instance") this.add(this.slot(node), value);
		return value;
	}

	/** Puts a value of one of pi's types into a slot. Plain strings are not followed. */
	addPi(slot: Slot, type: string | undefined): void {
		if (type && type !== STRING && type !== `${STRING}[]`)
			this.add(
				slot,
				remember(this.piValues, type, () => new Value("pi", undefined, type, this.fuelFor(type))),
			);
	}

	/** Messages and other plain data spread through much of a program, and pi seldom takes a field away from them. */
	private fuelFor(type: string): number {
		const isMethod = (name: string): boolean =>
			name === RESULT || !!memberOf(this.surface, memberOf(this.surface, type, name)?.to ?? "", RESULT);
		return Object.getOwnPropertyNames(own(this.surface, type) ?? {}).some(isMethod) ? Fuel.Full : Fuel.Data;
	}

	field(owner: Value, name: string): Slot {
		let slot = owner.fields.get(name);
		if (!slot) {
			slot = new Slot();
			owner.fields.set(name, slot);
			// Whatever holds something that we follow has to be followed too.
			this.onReached(slot, () => this.activate(owner));
			this.wiring.field(this, owner, name, slot);
			for (const watcher of owner.fieldWatchers) watcher(name);
		}
		return slot;
	}

	/** `to` gets the property `name` of whatever `from` holds. Where `to` is a node's, a read from pi is recorded. */
	read(from: Slot, name: string, to: Slot): void {
		this.onWanted(to, () => this.want(from));
		this.watch(from, (value) => {
			if (value.kind === "pi") {
				const key = /^\d+$/.test(name) ? ELEMENT : name;
				this.addPi(to, memberOf(this.surface, value.name, key)?.to);
				if (to.node && key !== ELEMENT)
					this.accesses.set(to.node, { node: to.node, name, receiver: from, isWrite: false });
			} else if (hasFields(value)) this.edge(this.field(value, name), to);
		});
	}

	write(target: Slot, name: string, from: Slot): void {
		this.onReached(from, () => this.want(target));
		this.watch(target, (value) => {
			if (hasFields(value)) this.edge(from, this.field(value, name));
			else if (value.kind === "pi" && from.node && name !== ELEMENT)
				this.accesses.set(from.node, { node: from.node, name, receiver: target, isWrite: true });
		});
	}

	/** An edge that `undefined` does not take, as from the left of `??`. */
	edgeUnlessMissing(from: Slot, to: Slot): void {
		const filter = new Slot();
		filter.replacesMissing = true;
		this.edge(from, filter);
		this.edge(filter, to);
	}

	/** All that a slot can hold. This extends the graph, so it is for the few places that a check is interested in. */
	valuesIn(slot: Slot, fuel: number = Fuel.Full): Value[] {
		this.want(slot, fuel);
		this.settle();
		return [...slot.values];
	}

	valuesOf(node: Syntax | undefined): Value[] {
		return this.valuesIn(this.slot(node));
	}
}

export function hasFields({ kind }: Value): boolean {
	return kind === "object" || kind === "list" || kind === "class" || kind === "instance" || kind === "module";
}

/** The surface types of pi's values in a slot. */
export function piTypesIn(slot: Slot): string[] {
	return [...slot.values].flatMap((value) => (value.kind === "pi" ? [value.name] : []));
}

/** Every expression that can hold the value of `node`. */
export function placesReachedFrom(flow: Flow, node: Syntax): Syntax[] {
	const marker = new Value("marker", node, "", Fuel.Data);
	flow.add(flow.slot(node), marker);
	flow.settle();
	return placesOf([marker]);
}

export function placesOf(values: Value[]): Syntax[] {
	return values.flatMap(({ holders }) => holders.flatMap(({ node }) => node ?? []));
}
