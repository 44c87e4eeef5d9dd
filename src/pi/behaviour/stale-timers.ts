// Timers that use `pi` or `ctx` after their session has ended.

import { descendants, type Node } from "../../analysis/syntax/file.ts";
import {
	type CallNode,
	enclosingFunction,
	entryValue,
	type Fn,
	isCall,
	keyOf,
	memberOn,
	textOf,
} from "../../analysis/syntax/nodes.ts";
import { resolved } from "../../analysis/syntax/scopes.ts";
import type { Usage, Worded } from "../../analysis/usage.ts";
import { firstUseBy } from "./handle-uses.ts";
import { Shutdown } from "./shutdown.ts";

/** A shorter wait hardly ever spans the end of a session. */
const LONG_DELAY_MS = 1000;
const END_OF_RUN = /^event:agent_(end|settled)$/;

export function inTimers(usage: Usage): Worded[] {
	const shutdown = Shutdown.of(usage);
	return ["setInterval", "setTimeout"].flatMap((symbol) =>
		shutdown.globalCalls(symbol).flatMap((timer) => {
			const [callback, delay] = timer.arguments;
			const isLong = !!delay && numberOf(delay) >= LONG_DELAY_MS;
			const repeats =
				symbol === "setInterval" || (!!callback && restarts(resolved(callback), enclosingFunction(timer)));
			const endsRun = !repeats && !isLong && outlivesPrintMode(usage, timer);
			const stale =
				repeats || isLong || endsRun ? firstUseBy(usage, callback, symbol === "setInterval" ? 2 : 1) : undefined;
			if (!stale) return [];
			const startsWithSession = usage.runsOn(timer, /^(factory|event:session_start)$/);
			if (
				(symbol === "setTimeout" && !startsWithSession && !isLong && !endsRun) ||
				shutdown.stops(timer, startsWithSession) ||
				shutdown.disarms(stale.way)
			)
				return [];
			const message = `This timer ${repeats ? "keeps using" : "can use"} ${textOf(stale.use)} after its session has ended. That throws outside any handler, and crashes ${endsRun ? "pi -p, whose session ends with the run" : "pi on /new, /resume or /reload"}.`;
			return [{ node: timer, symbol, message }];
		}),
	);
}

/** NaN unless it is written out: as a number, a product, or an entry of a constant table. */
function numberOf(node: Node): number {
	const value = resolved(node);
	if (value.type === "Literal") return Number(value.value);
	if (value.type === "BinaryExpression" && value.operator === "*") return numberOf(value.left) * numberOf(value.right);
	const table = value.type === "MemberExpression" ? resolved(value.object) : undefined;
	const entry = table?.type === "ObjectExpression" && table.properties.find((other) => keyOf(other) === keyOf(value));
	const given = entry ? entryValue(entry) : undefined;
	return given?.type === "Literal" ? Number(given.value) : Number.NaN;
}

function restarts(callback: Node, starter: Fn | undefined): boolean {
	return (
		callback === starter || descendants(callback).some((node) => isCall(node) && resolved(node.callee) === starter)
	);
}

/** In print mode the session ends right after the run, so even the shortest timer from there comes too late. */
function outlivesPrintMode({ meetings }: Usage, timer: CallNode): boolean {
	const handler = meetings.handedAs(END_OF_RUN).find(({ value }) => value.node === enclosingFunction(timer))
		?.value.node;
	const asksForMode = (scope: Node): boolean =>
		meetings.accessesIn(scope).some(({ name }) => name === "hasUI" || name === "mode");
	return !!handler && !asksForMode(handler) && keyOf(memberOn(timer)) !== "unref";
}
