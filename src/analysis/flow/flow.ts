// The value flow of one extension: the slots of its code, and a record of each place where it meets pi.
// The rules for JavaScript's constructs are in wiring/.
import { ELEMENT, RESULT } from "../../model/surface.ts";
import { remember } from "../../util/lists.ts";
import type { Node } from "../syntax/file.ts";
import type { Program, ResolvedImport } from "../syntax/imports.ts";
import { type CallNode, type Fn, isFunction } from "../syntax/nodes.ts";
import { isTarget } from "../syntax/scopes.ts";
import { Fuel, Graph, Slot, Value, type ValueKind } from "./graph.ts";
import { PiValue, type PiValues } from "./pi-values.ts";

/** A name read from, or written to, something of pi's: a member expression, a pattern's entry or an import specifier. */
export interface Access {
	node: Node;
	name: string;
	receiver: Slot;
	isWrite: boolean;
}

export interface PiCall {
	node: CallNode;
	callee: PiValue;
	/** As far as they are written at the call. */
	args: Node[];
}

/** One of the extension's own objects or functions that pi receives. */
export interface Handover {
	value: Value;
	as: PiValue;
	/** Holds it together with whatever was spread into it. */
	slot: Slot;
	/** The call that hands it over, alone or inside something else. */
	at: Node;
}

export interface Wiring {
	/** Adds the edges between a node and its children. */
	node(flow: Flow, node: Node): void;
	/** Adds the edges from wherever a field is defined. */
	field(flow: Flow, owner: Value, name: string, slot: Slot): void;
}

/** Names that JavaScript itself gives to objects, functions, promises and modules. */
const BUILT_IN = new Set([
	...Object.getOwnPropertyNames(Object.prototype),
	...Object.getOwnPropertyNames(Function.prototype).filter((name) => name !== "name" && name !== "arguments"),
	...["then", "catch", "finally", "default", "__esModule"],
]);

export class Flow extends Graph {
	readonly program: Program;
	readonly pi: PiValues;
	readonly importsByNode: Map<Node, ResolvedImport>;
	readonly accesses = new Map<Node, Access>();
	readonly piCalls: PiCall[] = [];
	readonly handovers = new Map<Node, Handover[]>();
	/** The calls of each of the extension's own functions, as far as they have been found. */
	readonly callers = new Map<Fn, Set<Node>>();
	private readonly wiring: Wiring;
	private readonly roleSlots = new Map<string, Map<object, Slot>>();
	private readonly ownValues = new Map<ValueKind, Map<Node, Value>>();
	private readonly done = new Map<unknown, Set<object>>();
	private readonly assigned = new Map<string, boolean>();

	constructor(program: Program, pi: PiValues, wiring: Wiring) {
		super((node) => {
			this.wire(node);
			this.wire(node.parent);
		});
		this.program = program;
		this.pi = pi;
		this.wiring = wiring;
		this.importsByNode = new Map(program.imports.map((entry) => [entry.node, entry]));
	}

	wire(node: Node | null | undefined): void {
		const slot = node && this.slot(node);
		if (!slot || slot.isWired) return;
		slot.isWired = true;
		this.wiring.node(this, node);
	}

	/** True the first time that it is asked about this pair. */
	isFirst(subject: object, what: unknown): boolean {
		const seen = remember(this.done, what, () => new Set());
		return !seen.has(subject) && !!seen.add(subject);
	}

	/** The slot of an expression or a pattern. One that is left out gets an empty slot. */
	slot(node: Node | null | undefined): Slot {
		if (!node) return new Slot();
		// A tree serves one flow only, and a table of all its slots would be the slowest part.
		const holder = node as Node & { slot?: Slot };
		holder.slot ??= new Slot(node);
		return holder.slot;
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

	/** The value that the extension makes at a node. An instance lives in `this`, and the others in `home`. */
	make(kind: ValueKind, node: Node, home = kind === "instance" ? undefined : this.slot(node)): Value {
		const values = remember(this.ownValues, kind, () => new Map<Node, Value>());
		const value = remember(values, node, () => new Value(kind, node));
		if (home) this.add(home, value);
		return value;
	}

	field(owner: Value, name: string): Slot {
		owner.fields ??= new Map();
		let slot = owner.fields.get(name);
		if (!slot) {
			slot = new Slot();
			owner.fields.set(name, slot);
			this.onReached(slot, () => this.activateHolder(owner));
			this.wiring.field(this, owner, name, slot);
		}
		return slot;
	}

	/** `to` gets the property `name` of whatever `from` holds. Where `to` is a node's, a read from pi is recorded. */
	read(from: Slot, name: string, to: Slot): void {
		this.onWanted(to, () => this.want(from));
		this.watch(from, (value) => {
			if (value instanceof PiValue) this.readFromPi(value, from, isIndex(name) ? ELEMENT : name, to);
			else if (hasFields(value)) this.edge(this.field(value, name), to);
			else if (value.kind === "foreign" || value.kind === "string") this.add(to, this.foreign);
		});
	}

	private readFromPi(owner: PiValue, receiver: Slot, name: string, to: Slot): void {
		const isListMethod = name !== ELEMENT && this.pi.isList(owner) && !this.pi.has(owner, name);
		if (BUILT_IN.has(name) || isListMethod) return;
		this.add(to, this.pi.step(owner, name === "prototype" ? RESULT : name) ?? this.foreign);
		if (to.node && name !== ELEMENT && name !== "prototype")
			this.accesses.set(to.node, { node: to.node, name, receiver, isWrite: false });
	}

	/** `node` is where the name is written. */
	write(target: Slot, name: string, from: Slot, node = from.node): void {
		this.onReached(from, () => this.want(target));
		this.watch(target, (value) => {
			if (hasFields(value)) this.edge(from, this.field(value, name));
			else if (value.kind === "pi" && node && name !== ELEMENT)
				this.accesses.set(node, { node, name, receiver: target, isWrite: true });
		});
	}

	/** An edge that `undefined` does not take, as from the left of `??`. */
	edgeUnlessMissing(from: Slot, to: Slot): void {
		const filter = new Slot();
		filter.replacesMissing = true;
		this.edge(from, filter);
		this.edge(filter, to);
	}

	/** Whether the program assigns to a property of this name anywhere. */
	isAssigned(name: string): boolean {
		return remember(this.assigned, name, () =>
			this.program.files.some(({ members }) => members.get(name)?.some(isTarget)),
		);
	}

	/** All that a slot can hold. This extends the graph, so it is for the few places that are of interest. */
	valuesIn(slot: Slot, fuel: number = Fuel.Full): Value[] {
		this.want(slot, fuel);
		this.settle();
		return slot.values.filter(({ isMarker }) => !isMarker);
	}

	valuesOf(node: Node | null | undefined, fuel?: number): Value[] {
		return this.valuesIn(this.slot(node), fuel);
	}

	functionsOf(node: Node | null | undefined, fuel?: number): Fn[] {
		return this.valuesOf(node, fuel).flatMap((value) =>
			isFunction(value.node) && value.kind === "function" ? [value.node] : [],
		);
	}

	/** The string literals that an expression can be. */
	stringsOf(node: Node | null | undefined): Node[] {
		return this.valuesOf(node, Fuel.Name).flatMap((value) => (value.kind === "string" ? (value.node ?? []) : []));
	}

	/** Every expression that can hold the value of `node`. */
	placesReachedFrom(node: Node): Node[] {
		const marker = this.make("marker", node);
		this.activate(marker, Fuel.Data);
		this.settle();
		return marker.places;
	}
}

export function isIndex(name: string): boolean {
	return name !== "" && Number.isInteger(Number(name));
}

export function hasFields({ kind }: Value): boolean {
	return kind === "object" || kind === "list" || kind === "class" || kind === "instance" || kind === "module";
}
