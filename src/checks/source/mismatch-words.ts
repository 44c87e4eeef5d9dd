// Says what a mismatch with pi's types is, and what to do about it.
import type { Fault } from "../../model/finding.ts";
import { kindsOf, stringsOf } from "../../model/kinds.ts";
import { ELEMENT, isProperty, type Member, memberOf, own, RESULT, type Surface } from "../../model/surface.ts";
import { displayName } from "../../pi/past.ts";
import type { Outcome } from "../../pi/witnessed.ts";
import { nearest } from "../../util/spelling.ts";
import { someOf } from "../../util/text.ts";
import type { Given, Mismatch, Place } from "./mismatches.ts";
import type { Reading } from "./reading.ts";

const OUTCOMES: Record<Outcome, string> = {
	crashes: "pi's terminal interface crashes on it.",
	throws: "That throws.",
	ignores: "pi drops it without a word.",
	garbles: 'It shows as something else, such as "[object Object]".',
};

export function wordsFor(
	{ target: { surface } }: Reading,
	mismatch: Mismatch,
	alsoMissing: string[],
	outcome?: Outcome,
): Pick<Fault, "symbol" | "message" | "advice"> {
	const { member, given, problem, way } = mismatch;
	const [outermost, ...inner] = way as [Place, ...Place[]];
	const [name, shown] = namesOf(outermost.type);
	const keys = way.map(({ step }) => step).filter(isProperty);
	const subject = inner.reduce(
		(around, { step }) => `${step === ELEMENT ? "an element of" : `${step} in`} ${around}`,
		describePlace(outermost.step, shown),
	);
	const expected = describeMember(surface, member);
	const others = alsoMissing.length > 0 ? ` (as ${alsoMissing.length > 1 ? "are" : "is"} ${someOf(alsoMissing)})` : "";
	const finding =
		problem === "missing"
			? `is missing${others}, and pi expects ${expected}`
			: `is ${describeGiven(given)}, and pi expects ${expected}`;
	const meant = problem === "value" && nearest(given.value ?? "", stringsOf(member) ?? []);
	return {
		symbol: keys.at(-1) ?? name,
		message:
			`${subject.replace(/^(an|the|argument)\b/, (word) => word[0]?.toUpperCase() + word.slice(1))} ${finding}. ${outcome ? OUTCOMES[outcome] : ""}`.trim(),
		advice: meant ? `Did you mean "${meant}"?` : adviceFor(mismatch),
	};
}

function adviceFor({ member, problem, step }: Mismatch): string {
	if (problem === "value") return `Use one of: ${stringsOf(member)?.join(", ")}.`;
	if (step === RESULT) return "Return what this pi's types declare, on every path.";
	if (isProperty(step) || step === ELEMENT) return "Give it the form that this pi's types declare.";
	return "Check all the arguments against this pi's signature. Parameters can shift between releases.";
}

/** The bare name of a function or type, and how people write it. */
function namesOf(type: string): [name: string, shown: string] {
	if (type.startsWith("event:"))
		return [type.replace(/^event:|\W.*/g, ""), `the ${type.replace(/^event:|\W.*/g, "")} handler`];
	const [, owner, name = type, callback] = /^(?:typeof )?(?:([\w|#]+)\.)?(\w+)(\(\d+\)$)?/.exec(type) ?? [];
	const shown = owner && !/^(ToolDefinition|RegisteredCommand|Component)/.test(owner) ? displayName(owner, name) : name;
	return [name, callback ? `${shown}'s callback` : shown];
}

function describePlace(step: string, owner: string): string {
	if (step === RESULT) return `the result of ${owner}`;
	return isProperty(step)
		? `${step} in ${owner.replace(/'s callback$/, "")}`
		: `argument ${Number(step.slice(1, -1)) + 1} of ${owner}`;
}

function describeGiven({ kind, value }: Given): string {
	if (value !== undefined) return kind === "string" ? JSON.stringify(value) : `a ${value}`;
	return kind === "undefined" || kind === "null" ? kind : withArticle(kind);
}

function describeMember(surface: Surface, member: Member): string {
	const kinds = kindsOf(surface, member).filter((kind) => !["undefined", "null", "promise"].includes(kind));
	const strings = stringsOf(member)?.map((text) => JSON.stringify(text));
	const type = member.to ?? "";
	const required = Object.keys(own(surface, type) ?? {}).filter(
		(key) => isProperty(key) && !kindsOf(surface, memberOf(surface, type, key) ?? {}).includes("undefined"),
	);
	const describe = (kind: string): string => {
		if (kind === "string" && strings) return strings.length > 1 ? `one of ${someOf(strings)}` : `${strings[0]}`;
		return kind === "object" && required.length > 0 ? `an object with ${someOf(required)}` : withArticle(kind);
	};
	return kinds.map(describe).join(" or ");
}

function withArticle(kind: string): string {
	return `${kind === "object" ? "an" : "a"} ${kind}`;
}
