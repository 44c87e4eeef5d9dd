// Callbacks that misread what pi passes them, or return what it does not act on.
import { branchingsAround } from "../../analysis/conditions/branchings.ts";
import { mayBeReplaced, shapesOf } from "../../analysis/summary/shapes.ts";
import type { Node } from "../../analysis/syntax/file.ts";
import {
	callOf,
	callTaking,
	enclosingFunction,
	type Fn,
	isFunction,
	isOptional,
	keyOf,
	memberOn,
	parametersOf,
	returnsOf,
	wrapped,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, globalName } from "../../analysis/syntax/scopes.ts";
import type { Rule, Usage, Worded } from "../../analysis/usage.ts";
import type { Shape } from "../../model/shapes.ts";
import { own } from "../../model/surface.ts";
import { at, callbacks, calls } from "./matchers.ts";

const SIGNATURES: Record<string, [name: string, parameters: string]> = {
	"ToolDefinition.execute": ["execute", "(toolCallId, params, signal, onUpdate, ctx)"],
	"RegisteredCommand.handler": ["handler", "(args, ctx), where args is the text after the command"],
};

export const CALLBACK_RULES: Rule[] = [
	{
		code: "wrong-argument",
		symbol: "execute",
		severity: "error",
		advice: "Take the arguments in pi's order.",
		match: (usage) =>
			Object.keys(SIGNATURES).flatMap((type) =>
				callbacks(type)(usage).flatMap(({ node }) => misreadArguments(usage, node as Fn, type)),
			),
	},
	{
		code: "wrong-argument",
		symbol: "registerShortcut",
		severity: "error",
		throws: true,
		message: "A shortcut's handler gets the context as its only argument, so reading from a second one throws.",
		advice: "Take ctx first.",
		match: (usage) =>
			callbacks("ExtensionAPI.registerShortcut(1).handler")(usage).flatMap(({ node }) => {
				const isOnlyShortcut = usage.flow.handovers.get(node)?.length === 1 && !usage.flow.callers.has(node as Fn);
				return at(
					isOnlyShortcut
						? readsFrom(parametersOf(node as Fn)[1])
								.filter(isUnguarded)
								.slice(0, 1)
						: [],
				);
			}),
	},
	{
		code: "missing-member",
		symbol: "name",
		severity: "warning",
		message: "pi.getActiveTools() gives names, unlike pi.getAllTools(), so this is undefined.",
		advice: "Use each element as it is.",
		match: (usage) =>
			at(
				calls("ExtensionAPI.getActiveTools")(usage).flatMap(({ node }) => {
					const method = memberOn(node);
					const [callback] = (method && callOf(method)?.arguments) ?? [];
					const reads = isFunction(callback) ? readsFrom(parametersOf(callback)[0]) : [];
					return reads.filter((read) => keyOf(read) === "name" && wrapped(read).parent?.type !== "LogicalExpression");
				}),
			),
	},
	{
		version: "0.99.0",
		onOlderPi: true,
		symbol: "isError",
		severity: "warning",
		message: "This pi ignores isError in a tool's result, and tells the model that the call succeeded.",
		advice: "Throw an error instead. That works on every release.",
		match: (usage) =>
			callbacks("ToolDefinition.execute")(usage).flatMap(({ node }) =>
				resultsOf(usage, node, "AgentToolResult").flatMap(([result, { entries }]) =>
					own(entries, "isError") ? [{ node: result }] : [],
				),
			),
	},
	{
		version: "1.11.0",
		symbol: "invalidate",
		severity: "error",
		message: "pi calls invalidate() on a custom screen before it shows it. This one has none, so ctx.ui.custom throws.",
		advice: "Add invalidate() {} to the component.",
		match: (usage) =>
			usage.meetings.callsOf("ExtensionUIContext.custom").flatMap(({ args: [factory, options] }) => {
				// An overlay is not asked, and neither is a screen that its factory closes at once.
				const closers = usage.meetings
					.callsOf("ExtensionUIContext.custom(0)(3)")
					.map(({ node }) => enclosingFunction(node));
				const factories = options ? [] : usage.flow.functionsOf(factory).filter((fn) => !closers.includes(fn));
				const screens = factories.flatMap((fn) => resultsOf(usage, fn, "Component"));
				return screens.flatMap(([node, { entries, isOpen }]) =>
					own(entries, "render") && !own(entries, "invalidate") && !isOpen ? [{ node }] : [],
				);
			}),
	},
];

function resultsOf({ flow }: Usage, fn: Node, type: string): [Node, Shape][] {
	return returnsOf(fn as Fn).flatMap((result) =>
		shapesOf(flow, result, [type]).map((shape): [Node, Shape] => [result, shape]),
	);
}

/** The first argument of both is a string, and a tool's third is a signal. */
function misreadArguments({ flow }: Usage, fn: Fn, type: string): Worded[] {
	if (mayBeReplaced(flow, fn)) return [];
	const [first, second, third, fourth] = parametersOf(fn);
	const readsIn = (parameter: Node): Node[] =>
		flow.placesReachedFrom(parameter).flatMap((place) => memberOn(place) ?? []);
	const isOfContext = (read: Node): boolean => flow.pi.known.has(["ExtensionContext"], keyOf(read) ?? "");
	const isOfNoString = (read: Node): boolean =>
		keyOf(read) !== undefined && !((keyOf(read) as string) in String.prototype) && !/^\d+$/.test(keyOf(read) as string);
	// A callback that leaves out the real input or context may hand the wrong one to a helper.
	const needsContext = (read: Node): boolean => isOfContext(read) && isUnguarded(read);
	const isTool = type.endsWith("execute");
	const inHelpers = [
		...(first && !second ? readsIn(first).filter(isTool ? isOfNoString : needsContext) : []),
		...(third && !fourth ? readsIn(third).filter(needsContext) : []),
	];
	const [node] = [...readsFrom(first).filter(isOfNoString), ...readsFrom(third).filter(isOfContext), ...inHelpers];
	const [symbol, parameters] = SIGNATURES[type] ?? [];
	return node
		? [
				{
					node,
					symbol,
					message: `This ${symbol} reads ${keyOf(node)} from an argument that has none. pi passes ${parameters}.`,
				},
			]
		: [];
}

function isUnguarded(read: Node): boolean {
	return !isOptional(read) && branchingsAround(read).length === 0;
}

/** None where the code looks at what it was given, or replaces it. */
function readsFrom(parameter: Node | undefined): Node[] {
	if (parameter?.type === "ObjectPattern") return parameter.properties;
	const { references = [], writes = [] } = bindingOf(parameter) ?? {};
	const isInspected = (node: Node): boolean =>
		(node.parent?.type === "UnaryExpression" && node.parent.operator === "typeof") ||
		(node.parent?.type === "BinaryExpression" && ["instanceof", "in"].includes(node.parent.operator)) ||
		globalName(callTaking(node)?.callee) === "Array.isArray";
	if (writes.length > 0 || references.some(isInspected)) return [];
	return references.flatMap((node): Node[] => {
		const { parent } = wrapped(node);
		if (parent?.type === "VariableDeclarator" && parent.id.type === "ObjectPattern") return parent.id.properties;
		const member = memberOn(node);
		return member && !member.optional ? [member] : [];
	});
}
