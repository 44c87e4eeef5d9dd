// Listeners on sockets, watchers and the process that use `pi` or `ctx` after their session has ended.

import { descendants, fileOf, type Node, within } from "../../analysis/syntax/file.ts";
import {
	type CallNode,
	callOf,
	enclosingFunction,
	methodOf,
	stringValue,
	unwrap,
} from "../../analysis/syntax/nodes.ts";
import { globalName } from "../../analysis/syntax/scopes.ts";
import type { Match, Usage } from "../../analysis/usage.ts";
import { firstUseBy } from "./handle-uses.ts";
import { isExecutor } from "./matchers.ts";
import { Shutdown } from "./shutdown.ts";

/** Events that keep coming for as long as their source is open. */
const RECURRING = /^(data|message|change|line|connection|resize|SIG(WINCH|USR[12]|CONT))$/;
const LAST = ["close", "exit", "end"];

export function inListeners(usage: Usage): Match[] {
	const { flow } = usage;
	const shutdown = Shutdown.of(usage);
	if (!shutdown.closesNothing) return [];
	const listens = (call: CallNode): boolean =>
		!flow.accesses.has(unwrap(call.callee)) &&
		(methodOf(call) !== "on" || RECURRING.test(stringValue(call.arguments[0]) ?? ""));
	const callees = flow.program.files.flatMap(({ members, variables }): Node[] =>
		["on", "watch", "watchFile"].flatMap((name) => [...(members.get(name) ?? []), ...(variables.get(name) ?? [])]),
	);
	return callees.flatMap((callee) => {
		const call = callOf(callee);
		const stale = call && listens(call) ? firstUseBy(usage, call.arguments.at(-1), 3) : undefined;
		return call && stale && outlivesItsCaller(usage, call) && !shutdown.disarms(stale.way) ? [{ node: call }] : [];
	});
}

/** What a session opens stays open. Elsewhere, code that makes a promise or awaits one may be waiting for the source to close. */
function outlivesItsCaller(usage: Usage, call: CallNode): boolean {
	const fn = enclosingFunction(call);
	if (!fn) return false;
	const waitsForTheEnd = isExecutor(fn) && within(fileOf(fn).strings, fn).some(({ value }) => LAST.includes(value));
	if (usage.runsOn(call, "event:session_start")) return !waitsForTheEnd;
	const waits = (node: Node): boolean =>
		globalName(node) === "Promise" || (node.type === "AwaitExpression" && node.start > call.start);
	return usage.flow.handovers.has(fn) && !descendants(fn).some(waits);
}
