// Changes to tools, commands and flags.
import { entryOf } from "../../analysis/flow/wiring/objects.ts";
import { shapesOf } from "../../analysis/summary/shapes.ts";
import type { Node } from "../../analysis/syntax/file.ts";
import { importedAs } from "../../analysis/syntax/imports.ts";
import {
	alternativesOf,
	entryValue,
	type Fn,
	isNullish,
	returnStatementsOf,
	returnsOf,
	stringValue,
} from "../../analysis/syntax/nodes.ts";
import type { Match, Rule, Usage } from "../../analysis/usage.ts";
import { oldArgumentOrder } from "./execute-order.ts";
import {
	anyOf,
	at,
	callbacks,
	comparedWith,
	lacking,
	named,
	onward,
	option,
	outdatedString,
	reads,
	where,
} from "./matchers.ts";

export const TOOL_RULES: Rule[] = [
	{
		version: "0.51.0",
		symbol: "execute",
		severity: "error",
		message:
			"This tool's execute takes its arguments in the old order. pi passes (id, params, signal, onUpdate, ctx), so using them throws.",
		advice: "Put signal third.",
		snippet: ["execute(id, params, onUpdate, ctx, signal)", "execute(id, params, signal, onUpdate, ctx)"],
		match: oldArgumentOrder,
	},
	{
		version: "0.51.3",
		symbol: "template",
		severity: "warning",
		message: 'A command\'s source is never "template" any more, so this never matches.',
		advice: 'Compare with "prompt".',
		match: outdatedString(comparedWith(onward(reads("SlashCommandInfo", "source"))), (text) =>
			text === "template" ? "prompt" : undefined,
		),
	},
	{
		version: "0.59.0",
		symbol: "promptSnippet",
		severity: "note",
		message: "A tool without promptSnippet can be called, but is not listed in the system prompt.",
		advice: "Add a one-line promptSnippet if the model should be told of it.",
		match: lacking("ToolDefinition", "promptSnippet"),
	},
	{
		version: "0.62.0",
		symbol: "renderCall",
		severity: "warning",
		message: "This tool renderer can return nothing. pi needs a component, and exits when it draws the call.",
		advice: "Return an empty Container.",
		snippet: ["return undefined;", "return new Container();"],
		match: anyOf(
			...["renderCall", "renderResult"].map((symbol) =>
				named(symbol, (usage) => callbacks(`ToolDefinition.${symbol}`)(usage).flatMap(emptyReturns)),
			),
		),
	},
	{
		version: "0.84.3",
		symbol: "registerFlag",
		severity: "error",
		throws: true,
		message: "This flag's default is not of its type, so registerFlag throws.",
		advice: "Make default match type.",
		match: ({ flow, meetings }) =>
			meetings.handedAs(/^ExtensionAPI\.registerFlag\(1\)/).flatMap(({ value }) => {
				const [type, given] = ["type", "default"]
					.map((key) => entryOf(value, key))
					.map((entry) => entry && entryValue(entry));
				const isWrong = ({ kind }: { kind: string }): boolean =>
					["string", "number", "boolean", "null"].includes(kind) && kind !== stringValue(type);
				return given && stringValue(type) && shapesOf(flow, given).every(isWrong) ? [{ node: given }] : [];
			}),
	},
	{
		version: "0.86.0",
		symbol: "parameters",
		severity: "error",
		throws: true,
		message: "This tool has no parameters schema, so registerTool throws.",
		advice: "Give it an empty object schema.",
		snippet: ["registerTool({ name })", "registerTool({ name, parameters: Type.Object({}) })"],
		match: where(lacking("ToolDefinition", "parameters"), ({ node }, { flow }) =>
			entryOf(flow.make("object", node), "execute"),
		),
	},
	{
		version: "0.99.2",
		symbol: "registerCommand",
		severity: "error",
		throws: true,
		message: "This command lacks a name or a handler, so registerCommand throws.",
		advice: "Pass both.",
		snippet: ["pi.registerCommand({ name, execute })", "pi.registerCommand(name, { handler })"],
		match: anyOf(lacking("ExtensionAPI.registerCommand(1)", "handler"), ({ meetings }) =>
			meetings
				.callsOf("ExtensionAPI.registerCommand")
				.flatMap(({ node, args: [name] }) =>
					name?.type === "ObjectExpression" || stringValue(name) === "" || node.arguments.length === 0
						? [{ node }]
						: [],
				),
		),
	},
	{
		version: "1.5.0",
		symbol: "Refine",
		severity: "warning",
		message: "pi validates tool arguments as plain JSON Schema, so this check never runs and bad arguments pass.",
		advice: "Check the value inside execute.",
		match: where(
			anyOf(reads(/^(Type|module:typebox)$/, "Refine"), customFormats),
			(_, usage) => usage.meetings.callsOf("ExtensionAPI.registerTool").length > 0,
		),
	},
	{
		version: "1.5.1",
		symbol: "readFile",
		severity: "warning",
		message: "The grep tool no longer calls its readFile operation. It searches local files only.",
		advice: "Override the tool's execute to search somewhere else.",
		match: option("GrepOperations", "readFile"),
	},
	{
		version: "1.10.0",
		symbol: "reachesTools",
		severity: "note",
		message:
			"The codemode tool's reachesTools is always empty, so tools that are registered late from it never appear.",
		advice: "Declare their namespace with pi.registerPendingNamespace().",
		match: reads(/./, "reachesTools"),
	},
];

function emptyReturns({ node }: Match): Match[] {
	const bare = returnStatementsOf(node as Fn).filter(({ argument }) => !argument);
	return at([
		...bare,
		...returnsOf(node as Fn)
			.flatMap(alternativesOf)
			.filter(isNullish),
	]);
}

/** TypeBox's format registry is not served by pi, so it is found by its import. */
function customFormats({ flow }: Usage): Match[] {
	const setters = flow.program.files.flatMap(({ members }): Node[] => members.get("Set") ?? []);
	return setters.flatMap((node) =>
		importedAs(node)?.[0].endsWith("typebox/format") ? [{ node, symbol: "Format.Set" }] : [],
	);
}
