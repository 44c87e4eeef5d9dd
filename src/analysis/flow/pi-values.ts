// pi's values. Each is known by the way to it, so that a check can look up what it is on one release.
import { handleOf, isAlwaysThere } from "../../model/handles.ts";
import type { PiPath } from "../../model/summary.ts";
import type { PathId } from "../../model/summary-ids.ts";
import { ELEMENT, RESULT, STRING } from "../../model/surface.ts";
import { remember } from "../../util/lists.ts";
import { Fuel, type Slot, Value } from "./graph.ts";
import type { KnownTypes } from "./known.ts";

/** How far a value is followed past a name that no known pi has. A later pi may have it. */
const MOST_UNKNOWN_STEPS = 3;

export class PiValue extends Value {
	readonly path: PathId;
	/** Every type that it has had. None behind a name that no known pi has. */
	readonly types: string[];
	readonly unknownSteps: number;
	readonly steps = new Map<string, PiValue | undefined>();

	constructor(path: PathId, types: string[], fuel: number, unknownSteps: number) {
		super("pi", undefined, fuel);
		this.path = path;
		this.types = types;
		this.unknownSteps = unknownSteps;
	}
}

export class PiValues {
	readonly known: KnownTypes;
	readonly paths: PiPath[] = [];
	private readonly byKey = new Map<string, PiValue>();

	constructor(known: KnownTypes) {
		this.known = known;
	}

	ofType(type: string): PiValue {
		return this.make(type, { type }, [type], 0);
	}

	/** Undefined for a string, or anything else that is not described. */
	step(from: PiValue, step: string): PiValue | undefined {
		return remember(from.steps, step, () => {
			const path = { from: from.path, step };
			if (!this.known.has(from.types, step)) {
				const isFollowed = from.unknownSteps > 0 || from.types.some(isAlwaysThere) || from.types.includes("events");
				const hasRoom = isFollowed && from.unknownSteps < MOST_UNKNOWN_STEPS;
				return hasRoom ? this.make(`${from.path} ${step}`, path, [], from.unknownSteps + 1) : undefined;
			}
			const types = this.known.typesOf(from.types, step).filter((type) => type !== STRING && type !== `${STRING}[]`);
			const [type, other] = types;
			if (!type) return undefined;
			// A handle spreads everywhere, so all the ways to it share one value.
			if (!other && handleOf(type)) return this.make(type, { ...path, type }, types, 0);
			return this.make(`${from.types} ${step}`, path, types, 0);
		});
	}

	/** `pi`, the contexts, their parts and the modules. */
	get handles(): PiValue[] {
		return [...this.byKey.values()].filter(({ fuel }) => fuel === Fuel.Endless);
	}

	has({ types }: PiValue, step: string): boolean {
		return this.known.has(types, step);
	}

	isFunction({ types }: PiValue, member: string): boolean {
		return this.known.has(this.known.typesOf(types, member), RESULT);
	}

	isList(value: PiValue): boolean {
		return this.has(value, ELEMENT);
	}

	/** Whether it is a function, or has a method. */
	isActive(types: string[]): boolean {
		const { known } = this;
		return known.namesOn(types).some((name) => name === RESULT || known.has(known.typesOf(types, name), RESULT));
	}

	private make(key: string, path: PiPath, types: string[], unknownSteps: number): PiValue {
		return remember(
			this.byKey,
			key,
			() => new PiValue(this.paths.push(path) - 1, types, this.fuelFor(types), unknownSteps),
		);
	}

	/** Messages and other plain data spread through much of a program, and pi seldom takes a field away from them. */
	private fuelFor(types: string[]): number {
		if (types.some(isAlwaysThere)) return Fuel.Endless;
		return this.isActive(types) ? Fuel.Full : Fuel.Data;
	}
}

export function piValuesIn(slot: Slot): PiValue[] {
	return slot.values.filter((value) => value instanceof PiValue);
}
