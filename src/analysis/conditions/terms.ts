// The table of a summary's terms. One that says nothing about the host is evaluated at once, and most end up as `free`.
import type { Origin, Term } from "../../model/summary.ts";
import type { PathId, TermId } from "../../model/summary-ids.ts";
import { Evaluator, isKnown, PiObject } from "../../terms/evaluate.ts";

type Primitive = string | number | boolean | null | undefined;

export const FREE: TermId = 0;
export const DOUBT: TermId = 1;
export const TRUE: TermId = 2;

export class Terms {
	readonly all: Term[] = [];
	private readonly ids = new Map<string, TermId>();
	private readonly aboutHost = new Set<TermId>();
	private readonly withoutHost = new Evaluator(this.all, {
		objectAt: () => ({ value: new PiObject([]), origin: "habit" }),
		read: () => "free",
		has: () => "free",
	});

	constructor() {
		this.add({ kind: "free" }, false);
		this.add({ kind: "doubt" }, true);
		this.value(true);
	}

	value(value: Primitive, origin?: Origin): TermId {
		if (typeof value === "number" && !Number.isFinite(value)) return FREE;
		return this.add({ kind: "value", value, origin }, origin === "host" || origin === "absence");
	}

	pi(paths: PathId[]): TermId {
		return this.add({ kind: "pi", paths }, false);
	}

	apply(operation: string, ...operands: TermId[]): TermId {
		if (operands.every((id) => id === FREE) && operation !== "list") return FREE;
		const asksPi = (operation === "read" || operation === "has") && this.isPi(operands[0]);
		return this.combine({ kind: "apply", operation, operands }, operands, asksPi);
	}

	/** Something that is computed from these in an unknown way. */
	opaque(...operands: TermId[]): TermId {
		return this.apply("unknown", FREE, ...operands.filter((id) => this.aboutHost.has(id)));
	}

	choice(options: [when: TermId, value: TermId][]): TermId {
		const [[when, value] = [TRUE, FREE]] = options;
		return when === TRUE ? value : this.combine({ kind: "choice", options }, options.flat(), false);
	}

	/** Any one of these. */
	oneOf(values: TermId[]): TermId {
		return this.choice([...new Set(values)].map((value, index, all) => [index < all.length - 1 ? FREE : TRUE, value]));
	}

	not(term: TermId): TermId {
		return this.apply("unary !", term);
	}

	every(parts: TermId[]): TermId {
		return parts.length === 0
			? TRUE
			: parts.reduce((a, b) => (a === TRUE ? b : b === TRUE ? a : this.apply("&&", a, b)));
	}

	some(parts: TermId[]): TermId {
		return parts.length === 0 ? this.value(false) : parts.reduce((a, b) => this.apply("||", a, b));
	}

	isPi(id: TermId | undefined): boolean {
		return this.all[id ?? FREE]?.kind === "pi";
	}

	isAboutHost(id: TermId): boolean {
		return this.aboutHost.has(id);
	}

	/** Whether code behind this test runs on every release, as far as anyone can tell. */
	letsPass(id: TermId): boolean {
		const term = this.all[id] as Term;
		return id === FREE || (term.kind === "value" && !!term.value);
	}

	/** Whether it is false on every release, given what was taken for granted. */
	isNever(id: TermId): boolean {
		const result = this.withoutHost.resultOf(id);
		return isKnown(result) && !result.value && result.origin !== "habit";
	}

	isCertain(id: TermId): boolean {
		return id !== FREE && this.letsPass(id);
	}

	elementsOf(id: TermId): TermId[] | undefined {
		const term = this.all[id];
		return term?.kind === "apply" && term.operation === "list" ? term.operands : undefined;
	}

	private combine(term: Term, parts: TermId[], asksPi: boolean): TermId {
		if (asksPi || parts.some((id) => this.aboutHost.has(id))) return this.add(term, true);
		const result = this.withoutHost.evaluate(term);
		if (!isKnown(result)) return term.kind === "apply" && term.operation === "list" ? this.add(term, false) : FREE;
		const isPrimitive = result.value === null || typeof result.value !== "object";
		return isPrimitive ? this.value(result.value as Primitive, result.origin) : this.add(term, false);
	}

	private add(term: Term, isAboutHost: boolean): TermId {
		const key = JSON.stringify(term);
		const id = this.ids.get(key) ?? this.all.push(term) - 1;
		this.ids.set(key, id);
		if (isAboutHost) this.aboutHost.add(id);
		return id;
	}
}
