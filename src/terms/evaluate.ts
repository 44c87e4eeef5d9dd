// Evaluates a condition in the ordinary world: on one pi, on Node, with no special environment variable set.
import type { Origin, Term } from "../model/summary.ts";
import type { PathId, TermId } from "../model/summary-ids.ts";
import { operationNamed } from "./operations.ts";

export interface Known {
	value: unknown;
	origin?: Origin;
}

/** `free` is ordinary data, which can be anything. `doubt` depends on the host in a way that cannot be worked out. */
export type Result = Known | "free" | "doubt";

/** One of pi's objects, with the types that it can have on this release. */
export class PiObject {
	readonly types: string[];

	constructor(types: string[]) {
		this.types = types;
	}
}

/** What one release answers. */
export interface World {
	objectAt(paths: PathId[]): Result;
	read(object: PiObject, name: string): Result;
	has(object: PiObject, name: string): Result;
}

const STRONGEST_FIRST: Origin[] = ["absence", "host", "habit"];

export function isKnown(result: Result): result is Known {
	return typeof result === "object";
}

function isAboutHost(result: Result): boolean {
	return isKnown(result) ? result.origin === "absence" || result.origin === "host" : result === "doubt";
}

function derived(value: unknown, from: Result[]): Known {
	return {
		value,
		origin: STRONGEST_FIRST.find((origin) => from.some((part) => isKnown(part) && part.origin === origin)),
	};
}

function unknownFrom(parts: Result[]): Result {
	return parts.some(isAboutHost) ? "doubt" : "free";
}

export class Evaluator {
	private readonly terms: Term[];
	private readonly world: World;
	private readonly results = new Map<TermId, Result>();

	constructor(terms: Term[], world: World) {
		this.terms = terms;
		this.world = world;
	}

	resultOf(id: TermId): Result {
		const result = this.results.get(id) ?? this.evaluate(this.terms[id] as Term);
		this.results.set(id, result);
		return result;
	}

	evaluate(term: Term): Result {
		switch (term.kind) {
			case "value":
				return { value: term.value, origin: term.origin };
			case "pi":
				return this.world.objectAt(term.paths);
			case "choice":
				return this.choose(term.options);
			case "apply":
				return this.apply(
					term.operation,
					term.operands.map((id) => this.resultOf(id)),
				);
			default:
				return term.kind;
		}
	}

	private apply(operation: string, operands: Result[]): Result {
		const [first = "free", second = "free"] = operands;
		if (operation === "&&" || operation === "||" || operation === "??") return logical(operation, first, second);
		if (operation === "read" || operation === "has") return this.lookUp(operation, first, second);
		// What one of pi's functions returns is ordinary data, if the function is there.
		if (operation === "call") return isKnown(first) && first.value === undefined ? first : "free";
		const compute = operationNamed(operation);
		if (!compute || !operands.every(isKnown)) return unknownFrom(operands);
		try {
			return derived(compute(...operands.map(({ value }) => value)), operands);
		} catch {
			return unknownFrom(operands);
		}
	}

	private lookUp(operation: "read" | "has", object: Result, key: Result): Result {
		if (!isKnown(object)) return unknownFrom([object, key]);
		if (object.value instanceof PiObject)
			return isKnown(key) ? this.world[operation](object.value, String(key.value)) : "doubt";
		if (object.value === undefined || object.value === null) return derived(undefined, [object]);
		const isPlain = typeof object.value === "string" || Array.isArray(object.value);
		if (!isKnown(key) || !isPlain || operation === "has") return isPlain ? unknownFrom([object, key]) : "free";
		return derived(Object.getOwnPropertyDescriptor(object.value, String(key.value))?.value, [object, key]);
	}

	private choose(options: [TermId, TermId][]): Result {
		const [tests, possible]: [Result[], Result[]] = [[], []];
		for (const [when, value] of options) {
			const test = this.resultOf(when);
			tests.push(test);
			if (!isKnown(test) || test.value) possible.push(this.resultOf(value));
			if (isKnown(test) && test.value) break;
		}
		const [first = "free"] = possible;
		const isSame = (other: Result): boolean =>
			isKnown(first) && isKnown(other) && (other.value === first.value || (!other.value && !first.value));
		if (isKnown(first) && possible.every(isSame)) return derived(first.value, [...tests, ...possible]);
		if (possible.length > 1) return unknownFrom([...possible, ...tests.filter((test) => test === "doubt")]);
		// `pi.newer ? pi.newer() : undefined` may be meant as a test, whatever it returns here.
		const standsForAbsence = options
			.map(([, value]) => this.resultOf(value))
			.some((other) => isKnown(other) && !other.value);
		return unknownFrom(standsForAbsence ? [first, ...tests] : [first]);
	}
}

function logical(operator: "&&" | "||" | "??", left: Result, right: Result): Result {
	const decides = ({ value }: Known): boolean =>
		operator === "??" ? value !== undefined && value !== null : !!value === (operator === "||");
	if (isKnown(left)) return decides(left) ? left : isKnown(right) ? derived(right.value, [left, right]) : right;
	// Whichever side it turns out to be, `a && false` is falsy. `a || "x"` is truthy, but need not be "x".
	if (isKnown(right) && decides(right) && operator !== "??" && (!right.value || right.value === true)) return right;
	return left === "doubt" || right === "doubt" ? "doubt" : "free";
}
