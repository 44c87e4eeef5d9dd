// Changes to tools, commands and flags.
import { bindingOf, isMentionedAgain, namesInPattern } from "../../../analysis/scopes.ts";
import {
	alternativesOf,
	callOf,
	enclosingFunction,
	headOf,
	isNullish,
	keyNodeOf,
	memberName,
	parametersOf,
	returnsOf,
	type Syntax,
	stringValue,
	unwrap,
	wrapped,
} from "../../../analysis/syntax.ts";
import type { Usage } from "../../../analysis/usage.ts";
import { entryOf } from "../../../analysis/wiring/objects.ts";
import { memberOf } from "../../../model/surface.ts";
import { insert } from "../input.ts";
import {
	anyOf,
	callbacks,
	comparedWith,
	type Hit,
	lacking,
	onward,
	option,
	outdatedString,
	type Rule,
	reads,
	where,
} from "./rule.ts";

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
		match: (usage) =>
			["renderCall", "renderResult"].flatMap((symbol) =>
				[...callbacks(`ToolDefinition.${symbol}`)(usage)].flatMap(({ node }) =>
					emptyReturns(node).map((empty) => ({ node: empty, symbol })),
				),
			),
	},
	{
		version: "0.84.3",
		symbol: "registerFlag",
		severity: "error",
		message: "This flag's default is not of its type, so registerFlag throws.",
		advice: "Make default match type.",
		match: (usage) =>
			usage.handedAs(/^ExtensionAPI\.registerFlag\(1\)/).flatMap(({ value }) => {
				const [type, given] = [stringValue(usage.valueAt(value, "type")), usage.valueAt(value, "default")];
				const actual =
					given &&
					{ string: "string", number: "number", true: "boolean", false: "boolean", null: "object" }[unwrap(given).kind];
				return type && actual && actual !== type ? [{ node: given }] : [];
			}),
	},
	{
		version: "0.86.0",
		worksFrom: "0.50.0",
		symbol: "parameters",
		severity: "error",
		message: "This tool has no parameters schema, so registerTool throws.",
		advice: "Give it an empty object schema.",
		snippet: ["registerTool({ name })", "registerTool({ name, parameters: Type.Object({}) })"],
		match: (usage) =>
			[...lacking("ToolDefinition", "parameters")(usage)]
				.filter(({ node }) => entryOf(usage.flow.make("object", node), "execute"))
				.map(({ node }) => {
					const schema = `${/^\{(\s*)/.exec(node.text)?.[1]}parameters: { type: "object", properties: {} },`;
					return { node, edits: readsArguments(usage, node) ? undefined : [insert(node.start + 1, schema)] };
				}),
	},
	{
		version: "0.99.2",
		symbol: "registerCommand",
		severity: "error",
		message: "This command lacks a name or a handler, so registerCommand throws.",
		advice: "Pass both.",
		snippet: ["pi.registerCommand({ name, execute })", "pi.registerCommand(name, { handler })"],
		match: anyOf(lacking("ExtensionAPI.registerCommand(1)", "handler"), (usage) =>
			usage
				.callsOf("ExtensionAPI.registerCommand")
				.flatMap(({ node, args: [name] }) =>
					!name || name.kind === "object" || stringValue(name) === "" ? [{ node }] : [],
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
			(_, usage) => usage.callsOf("ExtensionAPI.registerTool").length > 0,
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

function readsArguments(usage: Usage, tool: Syntax): boolean {
	const execute = usage.valueAt(usage.flow.make("object", tool), "execute");
	const names = usage.functionsOf(execute).flatMap((fn) => namesInPattern(parametersOf(fn)[1]));
	return names.some(isMentionedAgain);
}

/** Told by what is done with each argument, whatever it is called. */
function* oldArgumentOrder(usage: Usage): Iterable<Hit> {
	for (const { node: fn } of callbacks("ToolDefinition.execute")(usage)) {
		const [, , third, fourth, fifth] = parametersOf(fn);
		if (!third) continue;
		const usesOf = (parameter: Syntax | undefined): Syntax[] => {
			const name = parameter?.field("pattern") ?? parameter;
			return (name?.kind === "identifier" && bindingOf(name)?.references.map(wrapped)) || [];
		};
		const namesRead = (parameter: Syntax | undefined): string[] =>
			usesOf(parameter).flatMap((use) => (use.parent && headOf(use.parent) === use && memberName(use.parent)) || []);
		// Code that supports both orders tells them apart with `typeof`.
		if (
			[third, fourth]
				.flatMap(usesOf)
				.some((use) => /^(typeof|.* instanceof) /.test(use.parent?.text ?? "") && !callOf(use)) &&
			fifth &&
			usesOf(fifth).length > 1
		)
			continue;
		const isOld =
			usesOf(third).some(callOf) ||
			namesRead(fourth).some((name) => memberOf(usage.flow.surface, "ExtensionContext", name)) ||
			namesRead(fifth).includes("aborted");
		if (!isOld) continue;
		const separator = fn.file.text.slice((parametersOf(fn)[1] as Syntax).end, third.start);
		const removal = fifth && fourth ? [{ start: fourth.end, end: fifth.end, text: "" }] : [];
		const isCertain = /^,\s*$/.test(separator) && fifth?.kind !== "optional_parameter";
		yield {
			node: (fn.parent?.kind === "pair" ? keyNodeOf(fn.parent) : fn.field("name")) ?? fn,
			edits: isCertain ? [insert(third.start, (fifth?.text ?? "_signal") + separator), ...removal] : undefined,
		};
	}
}

function emptyReturns(fn: Syntax): Syntax[] {
	const bare = fn
		.findAll("return_statement")
		.filter((statement) => statement.children.length === 0 && enclosingFunction(statement) === fn);
	return [...bare, ...returnsOf(fn).flatMap(alternativesOf).filter(isNullish)];
}

/** TypeBox's format registry is not served by pi, so it is found by its import. */
function customFormats(usage: Usage): Hit[] {
	const imports = usage.flow.program.imports.filter(({ specifier }) => /(^|\/)typebox\/format$/.test(specifier));
	const names = imports.flatMap(({ statement }) => statement?.findAll("identifier") ?? []);
	const members = names.flatMap(
		(name) => bindingOf(name)?.references.flatMap((reference) => reference.parent ?? []) ?? [],
	);
	return members.filter((member) => memberName(member) === "Set").map((node) => ({ node, symbol: "Format.Set" }));
}
