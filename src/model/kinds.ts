// The kinds of value that a member of pi's surface can hold.
import { remember } from "../util/lists.ts";
import { ELEMENT, type Member, memberOf, RESULT, STRING, type Surface } from "./surface.ts";

export const KINDS = [
	"undefined",
	"null",
	"boolean",
	"number",
	"string",
	"list",
	"function",
	"object",
	"promise",
] as const;

export type Kind = (typeof KINDS)[number];

export const ANY_KIND = "any";

/** What a member without `kinds` holds. */
export function impliedKind(surface: Surface, { to }: Member): Kind | typeof ANY_KIND {
	if (to === undefined) return ANY_KIND;
	if (to === STRING) return "string";
	if (memberOf(surface, to, RESULT)) return "function";
	return memberOf(surface, to, ELEMENT) ? "list" : "object";
}

/** With "promise", the other kinds are what the promise may resolve to as well. */
export function kindsOf(surface: Surface, member: Member): readonly Kind[] {
	const kinds = member.kinds ?? impliedKind(surface, member);
	if (kinds === ANY_KIND) return KINDS;
	return partsOf(member.optional ? `undefined|${kinds}` : kinds) as readonly Kind[];
}

/** The only strings that a member allows, where its type lists them. */
export function stringsOf({ oneOf }: Member): readonly string[] | undefined {
	return oneOf === undefined ? undefined : partsOf(oneOf);
}

const parts = new Map<string, string[]>();

function partsOf(union: string): readonly string[] {
	return parts.get(union) ?? remember(parts, union, () => union.split("|"));
}
