// Listeners on sockets, watchers and the process that use `pi` or `ctx` after their session has ended.
import type { Node } from "../../analysis/syntax/file.ts";
import { type CallNode, callOf, methodOf, stringValue, unwrap } from "../../analysis/syntax/nodes.ts";
import type { Match, Usage } from "../../analysis/usage.ts";
import { firstUseBy } from "./handle-uses.ts";
import { Shutdown } from "./shutdown.ts";

/** Events that keep coming for as long as their source is open. */
const RECURRING = /^(data|message|change|line|connection|resize|SIG(WINCH|USR[12]|CONT))$/;

export function inListeners(usage: Usage): Match[] {
	const { flow, meetings } = usage;
	const shutdown = Shutdown.of(usage);
	if (meetings.handedAs("event:session_start").length === 0 || !shutdown.closesNothing) return [];
	const listens = (call: CallNode): boolean =>
		!flow.accesses.has(unwrap(call.callee)) &&
		(methodOf(call) !== "on" || RECURRING.test(stringValue(call.arguments[0]) ?? ""));
	const callees = flow.program.files.flatMap(({ members, variables }): Node[] =>
		["on", "watch", "watchFile"].flatMap((name) => [...(members.get(name) ?? []), ...(variables.get(name) ?? [])]),
	);
	return callees.flatMap((callee) => {
		const call = callOf(callee);
		const stale = call && listens(call) ? firstUseBy(usage, call.arguments.at(-1), 1) : undefined;
		return call && stale && usage.runsOn(call, "event:session_start") && !shutdown.disarms(stale.way)
			? [{ node: call }]
			: [];
	});
}
