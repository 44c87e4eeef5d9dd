// Holds the shape of a value against what one pi declares for it.
import { type Kind, kindsOf, stringsOf } from "../../model/kinds.ts";
import type { Shape } from "../../model/shapes.ts";
import type { SiteId } from "../../model/summary-ids.ts";
import {
	ELEMENT,
	isProperty,
	type Member,
	type Members,
	memberOf,
	membersOf,
	own,
	STRING,
	type Surface,
} from "../../model/surface.ts";
import type { Problem } from "../../pi/witnessed.ts";
import { remember, unique } from "../../util/lists.ts";
import type { Reading } from "./reading.ts";

/** A shape whose kind is settled on this pi. `missing` stands for a key or an argument that is left out. */
export type Given = Omit<Shape, "kind"> & { kind: Kind | "missing" };

const MISSING: Given = { kind: "missing" };

/** A member of one of pi's types: a parameter, a result, a key or a list's element. */
export interface Place {
	type: string;
	step: string;
}

export interface Mismatch extends Place {
	member: Member;
	given: Given;
	problem: Problem;
	/** The steps from the outermost place to this one. */
	way: Place[];
	/** From the outermost value to this one. */
	sites: SiteId[];
}

/** What is wrong with the value itself, whatever is inside it. */
export function problemWith(surface: Surface, member: Member, { kind, value }: Given): Problem | undefined {
	const kinds = kindsOf(surface, member);
	if (kind === "missing") return kinds.includes("undefined") ? undefined : "missing";
	if (kind === "undefined" || kind === "null")
		return kinds.includes("undefined") || kinds.includes("null") ? undefined : "empty";
	// An object type that is not pi's may be an iterable, or any function.
	const isForeignObject = !member.to && kinds.includes("object") && (kind === "list" || kind === "function");
	if (!kinds.includes(kind)) return isForeignObject ? undefined : "kind";
	return value !== undefined && stringsOf(member)?.includes(value) === false ? "value" : undefined;
}

export function mismatchesAt(
	reading: Reading,
	place: Place,
	shapes: (Shape | Given)[],
	sites: SiteId[],
	outer: Place[] = [],
): Mismatch[] {
	const { surface } = reading.target;
	const member = memberOf(surface, place.type, place.step);
	if (!member) return [];
	const found: Mismatch[] = [];
	for (const shape of shapes) {
		const given = settled(reading, shape);
		const problem = given && problemWith(surface, member, given);
		const inner = given?.entries || given?.elements ? member.to : undefined;
		if (!given || !(problem || inner)) continue;
		const [way, here] = [[...outer, place], shape.site === undefined ? sites : [...sites, shape.site]];
		if (problem) found.push({ ...place, member, given, problem, way, sites: here });
		else if (inner) found.push(...mismatchesIn(reading, inner, given, here, way));
	}
	return found;
}

/** The mismatches of a list's elements, or of an object's keys. */
export function mismatchesIn(reading: Reading, type: string, given: Given, sites: SiteId[], way: Place[]): Mismatch[] {
	if (given.kind === "list") return mismatchesAt(reading, { type, step: ELEMENT }, given.elements ?? [], sites, way);
	const { surface } = reading.target;
	const members = membersOf(surface, type);
	if (!given.entries || !members) return [];
	const found: Mismatch[] = [];
	for (const { key, isRequired } of keysOf(surface, type, members)) {
		const shapes = own(given.entries, key) ?? (isRequired && !given.isOpen ? [MISSING] : undefined);
		if (shapes) found.push(...mismatchesAt(reading, { type, step: key }, shapes, sites, way));
	}
	return found;
}

const declaredKeys = new WeakMap<Members, { key: string; isRequired: boolean }[]>();

function keysOf(surface: Surface, type: string, members: Members): { key: string; isRequired: boolean }[] {
	return remember(declaredKeys, members, () => {
		// A stand-in for one of pi's classes needs only what is asked of it.
		const isClass = !!membersOf(surface, `typeof ${type}`);
		return Object.entries(members)
			.filter(([key]) => isProperty(key))
			.map(([key, member]) => ({ key, isRequired: !isClass && !!problemWith(surface, member, MISSING) }));
	});
}

/** Undefined where the kind is not known. */
function settled(reading: Reading, shape: Shape | Given): Given | undefined {
	if (shape.kind !== "pi" && shape.kind !== "unknown") return shape as Given;
	if (!shape.source) return undefined;
	const { surface } = reading.target;
	const { owners, step } = shape.source;
	const members = reading.typesOf(owners).map((owner) => memberOf(surface, owner, step) ?? {});
	const given = members.map((member) => declaredAs(surface, member));
	return given.length === 1 || unique(given.map((one) => JSON.stringify(one))).length === 1 ? given[0] : undefined;
}

function declaredAs(surface: Surface, member: Member, isElement = false): Given | undefined {
	const [kind, other] = kindsOf(surface, member).filter(
		(one) => one !== "undefined" && one !== "null" && one !== "promise",
	);
	if (!kind || other) return undefined;
	const inner = kind === "list" && !isElement ? memberOf(surface, member.to ?? STRING, ELEMENT) : undefined;
	const element = inner && declaredAs(surface, inner, true);
	return { kind, ...(element && { elements: [element as Shape] }) };
}
