// Commands, shortcuts, flags and programs that are named in a way which pi never matches.
import { textOfString } from "../../analysis/flow/wiring/pi.ts";
import { shapesOf } from "../../analysis/summary/shapes.ts";
import { fileOf, type Node, within } from "../../analysis/syntax/file.ts";
import {
	alternativesOf,
	closest,
	contains,
	type Fn,
	keyOf,
	returnsOf,
	stringValue,
	wrapped,
} from "../../analysis/syntax/nodes.ts";
import { resolved } from "../../analysis/syntax/scopes.ts";
import type { Match, Rule, Usage, Worded } from "../../analysis/usage.ts";
import type { Shape } from "../../model/shapes.ts";
import { own } from "../../model/surface.ts";
import { argument, at, callbacks, where } from "./matchers.ts";

export const COMMAND_RULES: Rule[] = [
	{
		code: "wrong-argument",
		symbol: "registerCommand",
		severity: "warning",
		message:
			"pi adds the slash itself and ends a command's name at the first space, so typing this one sends it to the model.",
		advice: "Use one word, without the slash.",
		match: where(argument("ExtensionAPI.registerCommand", 0), ({ node }) => /^\/|\S \S/.test(startOf(node))),
	},
	{
		code: "wrong-argument",
		symbol: "registerShortcut",
		severity: "warning",
		message: "pi does not know this modifier. The shortcut never fires, or on an older pi it takes the plain key.",
		advice: "Use ctrl, shift, alt or super.",
		match: where(argument("ExtensionAPI.registerShortcut", 0), ({ node }) =>
			/(^|\+)(cmd|command|meta|option|opt|control|win)\+/i.test(startOf(node)),
		),
	},
	{
		code: "wrong-result",
		symbol: "handler",
		severity: "warning",
		message: "pi drops what a command's handler returns, so the user never sees this text.",
		advice: "Show it with ctx.ui.notify.",
		match: returnedTexts,
	},
	{
		code: "command-as-text",
		symbol: "sendUserMessage",
		severity: "warning",
		message: "sendUserMessage does not run commands or expand skills and templates. The model gets this as plain text.",
		advice: "Pass { expandPromptTemplates: true } where pi has it. That does not cover pi's built-in commands.",
		match: ({ meetings }) =>
			meetings
				.callsOf("ExtensionAPI.sendUserMessage")
				.flatMap(({ node, args: [text, options] }) =>
					text &&
					meetings.handedAs("event:input").length === 0 &&
					/^\/[a-z][\w:-]*( |$)/.test(startOf(text)) &&
					!mayExpand(options)
						? [{ node }]
						: [],
				),
	},
	{
		code: "wrong-argument",
		symbol: "exec",
		severity: "error",
		message: "pi.exec starts no shell. It looks for a program with this whole line as its name, and fails.",
		advice: "Pass the program, and then a list of its arguments.",
		snippet: ['pi.exec("git status")', 'pi.exec("git", ["status"])'],
		match: where(argument("ExtensionAPI.exec", 0), ({ node }) => /^[a-z][\w.-]* /.test(startOf(node))),
	},
	{
		code: "unread-flag",
		symbol: "registerFlag",
		severity: "warning",
		message: "pi adds the dashes itself, so it refuses this flag on the command line as unknown.",
		advice: "Drop the dashes, here and in getFlag.",
		match: where(argument("ExtensionAPI.registerFlag", 0), ({ node }) => startOf(node).startsWith("--")),
	},
	{
		code: "unread-flag",
		symbol: "getFlag",
		severity: "warning",
		match: (usage) => [...unregisteredFlags(usage), ...flagsReadEarly(usage)],
	},
];

/** The text of a string, as far as its start is written out. */
function startOf(node: Node): string {
	const value = resolved(node);
	if (value.type === "BinaryExpression" && value.operator === "+") return startOf(value.left);
	return (value.type === "TemplateLiteral" ? value.quasis[0]?.value.cooked : stringValue(value)) ?? "";
}

function mayExpand(options: Node | undefined): boolean {
	const object = options && resolved(options);
	if (object?.type !== "ObjectExpression") return !!object;
	return object.properties.map(keyOf).some((key) => key === undefined || key === "expandPromptTemplates");
}

/** A handler that shows something itself may return the same text for its tests. */
function returnedTexts(usage: Usage): Match[] {
	const { flow, meetings } = usage;
	if (["notify", "sendMessage"].some((name) => meetings.named(name).length > 0)) return [];
	const showsNothing = (fn: Node): boolean =>
		!meetings.accessesIn(fn).some(({ name }) => name === "ui") &&
		within(fileOf(fn).variables.get("console"), fn).length === 0;
	const results = callbacks("RegisteredCommand.handler")(usage).flatMap(({ node }) =>
		showsNothing(node) ? returnsOf(node as Fn).flatMap(alternativesOf) : [],
	);
	const isText = ({ kind, value, entries }: Shape): boolean =>
		(kind === "string" && value !== "") || !!own(entries, "content");
	return at(results.filter((result) => shapesOf(flow, result, ["AgentToolResult"]).some(isText)));
}

function unregisteredFlags({ flow, meetings }: Usage): Worded<"message" | "advice">[] {
	const reads = meetings.callsOf("ExtensionAPI.getFlag");
	const namesOf = (node: Node | undefined): string[] => flow.stringsOf(node).map(textOfString);
	const registered =
		reads.length > 0 ? meetings.callsOf("ExtensionAPI.registerFlag").map(({ args }) => namesOf(args[0])) : [];
	// As in `getFlag("new") ?? getFlag("old")`.
	const isSpare = (node: Node): boolean => {
		const chain = closest(wrapped(node), ({ parent }) => parent?.type !== "LogicalExpression");
		return reads.some((other) => other.node !== node && contains(chain, other.node));
	};
	if (registered.some(({ length }) => length === 0)) return [];
	return reads.flatMap(({ node, args: [given] }) => {
		const name = given && stringValue(resolved(given));
		if (!name || registered.flat().includes(name) || isSpare(node)) return [];
		return {
			node,
			message: `This extension registers no flag named "${name}", so getFlag always gives undefined.`,
			advice: "Ask for the name that registerFlag was given, without dashes.",
		};
	});
}

/** Code that reads the flag again later, or looks at the command line itself, has its answer. */
function flagsReadEarly({ flow, meetings, callers }: Usage): Worded<"message" | "advice">[] {
	const reads = meetings.callsOf("ExtensionAPI.getFlag");
	const isEarly = (node: Node): boolean => {
		const triggers = callers.triggersOf(node);
		return triggers.length > 0 && triggers.every(({ handover, isDeferred }) => !handover && !isDeferred);
	};
	if (flow.program.files.some(({ members }) => members.has("argv"))) return [];
	const nameIn = ([given]: Node[]): string | undefined => given && stringValue(resolved(given));
	const later = reads.filter(({ node }) => !isEarly(node)).map(({ args }) => nameIn(args));
	return reads
		.filter(({ args }) => !later.includes(nameIn(args)) && !later.includes(undefined))
		.map(({ node }) => ({
			node,
			message: "pi applies the command line after the factories have run, so getFlag gives only the default here.",
			advice: "Read the flag in a session_start handler.",
		}));
}
