// What the extension registers, and which of those things lead to a piece of code.
import type { RegisteredKind } from "../../model/contract.ts";
import type { SourceFacts, SourceRegistration } from "../../model/extension.ts";
import { remember, unique } from "../../util/lists.ts";
import type { Flow, PiCall } from "../flow/flow.ts";
import { Fuel } from "../flow/graph.ts";
import { resultSlot } from "../flow/wiring/functions.ts";
import { entryOf } from "../flow/wiring/objects.ts";
import { SUBSCRIBE, textOfString } from "../flow/wiring/pi.ts";
import { descendants, fileOf, type Node } from "../syntax/file.ts";
import { alternativesOf, entryValue, type Fn, isCall, isFunction, returnsOf, unwrap } from "../syntax/nodes.ts";
import { resolved } from "../syntax/scopes.ts";
import type { Usage } from "../usage.ts";
import { sourcesOfField } from "./shapes.ts";

const REGISTRARS: Record<string, RegisteredKind> = {
	"ExtensionAPI.registerTool": "tool",
	"ExtensionAPI.registerCommand": "command",
	"ExtensionAPI.registerFlag": "flag",
	[SUBSCRIBE]: "event",
	"ExtensionAPI.registerProvider": "provider",
	"ExtensionAPI.registerShortcut": "shortcut",
};

export class Registrations {
	private readonly usage: Usage;
	private readonly byCall = new Map<Node, string[]>();

	constructor(usage: Usage) {
		this.usage = usage;
		for (const [type, kind] of Object.entries(REGISTRARS)) {
			for (const call of usage.meetings.callsOf(type))
				remember(this.byCall, call.node, () => this.namesRegisteredBy(call).map((name) => `${kind}:${name}`));
		}
	}

	list(): SourceRegistration[] {
		return [...this.byCall].flatMap(([node, capabilities]) => {
			const file = fileOf(node);
			const found = this.usage.callers.triggersOf(node);
			const isLate = found.some(({ handover, isDeferred }) => !!handover || isDeferred);
			const triggers = [...(found.some(({ handover }) => !handover) ? ["factory"] : []), ...this.leadingTo(node)];
			const location = { file: file.path, ...file.positionOf(node.start) };
			return capabilities.map((capability) => ({ capability, location, isLate, triggers }));
		});
	}

	/** The capabilities whose code leads to a node. */
	leadingTo(node: Node): string[] {
		const { callers } = this.usage;
		const capabilities = callers.triggersOf(node).flatMap(({ handover }) => {
			const event = handover && callers.eventOf(handover);
			return event ? `event:${event}` : ((handover && this.byCall.get(handover.at)) ?? []);
		});
		return unique(capabilities).sort();
	}

	private namesRegisteredBy({ args: [first] }: PiCall): string[] {
		const { flow } = this.usage;
		// A tool or a provider object carries its own name.
		const objects = flow.valuesOf(first).filter(({ kind }) => kind === "object" || kind === "instance");
		const entries = objects.flatMap((object) => entryOf(object, "id") ?? entryOf(object, "name") ?? []);
		const names = (objects.length > 0 ? entries.map(entryValue) : [first]).flatMap((source) => {
			const literals = flow.stringsOf(source).map(textOfString);
			const template = source && resolved(source);
			if (literals.length > 0 || template?.type !== "TemplateLiteral") return literals.length > 0 ? literals : "*";
			return `${template.quasis[0]?.value.cooked}*${template.quasis.at(-1)?.value.cooked}`;
		});
		return names.length > 0 ? unique(names) : ["*"];
	}
}

/** pi stops a tool when a `tool_call` handler throws, or returns `block`. */
export function blocksTools(usage: Usage): SourceFacts["blocksTools"] {
	const { flow, meetings } = usage;
	const handlers = meetings
		.handedAs("event:tool_call")
		.flatMap(({ value }) => (isFunction(value.node) ? [value.node] : []));
	const resultsOf = (fn: Fn) => [
		...flow.valuesIn(resultSlot(flow, fn)),
		...returnsOf(fn).flatMap((node) => flow.valuesOf(node)),
	];
	const isNeverTrue = (node: Node): boolean => node.type === "Literal" && !node.value;
	const returnsBlock = (fn: Fn): boolean =>
		resultsOf(fn).some(
			(result) =>
				(result.kind === "object" || result.kind === "instance") &&
				!sourcesOfField(flow, result, "block").every(isNeverTrue),
		);
	if (handlers.some((fn) => returnsBlock(fn) || throwsOnPurpose(flow, fn))) return "yes";
	const isUnknown = (node: Node): boolean =>
		flow.valuesOf(node).includes(flow.foreign) &&
		!(isCall(node) && flow.accesses.has(unwrap(node.callee))) &&
		node.type !== "Literal" &&
		node.type !== "UpdateExpression";
	const subscriptions = meetings
		.callsOf(SUBSCRIBE)
		.filter(({ args }) => flow.stringsOf(args[0]).map(textOfString).includes("tool_call"));
	const hasHiddenHandler = subscriptions.some(
		({ args }) =>
			!flow.valuesOf(args[1]).some(({ kind }) => kind === "function") || flow.valuesOf(args[1]).includes(flow.foreign),
	);
	return hasHiddenHandler || handlers.flatMap(returnsOf).flatMap(alternativesOf).some(isUnknown) ? "unknown" : "no";
}

/** A `throw` that nothing catches, in the handler or in a function that it calls only for that. */
function throwsOnPurpose(flow: Flow, fn: Fn, depth = 0): boolean {
	const isCaught = (node: Node): boolean =>
		node.parent?.type === "TryStatement" && node.parent.block === node && !!node.parent.handler;
	return descendants(fn, (node) => !isFunction(node) && !isCaught(node)).some((node) => {
		if (node.type === "ThrowStatement") return true;
		const isForEffect = node.type === "ExpressionStatement" || (node === fn.body && node.type !== "BlockStatement");
		const call =
			isForEffect && depth < 2 ? unwrap(node.type === "ExpressionStatement" ? node.expression : node) : undefined;
		return (
			isCall(call) &&
			flow.functionsOf(call.callee, Fuel.Name).some((helper) => throwsOnPurpose(flow, helper, depth + 1))
		);
	});
}
