// Callbacks that misread what pi passes them, or return what it does not act on.
import { mayBeReplaced, shapesOf } from "../../analysis/summary/shapes.ts";
import type { Node } from "../../analysis/syntax/file.ts";
import {
	alternativesOf,
	callTaking,
	enclosingFunction,
	type Fn,
	isFunction,
	isNullish,
	keyOf,
	memberOn,
	parametersOf,
	returnsOf,
	wrapped,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, globalName } from "../../analysis/syntax/scopes.ts";
import type { Rule, Usage, Worded } from "../../analysis/usage.ts";
import type { Shape } from "../../model/shapes.ts";
import { own, RESULT } from "../../model/surface.ts";
import { unique } from "../../util/lists.ts";
import { someOf } from "../../util/text.ts";
import { callbacks } from "./matchers.ts";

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
		code: "wrong-result",
		symbol: "on",
		severity: "warning",
		match: unreadAnswers,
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

/** A handler whose every answer is made of keys that pi has never read, such as `{ blocked: true }`. */
function unreadAnswers({ flow, meetings, callers }: Usage): Worded<"message" | "advice">[] {
	const { known } = flow.pi;
	return meetings.handedAs(/^event:\w+$/).flatMap((handover) => {
		const { node: fn } = handover.value;
		const keys = known.namesOn(known.typesOf(handover.as.types, RESULT));
		if (!isFunction(fn) || keys.length === 0 || flow.handovers.get(fn)?.length !== 1) return [];
		const answers = returnsOf(fn)
			.flatMap(alternativesOf)
			.filter((answer) => !isNullish(answer));
		const written = answers.map((answer) =>
			answer.type === "ObjectExpression" ? answer.properties.map(keyOf) : [undefined],
		);
		const node = answers[written.findIndex(({ length }) => length > 0)];
		if (!node || written.flat().some((key) => key === undefined || keys.includes(key))) return [];
		const symbol = callers.eventOf(handover);
		return [
			{
				node,
				symbol,
				message: `pi does not read ${someOf(unique(written.flat() as string[]))} from the result of a ${symbol} handler, so this answer has no effect.`,
				advice: `Answer with ${someOf(keys, 4)}.`,
			},
		];
	});
}

function resultsOf({ flow }: Usage, fn: Node, type: string): [Node, Shape][] {
	return returnsOf(fn as Fn).flatMap((result) =>
		shapesOf(flow, result, [type]).map((shape): [Node, Shape] => [result, shape]),
	);
}

/** The first argument of both is a string, and a tool's third is a signal. */
function misreadArguments({ flow }: Usage, fn: Fn, type: string): Worded[] {
	if (mayBeReplaced(flow, fn)) return [];
	const [first, second, third] = parametersOf(fn);
	// A tool that takes one argument alone may hand it to a helper as its input.
	const inHelpers =
		first && !second && type.endsWith("execute")
			? flow.placesReachedFrom(first).flatMap((place) => memberOn(place) ?? [])
			: [];
	const isOfContext = (read: Node): boolean => flow.pi.known.has(["ExtensionContext"], keyOf(read) ?? "");
	const isOfNoString = (read: Node): boolean =>
		keyOf(read) !== undefined && !((keyOf(read) as string) in String.prototype) && !/^\d+$/.test(keyOf(read) as string);
	const [node] = [...[...readsFrom(first), ...inHelpers].filter(isOfNoString), ...readsFrom(third).filter(isOfContext)];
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
