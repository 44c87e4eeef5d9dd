// Events that are gone, or that fire more often than they did.
import type { Edit } from "../../../model/finding.ts";
import { own } from "../../../model/surface.ts";
import { SESSION_START_REASONS } from "../../successors.ts";
import { constantOf, holdersOf, isConstant, usesOf } from "../bindings.ts";
import { insert, replaceString, returnEarly } from "../edits.ts";
import { changedIn, type Hit, type Recipe, unknownForm } from "../hit.ts";
import { isCallToPi } from "../readers.ts";
import { refuse } from "../refusal.ts";
import {
	accessOn,
	argumentsOf,
	callTaking,
	contains,
	endOf,
	entryOf,
	is,
	isFunction,
	isSame,
	lastNameOf,
	type Node,
	parametersOf,
	partsOf,
	patternOf,
	startOf,
	stringValue,
	unwrapped,
	usesArguments,
	valueIn,
	wrapped,
} from "../syntax.ts";

/** The handler of the `pi.on(literal, handler)` that this literal is written in. */
function handlerFor(literal: Node): Node | undefined {
	const [event, handler] = argumentsOf(callTaking(literal));
	return stringValue(literal) !== undefined && isSame(event, wrapped(literal)) ? handler : undefined;
}

/** The name of the event, in a handler that reads nothing of it but these fields. */
function eventReadOnlyFor(hit: Hit, handler: Node, fields: string[]): string | undefined {
	const event = isFunction(handler) && !usesArguments(handler) ? patternOf(parametersOf(handler)[0]) : undefined;
	if (!event || !is(event, "identifier")) return undefined;
	return usesOf(hit.source, event).every((use) => fields.includes(lastNameOf(accessOn(use))))
		? event.text()
		: undefined;
}

function moveHandler(hit: Hit, argument: Node, oldEvent: string): Edit[] {
	const { source } = hit;
	const reasons = own(SESSION_START_REASONS, oldEvent) ?? [];
	const isOtherStart = (event: string): string =>
		reasons.map((reason) => `${event}.reason !== ${source.quoted(reason)}`).join(" && ");
	// An event that stood for one reason did not carry it.
	const keptFields = reasons.length > 1 ? ["reason", "previousSessionFile"] : ["previousSessionFile"];
	const handler = unwrapped(argument) as Node;
	const named = eventReadOnlyFor(hit, handler, keptFields);
	if (named) return [returnEarly(handler, isOtherStart(named))];
	if (
		isFunction(handler) &&
		partsOf(handler.field("parameters")).length === 0 &&
		!handler.field("parameter") &&
		!usesArguments(handler)
	) {
		const event = source.freshName("event");
		return [insert(startOf(handler.field("parameters") as Node) + 1, event), returnEarly(handler, isOtherStart(event))];
	}

	// Any other handler stays as it is, and is given the event that it was written for.
	if (!isFunction(handler) && !isConstant(source, handler)) refuse("Its handler is computed, so it cannot be wrapped.");
	const [event, ctx] = [source.freshName("start"), source.freshName("context")];
	const fields = [`type: ${source.quoted(oldEvent)}`, ...keptFields.map((field) => `${field}: ${event}.${field}`)];
	const [open, close] = is(argument, "identifier") ? ["", ""] : ["(", ")"];
	return [
		insert(startOf(argument), `(${event}, ${ctx}) => (${isOtherStart(event)} ? undefined : ${open}`),
		insert(endOf(argument), `${close}({ ${fields.join(", ")} }, ${ctx}))`),
	];
}

export const sessionEvent: Recipe = {
	matches: ({ code, symbol = "" }) => code === "missing-event" && !!own(SESSION_START_REASONS, symbol),
	rewrite(hit) {
		const { symbol = "", change } = hit.fault;
		hit.needsRelease(change?.version ?? hit.past.target.version);
		if (hit.everywhere("session_start").some(handlerFor))
			refuse("The session_start handler now runs at these times too, and the two may undo each other's work.");
		return hit.nodes.flatMap((literal) => {
			const handler = isCallToPi(hit, callTaking(literal), ["on"]) && handlerFor(literal);
			if (!handler) refuse("The event's name is passed around, and may serve other purposes too.");
			return [replaceString(literal, "session_start"), ...moveHandler(hit, handler, symbol)];
		});
	},
};

/** The test for a run that a custom message started. */
function isCustomRun(hit: Hit, handler: Node): string {
	const event = patternOf(parametersOf(handler)[0]);
	if (event && is(event, "identifier")) return `${event.text()}.messageType === ${hit.source.quoted("custom")}`;
	const prompt = valueIn(entryOf(event, "prompt"));
	return prompt && is(prompt, "identifier", "shorthand_property_identifier_pattern")
		? `${prompt.text()} === undefined`
		: unknownForm();
}

/** pi used not to call the handler for those runs at all. */
export const promptOfCustomRun: Recipe = {
	matches: changedIn("1.2.0", "prompt"),
	rewrite(hit) {
		const handlers = hit.source
			.occurrences("before_agent_start")
			.flatMap((literal) => constantOf(hit.source, handlerFor(literal)) ?? [])
			.filter(isFunction);
		return hit.nodes.map((read) => {
			const handler = handlers.find((fn) => contains(fn, read)) ?? refuse("It is read outside the event's handler.");
			if (holdersOf(hit.source, handler).length > 1) refuse("The handler has other callers.");
			return returnEarly(handler, isCustomRun(hit, handler));
		});
	},
};
