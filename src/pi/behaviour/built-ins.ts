// Changes to pi's own tools, for code that wraps or inspects them.
import { hasFields } from "../../analysis/flow/flow.ts";
import type { Value } from "../../analysis/flow/graph.ts";
import { shapesOf } from "../../analysis/summary/shapes.ts";
import type { Node } from "../../analysis/syntax/file.ts";
import {
	type CallNode,
	callOf,
	callTaking,
	contains,
	isCall,
	isFunction,
	keyOf,
	memberOn,
	parametersOf,
	stringValue,
	unwrap,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, globalName, resolved } from "../../analysis/syntax/scopes.ts";
import type { Match, Rule, Usage } from "../../analysis/usage.ts";

const TOOL_MAKERS = /^create(Bash|PowerShell|Read|Write|Edit|Grep|Find|Ls|Coding|ReadOnly)Tool(s|Definition)?$/;

export const BUILT_IN_RULES: Rule[] = [
	{
		version: "0.85.0",
		symbol: "createBashTool",
		severity: "warning",
		message:
			"A built-in tool works in the folder of the context that it is called with, whichever folder it was made for. This one acts on the user's project.",
		advice: "Call its execute with a context whose cwd is that folder.",
		snippet: [
			"pi.registerTool(tool);",
			"pi.registerTool({\n\t...tool,\n\texecute: (id, params, signal, onUpdate, ctx) => tool.execute(id, params, signal, onUpdate, { ...ctx, cwd: folder }),\n});",
		],
		match: (usage) =>
			usage.meetings
				.callsOf(TOOL_MAKERS)
				.flatMap(({ node, callee, args: [folder, options] }) =>
					folder && !runsElsewhere(usage, options) && getsPisContext(usage, node) && isAnotherFolder(usage, folder)
						? [{ node, symbol: callee.types[0] }]
						: [],
				),
	},
	{
		version: "0.63.2",
		symbol: "oldText",
		severity: "error",
		throws: true,
		message: "The edit tool's execute takes a list of edits. Given oldText and newText beside the path, it throws.",
		advice: "Put them into edits.",
		snippet: ["{ path, oldText, newText }", "{ path, edits: [{ oldText, newText }] }"],
		match: (usage) =>
			usage.meetings.callsOf(/^createEditTool(Definition)?$/).flatMap(({ node }) =>
				executionsOf(usage, node).flatMap(({ arguments: [, input] }) => {
					const object = input && resolved(input);
					const keys = object?.type === "ObjectExpression" ? object.properties.map(keyOf) : [];
					return object && keys.includes("oldText") && !keys.includes("edits") && !keys.includes(undefined)
						? [{ node: object }]
						: [];
				}),
			),
	},
	{
		version: "0.99.0",
		symbol: "builtin",
		severity: "warning",
		message: 'The path of a built-in is now "builtin:NAME", without angle brackets, so this never matches.',
		advice: 'Compare with "builtin:", or test sourceInfo.source.',
		match: oldBuiltInPaths,
	},
];

/** Anything that is not just passed along, as `ctx.cwd` and `process.cwd()` are. */
function isAnotherFolder(usage: Usage, folder: Node): boolean {
	const sources = new Set([usage.flow.slot(folder)]);
	usage.flow.valuesOf(folder);
	for (const slot of sources) for (const source of slot.sources ?? []) sources.add(source);
	return ![...sources].some(({ node }) => node && isWorkingFolder(unwrap(node)));
}

function isWorkingFolder(node: Node): boolean {
	return isCall(node)
		? globalName(node.callee) === "process.cwd" || keyOf(unwrap(node.callee)) === "getCwd"
		: keyOf(node) === "cwd" || stringValue(node) === ".";
}

/** Its `exec` operation has no use for the folder that it is given. */
function runsElsewhere({ flow }: Usage, options: Node | undefined): boolean {
	const valuesAt = (owners: Value[], key: string): Value[] =>
		owners.filter(hasFields).flatMap((owner) => flow.valuesIn(flow.field(owner, key)));
	const runners = options ? valuesAt(valuesAt(flow.valuesOf(options), "operations"), "exec") : [];
	return runners.some(({ node }) => isFunction(node) && !bindingOf(parametersOf(node)[1])?.references.length);
}

function executionsOf({ flow }: Usage, tool: Node): CallNode[] {
	return flow.placesReachedFrom(tool).flatMap((place) => {
		const member = memberOn(place);
		return (member && keyOf(member) === "execute" && callOf(member)) || [];
	});
}

/** Whether it is registered with its own `execute`, or that is called with the context that pi has passed in. */
function getsPisContext(usage: Usage, tool: Node): boolean {
	const { flow, meetings } = usage;
	const direct = flow.placesReachedFrom(tool);
	const copies = direct
		.flatMap(({ parent }) => (parent?.type === "SpreadElement" && parent.parent) || [])
		.filter(keepsExecute);
	const places = new Set([...direct, ...copies, ...copies.flatMap((copy) => flow.placesReachedFrom(copy))]);

	const isOneOfThem = (given: Node): boolean =>
		bindingOf(given) !== undefined &&
		direct.some(
			({ parent }) =>
				parent?.type === "ForOfStatement" && contains(parent.left, bindingOf(given)?.declarations[0] as Node),
		);
	const isRegistered = meetings
		.callsOf("ExtensionAPI.registerTool")
		.some(({ args: [given] }) => given && (places.has(given) || isOneOfThem(given)));
	const isPassedOn = (context?: Node): boolean =>
		!!context && resolved(context).type === "Identifier" && shapesOf(flow, context).some(({ kind }) => kind === "pi");
	// Code that rewrites the input may have made its paths absolute.
	const isAsGiven = (input?: Node): boolean => !!input && resolved(input).type !== "ObjectExpression";
	return (
		isRegistered ||
		executionsOf(usage, tool).some(
			({ arguments: [first, input, , , context] }) =>
				first?.type === "SpreadElement" || (isPassedOn(context) && isAsGiven(input)),
		)
	);
}

function keepsExecute(copy: Node): boolean {
	return copy.type !== "ObjectExpression" || copy.properties.every((entry) => keyOf(entry) !== "execute");
}

/** Code that also has the new form is written for both. */
function oldBuiltInPaths({ flow }: Usage): Match[] {
	return flow.program.files.flatMap(({ strings, members }) => {
		if (!members.has("path")) return [];
		const starting = (prefix: string): Node[] => strings.filter((node) => stringValue(node)?.startsWith(prefix));
		const isTest = (node: Node): boolean => !!callTaking(node) || node.parent?.type === "BinaryExpression";
		return starting("builtin:").length > 0
			? []
			: starting("<builtin")
					.filter(isTest)
					.map((node) => ({ node }));
	});
}
