// Holds the shape of a value against what one pi declares for it.
import { type Kind, kindsOf, stringsOf } from "../../model/kinds.ts";
import type { Shape } from "../../model/shapes.ts";
import type { SiteId } from "../../model/summary-ids.ts";
import {
	ELEMENT,
	isProperty,
	type Member,
	memberOf,
	membersOf,
	own,
	STRING,
	type Surface,
} from "../../model/surface.ts";
import type { Problem } from "../../pi/witnessed.ts";
import { unique } from "../../util/lists.ts";
import type { Reading } from "./reading.ts";

/** A shape whose kind is settled on this pi. `missing` stands for a key or an argument that is left out. */
export type Given = Omit<Shape, "kind"> & { kind: Kind | "missing" };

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
	const way = [...outer, place];
	return shapes.flatMap((shape) => {
		const given = settled(reading, shape);
		const here = shape.site === undefined ? sites : [...sites, shape.site];
		const problem = given && problemWith(surface, member, given);
		if (!given || problem) return given && problem ? [{ ...place, member, given, problem, way, sites: here }] : [];
		return member.to ? mismatchesIn(reading, member.to, given, here, way) : [];
	});
}

/** The mismatches of a list's elements, or of an object's keys. */
export function mismatchesIn(reading: Reading, type: string, given: Given, sites: SiteId[], way: Place[]): Mismatch[] {
	const inside = (step: string, shapes: (Shape | Given)[]): Mismatch[] =>
		mismatchesAt(reading, { type, step }, shapes, sites, way);
	if (given.kind === "list") return inside(ELEMENT, given.elements ?? []);
	const { surface } = reading.target;
	// A stand-in for one of pi's classes needs only what is asked of it.
	const isWhole = !given.isOpen && !membersOf(surface, `typeof ${type}`);
	const keys = given.entries ? Object.keys(membersOf(surface, type) ?? {}).filter(isProperty) : [];
	return keys.flatMap((key) => inside(key, own(given.entries, key) ?? (isWhole ? [{ kind: "missing" }] : [])));
}

/** Undefined where the kind is not known. */
function settled(reading: Reading, shape: Shape | Given): Given | undefined {
	if (shape.kind !== "pi" && shape.kind !== "unknown") return shape as Given;
	const { surface } = reading.target;
	const { owners = [], step = "" } = shape.source ?? {};
	const members = reading.typesOf(owners).map((owner) => memberOf(surface, owner, step) ?? {});
	const given = members.map((member) => declaredAs(surface, member));
	return unique(given.map((one) => JSON.stringify(one))).length === 1 ? given[0] : undefined;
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
