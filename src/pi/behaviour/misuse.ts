// Calls that the types allow, and that do not do what their authors mean.
import type { Trigger } from "../../analysis/conditions/callers.ts";
import { isOfType } from "../../analysis/flow/meetings.ts";
import { piValuesIn } from "../../analysis/flow/pi-values.ts";
import { entriesOf, entryOf } from "../../analysis/flow/wiring/objects.ts";
import { shapesOf } from "../../analysis/summary/shapes.ts";
import { fileOf, type Node } from "../../analysis/syntax/file.ts";
import { importedAs } from "../../analysis/syntax/imports.ts";
import {
	alternativesOf,
	callOf,
	callTaking,
	closest,
	enclosingFunction,
	headOf,
	isAwaited,
	isFunction,
	keyOf,
	returnsOf,
	stringValue,
} from "../../analysis/syntax/nodes.ts";
import { globalName, resolved } from "../../analysis/syntax/scopes.ts";
import type { Match, Rule, Usage } from "../../analysis/usage.ts";
import { own } from "../../model/surface.ts";
import { at, calls, throwsIfAbsent, where } from "./matchers.ts";
import { resolvesOnlyInside } from "./moments.ts";

const WHILE_BUSY =
	/^(ToolDefinition\.execute|event:(agent_(start|end|before_settle)|(turn|message|tool)_\w+|context\w*|\w+_provider_\w+))$/;

const screens = where(calls("ExtensionUIContext.custom"), (_, { meetings }) => meetings.named("mode").length === 0);

export const MISUSE_RULES: Rule[] = [
	{
		code: "message-while-busy",
		symbol: "sendUserMessage",
		severity: "warning",
		message:
			"The agent can be busy when this runs. pi then refuses a sendUserMessage without deliverAs, and the message is lost.",
		advice: 'Pass { deliverAs: "followUp" }. It also works when the agent is idle.',
		snippet: ["pi.sendUserMessage(text);", 'pi.sendUserMessage(text, { deliverAs: "followUp" });'],
		match: sentWhileBusy,
	},
	{
		code: "needs-terminal",
		symbol: "custom",
		severity: "note",
		message: "In RPC mode hasUI is true, but ctx.ui.custom shows nothing and gives undefined.",
		advice: 'Test ctx.mode === "tui" first.',
		match: where(screens, (_, { meetings }) => meetings.named("hasUI").length > 0),
	},
	{
		code: "needs-terminal",
		symbol: "custom",
		severity: "warning",
		throws: true,
		message:
			"In RPC mode hasUI is true, but ctx.ui.custom shows nothing and gives undefined. Using that result throws.",
		advice: 'Test ctx.mode === "tui" first, or handle undefined.',
		match: throwsIfAbsent(
			where(
				screens,
				({ node }, usage) => isWaitedFor(node) && !usage.ifAbsent(node).some(({ effect }) => effect === "tested"),
			),
		),
	},
	{
		code: "needs-terminal",
		symbol: "custom",
		severity: "warning",
		message:
			"In RPC mode hasUI is true, but ctx.ui.custom never calls its factory. The promise that only the factory resolves then waits for ever.",
		advice: 'Test ctx.mode === "tui" first.',
		match: where(screens, ({ node }, usage) => resolvesOnlyInside(usage, node)),
	},
	{
		code: "wrong-argument",
		symbol: "setStatus",
		severity: "warning",
		message:
			"ctx.ui.setStatus takes a key and then the text. Given the text alone, it clears a status of that name and shows nothing.",
		advice: "Put a key before the text.",
		match: statusWithoutKey,
	},
	{
		code: "lost-write",
		symbol: "getAllTools",
		severity: "warning",
		message: "pi.getAllTools() returns copies, so this change never reaches the tool.",
		advice: "Register a tool of the same name that has the change.",
		match: changedToolCopies,
	},
	{
		code: "drops-tools",
		symbol: "setActiveTools",
		severity: "warning",
		message:
			"setActiveTools replaces the whole set, so going back to this fixed list switches off the tools of every other extension.",
		advice: "Keep the result of pi.getActiveTools() before you restrict the tools, and restore that.",
		match: fixedToolSets,
	},
	{
		code: "ignored-option",
		symbol: "compat",
		severity: "warning",
		message: "registerProvider reads compat only from each model, unlike models.json. pi ignores it here.",
		advice: "Put compat into each of the models.",
		match: ({ meetings }) => {
			const isSetOnModels = meetings.handedAs(/^Provider\w*ModelConfig$/).some(({ value }) => entryOf(value, "compat"));
			return isSetOnModels
				? []
				: at(meetings.handedAs(/^ProviderConfig(Input)?$/).map(({ value }) => entryOf(value, "compat")));
		},
	},
];

/** A key alone clears a status, which only makes sense where something sets one. */
function statusWithoutKey({ meetings }: Usage): Match[] {
	const all = meetings.callsOf("ExtensionUIContext.setStatus");
	const bare = all.filter(({ args: [only, more] }) => only && !more && only.type !== "SpreadElement");
	return bare
		.filter(
			({ args: [only] }) =>
				isProse(only as Node) || (bare.length === all.length && !stringValue(resolved(only as Node))),
		)
		.map(({ node }) => ({ node }));
}

/** Here, or by whoever gets it as a function's result. */
function isWaitedFor(call: Node): boolean {
	const fn = enclosingFunction(call);
	return isAwaited(call) || (!!fn && returnsOf(fn).includes(call));
}

function isProse(node: Node): boolean {
	const value = resolved(node);
	const parts =
		value.type === "TemplateLiteral" ? value.quasis.map((part) => part.value.raw) : [stringValue(value) ?? ""];
	return parts.some((part) => part.includes(" "));
}

function isRecurring(callback: Node): boolean {
	const callee = isFunction(callback) ? callTaking(callback)?.callee : undefined;
	return (
		!!callee && ["setInterval", "watch", "watchFile"].includes(importedAs(callee)?.[1] ?? globalName(callee) ?? "")
	);
}

function sentWhileBusy(usage: Usage): Match[] {
	const { flow, meetings, callers } = usage;
	const lacksDelivery = (options: Node): boolean =>
		shapesOf(flow, options, ["ExtensionAPI.sendUserMessage(1)"]).every(
			({ entries, isOpen }) => entries && !isOpen && !own(entries, "deliverAs"),
		);
	const isBusy = ({ handover, isDeferred }: Trigger): boolean =>
		!!handover && !isDeferred && isOfType(handover.as, WHILE_BUSY);
	// A timer or a watcher that lives as long as the session can fire at any time.
	const tracksRuns =
		["isIdle", "hasPendingMessages"].some((name) => meetings.named(name).length > 0) ||
		meetings.handedAs(/^event:(agent|turn)_/).length > 0;
	const mayBeBusy = (node: Node): boolean => !tracksRuns && !!closest(node, isRecurring);
	const asksIfIdle = (scope?: Node): boolean =>
		!!scope && meetings.accessesIn(scope).some(({ name }) => name === "isIdle");
	return meetings.callsOf("ExtensionAPI.sendUserMessage").flatMap(({ node, args: [text, options] }) => {
		if (text?.type === "SpreadElement" || (options && !lacksDelivery(options)) || asksIfIdle(enclosingFunction(node)))
			return [];
		return mayBeBusy(node) ||
			callers.triggersOf(node).some((trigger) => isBusy(trigger) && !asksIfIdle(trigger.handover?.value.node))
			? [{ node }]
			: [];
	});
}

/** A list with all of pi's usual tools is meant as the normal set, and not as a restriction. */
function fixedToolSets({ meetings }: Usage): Match[] {
	if (["getActiveTools", "getAllTools"].some((name) => meetings.named(name).length > 0)) return [];
	const isNormalSet = (list: Node): boolean => {
		const names = list.type === "ArrayExpression" ? list.elements.map(stringValue) : [];
		return !names.includes(undefined) && ["read", "bash", "edit", "write"].every((name) => names.includes(name));
	};
	return at(
		meetings
			.callsOf("ExtensionAPI.setActiveTools")
			.map(({ node, args: [given] }) =>
				given && alternativesOf(given).some((list) => isNormalSet(resolved(list))) ? node : undefined,
			),
	);
}

/** Only a key of a tool's definition counts: code may mark the copies for its own use. */
function changedToolCopies({ flow, meetings }: Usage): Match[] {
	const isOfTool = (key = ""): boolean => flow.pi.known.has(["ToolDefinition"], key);
	return meetings.callsOf("ExtensionAPI.getAllTools").flatMap(({ node: call }) => {
		const isCopy = (node?: Node): boolean =>
			!!node &&
			resolved(node).type !== "ObjectExpression" &&
			piValuesIn(flow.slot(node)).some((value) => isOfType(value, "ToolInfo"));
		const assigned = meetings.accesses.filter(
			({ isWrite, name, node }) => isWrite && isOfTool(name) && isCopy(headOf(node)),
		);
		const merged = (fileOf(call).members.get("assign") ?? []).flatMap((member) => {
			const [target, ...sources] = (globalName(member) === "Object.assign" && callOf(member)?.arguments) || [];
			return isCopy(target) &&
				sources.some((source) => flow.valuesOf(source).flatMap(entriesOf).map(keyOf).some(isOfTool))
				? [member]
				: [];
		});
		return at([...assigned.map(({ node }) => node), ...merged]);
	});
}
