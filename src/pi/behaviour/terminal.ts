// Code that writes to the terminal, or draws on it, in a way that pi's interface does not survive.
import { stripVTControlCharacters } from "node:util";
import { branchingsAround } from "../../analysis/conditions/branchings.ts";
import { fileOf, type Node, within } from "../../analysis/syntax/file.ts";
import {
	alternativesOf,
	callOf,
	enclosingFunction,
	type Fn,
	isCall,
	methodOf,
	parametersOf,
	returnsOf,
	stringValue,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, globalName, resolved } from "../../analysis/syntax/scopes.ts";
import type { Match, Rule, Usage } from "../../analysis/usage.ts";
import { NARROW_COLUMNS } from "../../model/session.ts";
import { at, callbacks } from "./matchers.ts";

const WHILE_DRAWING =
	/^(ToolDefinition\.execute|RegisteredCommand\.handler|event:(before_agent_start|input|context|(agent|turn|message|tool)_\w+))$/;
const COMPONENT = /^(Component|ExtensionUIContext\.\w+\(\d\)\(\))\.render$/;

export const TERMINAL_RULES: Rule[] = [
	{
		code: "console-output",
		symbol: "console",
		severity: "note",
		message:
			"In the terminal interface this prints straight onto the screen, which garbles the editor and the lines around it.",
		advice: "Use ctx.ui.notify or a log file. Keep the console for where ctx.hasUI is false.",
		match: routinePrints,
	},
	{
		code: "line-too-wide",
		symbol: "render",
		severity: "warning",
		message:
			"This render ignores its width. A line that is wider than the terminal ends pi, except in its full-screen mode.",
		advice: "Pass each line through truncateToWidth(line, width) from pi-tui.",
		match: uncutLines,
	},
];

/** Only what prints every time: a condition may be a debug switch, a failure or a test of the mode. */
function routinePrints(usage: Usage): Match[] {
	return callbacks(WHILE_DRAWING)(usage).flatMap(({ node: fn }) => {
		const prints = within(fileOf(fn).variables.get("console"), fn).flatMap(
			({ parent }) => (parent && callOf(parent)) ?? [],
		);
		return at(
			prints.filter(
				(call) => globalName(call.callee) && enclosingFunction(call) === fn && branchingsAround(call).length === 0,
			),
		);
	});
}

/** pi cuts an overlay's lines itself. */
function uncutLines(usage: Usage): Match[] {
	const overlays = usage.meetings
		.callsOf("ExtensionUIContext.custom")
		.filter(({ args }) => args.length > 1)
		.map(({ node }) => node);
	return callbacks(COMPONENT)(usage).filter(({ node }) => {
		const [width] = parametersOf(node as Fn);
		if (width && bindingOf(width)?.references.length !== 0) return false;
		if (usage.flow.handovers.get(node)?.some(({ at }) => overlays.some((overlay) => overlay === at))) return false;
		return returnsOf(node as Fn)
			.flatMap(alternativesOf)
			.some(hasLongLine);
	});
}

/** As far as the text is written out. */
function hasLongLine(lines: Node): boolean {
	const list = resolved(lines);
	return list.type === "ArrayExpression" && list.elements.some((line) => !!line && lengthOf(line) > NARROW_COLUMNS);
}

function lengthOf(line: Node): number {
	const value = resolved(line);
	const sum = (parts: Node[]): number => parts.reduce((total, part) => total + lengthOf(part), 0);
	if (value.type === "TemplateLiteral")
		return sum(value.expressions) + value.quasis.reduce((total, part) => total + visibleLength(part.value.cooked), 0);
	if (value.type === "BinaryExpression") return value.operator === "+" ? sum([value.left, value.right]) : 0;
	if (isCall(value))
		return ["fg", "bg", "bold", "italic"].includes(methodOf(value) ?? "") ? sum(value.arguments.slice(-1)) : 0;
	return visibleLength(stringValue(value));
}

function visibleLength(text: string | null | undefined): number {
	return stripVTControlCharacters(text ?? "").length;
}
