// A tool's execute took (id, params, onUpdate, ctx, signal), and now takes the signal third.
import type { Edit } from "../../../model/finding.ts";
import { constantOf, nameGivenTo, usesOf } from "../bindings.ts";
import { insert, replaceValue } from "../edits.ts";
import { changedIn, type Hit, type Recipe, unknownForm } from "../hit.ts";
import { requireOnlyPiReads } from "../readers.ts";
import { refuse } from "../refusal.ts";
import {
	accessOn,
	argumentsOf,
	calleeOf,
	callOf,
	callTaking,
	closest,
	endOf,
	entryWithKey,
	is,
	isField,
	isFunction,
	isSame,
	keyOf,
	lastNameOf,
	type Node,
	parametersOf,
	patternOf,
	startOf,
	usesArguments,
	usesThis,
	valueIn,
	wrapped,
} from "../syntax.ts";

const OLD_ORDER = ["id", "params", "onUpdate", "ctx", "signal"];
const NEW_ORDER = ["id", "params", "signal", "onUpdate", "ctx"];

/** The object's entry that has this function or variable as its value. */
function entryHolding(value: Node): Node | undefined {
	const self = wrapped(value);
	const entry = isField(self, "pair", "value") ? (self.parent() as Node) : self;
	return is(entry.parent(), "object") ? entry : undefined;
}

/** A place is the entry's key, the function's name or the function's start. */
function functionAt(hit: Hit, node: Node): Node {
	const named = constantOf(hit.source, valueIn(entryWithKey(node)) ?? node);
	if (named && isFunction(named)) return named;
	const around = closest(node, isFunction);
	return around && startOf(around) === startOf(node) ? around : unknownForm();
}

/** `(id, params, signal, ctx)` is in neither order, and its signal would become onUpdate. */
function isMeantAsSignal(hit: Hit, parameter: Node): boolean {
	const name = patternOf(parameter) as Node;
	if (!is(name, "identifier") || /signal|abort/i.test(parameter.text())) return true;
	return usesOf(hit.source, name).some((use) => {
		const [access, entry] = [accessOn(use), entryHolding(use)];
		return access ? !/^(call|apply|bind)$/.test(lastNameOf(access)) : !!entry && keyOf(entry) === "signal";
	});
}

/** Code that sorts its arguments out by their kind, or hands them on by position, works in either order. */
function copesWithEitherOrder(hit: Hit, fn: Node): boolean {
	const [third = [], ...later] = parametersOf(fn)
		.slice(2)
		.map((parameter) => patternOf(parameter) as Node)
		.map((name) => (is(name, "identifier") ? usesOf(hit.source, name).map(wrapped) : []));
	const isOperandOf = (operators: RegExp) => (use: Node) =>
		operators.test(use.parent()?.field("operator")?.text() ?? "");
	const isHandedOnThird = (use: Node): boolean => {
		const call = callTaking(use);
		return !!call && lastNameOf(calleeOf(call)) === "execute" && isSame(argumentsOf(call)[2], use);
	};
	return (
		third.some(isHandedOnThird) ||
		third.some(isOperandOf(/^(instanceof|in)$/)) ||
		later.flat().some(isOperandOf(/^(instanceof|in|typeof)$/))
	);
}

function reorder(hit: Hit, fn: Node): Edit[] {
	const parameters = parametersOf(fn);
	const [, second, third, fourth, fifth] = parameters;
	if (!second || !third) return unknownForm();
	const isPositional = (parameter: Node): boolean =>
		!is(patternOf(parameter), "rest_pattern") && !parameter.field("value");
	if (usesArguments(fn) || parameters.length > OLD_ORDER.length || !parameters.slice(2).every(isPositional))
		refuse("It has rest or default parameters, or uses `arguments`.");
	if (fn.field("name") && is(fn, "function_expression") && usesOf(hit.source, fn.field("name") as Node).some(callOf))
		refuse("It calls itself.");
	const separator = `,${/\s*$/.exec(hit.source.text.slice(endOf(second), startOf(third)))?.[0]}`;
	const isOptional = is(third, "optional_parameter") || is(second, "optional_parameter");
	if (!fourth || !fifth) {
		const type = third.field("type") ? `${isOptional ? "?" : ""}: AbortSignal | undefined` : "";
		return [insert(startOf(third), hit.source.freshName("_signal") + type + separator)];
	}
	// An optional parameter cannot come before a required one.
	const type = fifth.field("type")?.text();
	const isTooEarly = is(fifth, "optional_parameter") && !isOptional;
	const signal = isTooEarly ? `${patternOf(fifth)?.text()}${type ? `${type} | undefined` : ""}` : fifth.text();
	if (!/^\s*,\s*$/.test(hit.source.text.slice(endOf(fourth), startOf(fifth)))) unknownForm();
	return [insert(startOf(third), signal + separator), { start: endOf(fourth), end: endOf(fifth), text: "" }];
}

/** For a function with other callers: it stays as it is, and the tool hands it the arguments in its order. */
function adapt(fn: Node, name: string, entries: Node[]): Edit[] {
	if (usesThis(fn) || NEW_ORDER.includes(name)) refuse("It has other callers, and cannot be wrapped.");
	const parameters = parametersOf(fn);
	const takesAll = usesArguments(fn) || is(patternOf(parameters.at(-1)), "rest_pattern");
	const given = takesAll ? OLD_ORDER : OLD_ORDER.slice(0, parameters.length);
	return entries.map((entry) => replaceValue(entry, `(${NEW_ORDER.join(", ")}) => ${name}(${given.join(", ")})`));
}

export const executeOrder: Recipe = {
	matches: changedIn("0.51.0", "execute"),
	rewrite(hit) {
		hit.needsRelease("0.51.0");
		return hit.nodes.flatMap((node) => {
			const fn = functionAt(hit, node);
			const third = parametersOf(fn)[2];
			if (third && !is(patternOf(third), "rest_pattern") && isMeantAsSignal(hit, third))
				refuse("Its third parameter looks like the signal, so it is in neither order.");
			if (copesWithEitherOrder(hit, fn)) refuse("It tests its arguments, or hands them on by position.");
			const name = nameGivenTo(fn);
			const uses = name ? usesOf(hit.source, name) : [fn];
			const entries = uses.flatMap((use) => entryHolding(use) ?? []).filter((entry) => keyOf(entry) === "execute");
			if (entries.length === 0) refuse("It is passed around, so not all its callers can be seen.");
			for (const entry of entries) requireOnlyPiReads(hit, entry.parent() as Node, "execute", ["registerTool"]);
			return name && entries.length < uses.length ? adapt(fn, name.text(), entries) : reorder(hit, fn);
		});
	},
};
