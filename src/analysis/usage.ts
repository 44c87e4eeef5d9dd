// How one extension uses one pi: the questions that checks ask of its source.

import { ANY_KEY, memberOf, own, RESULT, type Target } from "../model/surface.ts";
import { spansOf } from "../pi/history.ts";
import { isAlwaysThere } from "../pi/past.ts";
import { groupBy } from "../util/lists.ts";
import { type Consequence, consequenceOf, markMissing } from "./absence.ts";
import { Conditions } from "./conditions.ts";
import { type Access, type Flow, type Handover, hasFields, type PiCall, piTypesIn, placesReachedFrom } from "./flow.ts";
import { Fuel, type Value } from "./graph.ts";
import type { Program } from "./imports.ts";
import { Reach } from "./reach.ts";
import { entryValue, type Syntax } from "./syntax.ts";
import { trace } from "./trace.ts";
import { entryOf } from "./wiring/objects.ts";

/** An access with the surface types of its receiver. */
export interface Use extends Access {
	owners: string[];
}

/** Names that JavaScript itself gives to objects, functions and promises. */
const BUILT_IN = new Set([
	...Object.getOwnPropertyNames(Object.prototype),
	...Object.getOwnPropertyNames(Function.prototype),
	"prototype",
	"then",
	"catch",
	"finally",
	"default",
	"__esModule",
]);

export class Usage {
	readonly flow: Flow;
	readonly conditions: Conditions;
	readonly reach: Reach;
	/** In the order of the files, then of their text. */
	readonly uses: Use[];
	private readonly missing = new Map<Use, Value>();
	private readonly callsByType: Map<string, PiCall[]>;
	private readonly usesByName: Map<string, Use[]>;
	private readonly compare: (a: { node?: Syntax }, b: { node?: Syntax }) => number;

	/** `isWorthMarking` picks the missing names whose consequences will be asked for. */
	constructor(program: Program, target: Target, isWorthMarking: (use: Use) => boolean) {
		const { surface, history } = target;
		const { flow, factories } = trace(program, surface);
		const fileOrder = new Map(program.files.map((file, index) => [file, index]));
		const position = ({ node }: { node?: Syntax }): number =>
			node ? (fileOrder.get(node.file) ?? 0) * 2 ** 32 + node.start : 0;
		this.compare = (a, b) => position(a) - position(b);
		this.flow = flow;
		this.conditions = new Conditions(flow, target);
		this.reach = new Reach(flow, this.conditions, factories);
		this.uses = [...flow.accesses.values()]
			.map((access) => ({ ...access, owners: piTypesIn(access.receiver).sort() }))
			.sort(this.compare);
		this.usesByName = groupBy(this.uses, (use) => use.name);
		this.callsByType = groupBy(flow.piCalls.toSorted(this.compare), (call) => call.type);
		for (const use of this.uses) {
			if (!use.isWrite && this.isLacking(use) && isWorthMarking(use) && !this.isOwnName(use))
				this.missing.set(use, markMissing(flow, use.node));
		}
		flow.settle();
		const isFeature = (use: Use): boolean =>
			use.owners.some(
				(owner) => isAlwaysThere(owner) && (this.missing.has(use) || spansOf(history, owner, use.name)[0]?.[0] !== 0),
			);
		this.conditions.findTests(this.uses.filter(isFeature).map(({ node }) => node));
	}

	/** Whether none of the receiver's types has the name on this pi. */
	isLacking({ name, owners }: Use): boolean {
		const { surface } = this.flow;
		return (
			!BUILT_IN.has(name) &&
			owners.every(
				(owner) => !owner.endsWith("[]") && !memberOf(surface, owner, name) && !memberOf(surface, owner, ANY_KEY),
			)
		);
	}

	/** Whether the extension provides the name itself: as a polyfill, or on an object of its own that arrives at the same place. */
	isOwnName(use: Use): boolean {
		if (
			!use.isWrite &&
			this.usesByName
				.get(use.name)
				?.some((other) => other.isWrite && other.owners.some((owner) => use.owners.includes(owner)))
		)
			return true;
		return this.flow.valuesIn(use.receiver).some((value) => {
			if (!hasFields(value)) return false;
			const field = this.flow.field(value, use.name);
			this.flow.valuesIn(field);
			return !!entryOf(value, use.name) || !!field.sources?.length;
		});
	}

	/** The reads of names that this pi lacks, with what comes of each. */
	*missingReads(): Generator<[Use, Consequence]> {
		for (const [use, value] of this.missing) yield [use, consequenceOf(this, value)];
	}

	/** What would come of a read giving `undefined`, for a name that is sometimes absent. */
	consequenceIfAbsent(node: Syntax): Consequence {
		const value = markMissing(this.flow, node);
		this.flow.settle();
		const consequence = consequenceOf(this, value);
		for (const slot of value.holders) slot.values.delete(value);
		return consequence;
	}

	usesOf(owner: string | RegExp, name: string): Use[] {
		return (this.usesByName.get(name) ?? []).filter((use) => use.owners.some((type) => matches(owner, type)));
	}

	mentions(name: string): boolean {
		return this.usesByName.has(name);
	}

	callsOf(type: string | RegExp): PiCall[] {
		return typeof type === "string"
			? (this.callsByType.get(type) ?? [])
			: [...this.callsByType].flatMap(([name, calls]) => (type.test(name) ? calls : []));
	}

	handedAs(type: string | RegExp): Handover[] {
		return this.flow.handovers
			.filter((handover) => matches(type, handover.type))
			.sort((a, b) => this.compare(a.value, b.value));
	}

	/** The string literals that an expression can be. */
	stringsOf(node: Syntax | undefined): Value[] {
		return this.flow
			.valuesIn(this.flow.slot(node), Fuel.Name)
			.filter(({ kind }) => kind === "string")
			.sort(this.compare);
	}

	functionsOf(node: Syntax | undefined): Syntax[] {
		return this.flow.valuesOf(node).flatMap((value) => (value.kind === "function" && value.node ? [value.node] : []));
	}

	/** The expression that an object of the extension's gives to a key. */
	valueAt(object: Value, key: string): Syntax | undefined {
		const entry = entryOf(object, key);
		return entry && entryValue(entry);
	}

	placesReachedFrom(node: Syntax): Syntax[] {
		return placesReachedFrom(this.flow, node);
	}

	isCallable(type: string | undefined): boolean {
		return !!own(this.flow.surface, type ?? "")?.[RESULT];
	}
}

function matches(pattern: string | RegExp, type: string): boolean {
	return typeof pattern === "string" ? pattern === type : pattern.test(type);
}
