// Things of pi's that stop working once they are taken out of their place: a method off its object, a context out of its session.
import type { Access } from "../../analysis/flow/flow.ts";
import { Fuel } from "../../analysis/flow/graph.ts";
import { PiValue, piValuesIn } from "../../analysis/flow/pi-values.ts";
import { descendants, type Node } from "../../analysis/syntax/file.ts";
import { type CallNode, callOf, methodOf, stringValue, unwrap } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scopes.ts";
import type { Match, Rule, Usage, Worded } from "../../analysis/usage.ts";
import { handleOf } from "../../model/handles.ts";

/** Unlike `pi` and `ctx`, these are instances of classes. */
const NEEDS_ITS_OBJECT = /^((ModelRegistry|SessionManager)\.\w+|Theme\.[fb]g)$/;

export const DETACHED_RULES: Rule[] = [
	{
		code: "unbound-method",
		symbol: "this",
		severity: "error",
		throws: true,
		advice: "Call it on its object, or bind it first.",
		snippet: ["const { find } = ctx.modelRegistry;", "const find = ctx.modelRegistry.find.bind(ctx.modelRegistry);"],
		match: unboundCalls,
	},
	{
		code: "stale-context",
		version: "0.69.0",
		symbol: "listener",
		severity: "warning",
		message:
			"This listener uses the session's context, and nothing removes it when the session ends. It then throws outside any handler, and crashes pi.",
		advice: "Close the socket or watcher in a session_shutdown handler.",
		match: outlivingListeners,
	},
];

function unboundCalls({ flow, meetings, routes }: Usage): Worded[] {
	return meetings.callsOf(NEEDS_ITS_OBJECT).flatMap(({ node, callee }) => {
		const binding = bindingOf(node.callee);
		const declared = binding?.writes.length === 0 ? binding.declarations[0]?.parent : undefined;
		const read = declared?.type === "VariableDeclarator" ? declared.init && unwrap(declared.init) : declared;
		const access = read && flow.accesses.get(read);
		if (!access?.receiver.values.every((value) => value instanceof PiValue || value.isMarker)) return [];
		// On a pi without the method, its absence is the fault.
		const owners = piValuesIn(access.receiver).map(({ path }) => path);
		return [
			{
				node,
				routes: [routes.wherePiHas(owners, access.name)],
				symbol: access.name,
				message: `${callee.types[0]} is called without its object here, so it throws.`,
			},
		];
	});
}

/** Only an extension with no `session_shutdown` handler at all certainly leaves them open. */
function outlivingListeners(usage: Usage): Match[] {
	const { flow, meetings } = usage;
	if (meetings.handedAs("event:session_shutdown").length > 0 || meetings.handedAs("event:session_start").length === 0)
		return [];
	const listens = (call: CallNode): boolean =>
		!flow.accesses.has(unwrap(call.callee)) &&
		(methodOf(call) !== "on" || ["data", "message", "change"].includes(stringValue(call.arguments[0]) ?? ""));
	const calls = flow.program.files.flatMap(({ members, variables }): Node[] =>
		["on", "watch", "watchFile"].flatMap((name) => [...(members.get(name) ?? []), ...(variables.get(name) ?? [])]),
	);
	return calls
		.flatMap((callee) => callOf(callee) ?? [])
		.filter(
			(call) => listens(call) && usesContext(usage, call.arguments.at(-1)) && usage.runsOn(call, "event:session_start"),
		)
		.map((node) => ({ node }));
}

function usesContext({ flow, meetings, alternatives }: Usage, listener: Node | undefined): boolean {
	const functions = flow.functionsOf(listener, Fuel.Data);
	const hasTry = (fn: Node): boolean => descendants(fn).some(({ type }) => type === "TryStatement");
	const isOfContext = ({ receiver }: Access): boolean =>
		piValuesIn(receiver).some(({ types }) => types.some((type) => handleOf(type) === "ctx"));
	return (
		!functions.some(hasTry) &&
		alternatives.withHelpers(functions).some((fn) => !hasTry(fn) && meetings.accessesIn(fn).some(isOfContext))
	);
}
