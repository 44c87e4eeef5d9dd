// Boils a TypeScript type down to what a check can tell from source: its kinds of value, and the strings that it allows.
import { type Checker, type Type, TypeFlags } from "typescript/sync";
import { ANY_KIND, impliedKind, KINDS, type Kind } from "../../model/kinds.ts";
import { type Member, type Members, own, type Surface } from "../../model/surface.ts";
import { unique } from "../../util/lists.ts";

/** Longer unions are lists of keys or of models. They change with most releases, and have rules of their own. */
const LONGEST_UNION = 80;

const PRIMITIVES: [TypeFlags, Kind][] = [
	[TypeFlags.Undefined | TypeFlags.Void, "undefined"],
	[TypeFlags.Null, "null"],
	[TypeFlags.BooleanLike, "boolean"],
	[TypeFlags.NumberLike | TypeFlags.BigIntLike, "number"],
	[TypeFlags.StringLike, "string"],
];

type Allowed = Pick<Member, "kinds" | "oneOf">;

/** What the union of `types` allows. */
export function allowedBy(checker: Checker, types: readonly Type[]): Allowed {
	const variants = types.flatMap((type) => variantsOf(checker, type));
	const kindOfEach = variants.map((variant) => kindOf(checker, variant));
	const kinds = new Set(kindOfEach);
	// Whoever declares a `void` result does not look at it.
	const isIgnored = [...kinds].every((kind) => kind === "undefined" || kind === "promise");
	if (kinds.has(undefined) || isIgnored) return { kinds: ANY_KIND };
	const strings = variants.filter((_, index) => kindOfEach[index] === "string");
	const literals = strings.flatMap((variant) => (variant.isStringLiteralType() ? [variant.value] : []));
	const values = unique(literals).sort();
	const isClosed = literals.length === strings.length && values.length > 0 && values.length <= LONGEST_UNION;
	return { kinds: KINDS.filter((kind) => kinds.has(kind)).join("|"), ...(isClosed && { oneOf: values.join("|") }) };
}

/** A promise stands for itself and for what it resolves to. */
function variantsOf(checker: Checker, type: Type): Type[] {
	if (type.isUnionType()) return type.getTypes().flatMap((variant) => variantsOf(checker, variant));
	if (type.flags & TypeFlags.Never) return [];
	if (type.flags & TypeFlags.Instantiable && !(type.flags & TypeFlags.StringLike)) {
		const constraint = checker.getBaseConstraintOfType(type);
		return constraint && constraint !== type ? variantsOf(checker, constraint) : [checker.getUnknownType()];
	}
	const awaited = type.isTypeReference() && isPromise(type) ? checker.getTypeArguments(type) : [];
	return [type, ...awaited.flatMap((inner) => variantsOf(checker, inner))];
}

function isPromise(type: Type): boolean {
	return /^Promise(Like)?$/.test(type.getSymbol()?.name ?? "");
}

/** Undefined for a type that allows anything. */
function kindOf(checker: Checker, type: Type): Kind | undefined {
	if (type.isIntersectionType()) {
		const parts = type.getTypes().map((part) => kindOf(checker, part));
		return parts.find((kind) => kind && kind !== "object") ?? parts.find(Boolean);
	}
	if (!type.isObjectType()) return PRIMITIVES.find(([flags]) => type.flags & flags)?.[1];
	if (isPromise(type)) return "promise";
	if (checker.isArrayType(type) || checker.isTupleType(type)) return "list";
	return type.getCallSignatures().length + type.getConstructSignatures().length > 0 ? "function" : "object";
}

/** Two types can share one name, as `Foo[]` and `(Foo | string)[]` do. The name then allows what either does. */
export function merge(later: Members, earlier?: Members): Members {
	const merged = { ...later, ...earlier };
	for (const [name, member] of earlier ? Object.entries(merged) : []) {
		for (const members of [later, earlier])
			widen(member, own(members, name) ?? { kinds: "undefined", oneOf: member.oneOf });
	}
	return merged;
}

export function widen(member: Member, other: Member): void {
	const kinds = [member, other].flatMap(({ kinds = ANY_KIND }) => kinds.split("|"));
	member.kinds = kinds.includes(ANY_KIND) ? ANY_KIND : KINDS.filter((kind) => kinds.includes(kind)).join("|");
	if (member.oneOf !== other.oneOf) delete member.oneOf;
}

/** Drops each `kinds` that follows from the member's other fields. The shipped history is parsed in every first check. */
export function dropImpliedKinds(surface: Surface): void {
	for (const member of Object.values(surface).flatMap((members) => Object.values(members))) {
		if (member.optional) member.kinds &&= member.kinds.replace(/^undefined\|/, "");
		if (member.kinds === impliedKind(surface, member)) delete member.kinds;
	}
}
