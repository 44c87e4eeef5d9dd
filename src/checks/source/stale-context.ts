// `pi` or `ctx` used after its session has ended. Since 0.69.0 that throws.
import { Exposure, exits, statementsAfter } from "../../analysis/recovery.ts";
import { assignedTo, bindingOf, isGlobal } from "../../analysis/scopes.ts";
import {
	argumentsOf,
	calleeOf,
	callOf,
	enclosingFunction,
	isFunction,
	isMember,
	memberName,
	type Syntax,
	unwrap,
	wrapped,
} from "../../analysis/syntax.ts";
import type { Usage, Use } from "../../analysis/usage.ts";
import type { Fault } from "../../model/finding.ts";
import { handleOf } from "../../pi/past.ts";
import type { SourceInput } from "./input.ts";

const COMMON = {
	code: "stale-context",
	severity: "warning",
	evidence: "static",
	use: "runtime-call",
	change: { kind: "changed", version: "0.69.0" },
} as const;

export function* staleContext({ usage }: SourceInput): Iterable<Fault> {
	const handleUses = usage.uses.filter(({ owners }) =>
		owners.every((owner) => /^(pi|ctx)$/.test(handleOf(owner) ?? "")),
	);
	yield* afterReplacement(usage, handleUses);
	yield* inTimers(usage, handleUses);
}

function* afterReplacement(usage: Usage, handleUses: Use[]): Iterable<Fault> {
	for (const { node: call, type } of usage.callsOf(
		/^ExtensionCommandContext\.(newSession|fork|switchSession|reload)$/,
	)) {
		const fn = enclosingFunction(call);
		if (!fn || !wrapped(call).text.includes("await")) continue;
		const later = statementsRunAfter(call, fn);
		const stale = handleUses.find(
			({ node }) =>
				enclosingFunction(node) === fn &&
				later.some((statement) => statement.contains(node)) &&
				!isForCancellation(node, call),
		);
		if (!stale || usage.reach.exposureOf(stale.node) < Exposure.Surfaces) continue;
		const method = type.split(".")[1];
		yield {
			...COMMON,
			symbol: method,
			location: stale.node.location,
			message: `${stale.node.text} is used after ctx.${method}(), which ends the session that it belongs to. This throws.`,
			advice:
				method === "reload"
					? "Do this before ctx.reload(), and return right after it."
					: "Move this into the withSession callback, and use the context that it is given.",
			snippet:
				method === "reload"
					? undefined
					: {
							before: `await ctx.${method}(…);\nctx.ui.notify(text);`,
							after: `await ctx.${method}(…, { withSession: async (ctx) => ctx.ui.notify(text) });`,
						},
		};
	}
}

function statementsRunAfter(call: Syntax, fn: Syntax): Syntax[] {
	const later: Syntax[] = [];
	for (let node = call; node.parent && node.parent !== fn; node = node.parent) {
		if (node.kind === "return_statement") break;
		if (!/^(statement_block|switch_case|switch_default)$/.test(node.parent.kind)) continue;
		const after = statementsAfter(node);
		const end = after.findIndex(leavesUnlessCancelled);
		later.push(...(end < 0 ? after : after.slice(0, end + 1)));
		if (end >= 0 || exits(node.parent.children.at(-1))) break;
	}
	return later;
}

const NOT_CANCELLED = /![\w$.?]*cancelled\b/;

function leavesUnlessCancelled(statement: Syntax): boolean {
	return NOT_CANCELLED.test(statement.field("condition")?.text ?? "") && exits(statement.field("consequence"));
}

/** A cancelled replacement leaves the old session alive. */
function isForCancellation(node: Syntax, call: Syntax): boolean {
	return !!node.closest((outer) => {
		const condition = outer.parent?.field("condition");
		if (!condition || condition === outer || condition.start < call.start || !/\bcancelled\b/.test(condition.text))
			return false;
		return NOT_CANCELLED.test(condition.text) !== (outer.parent?.field("consequence") === outer);
	});
}

function globalCalls(usage: Usage, name: string): Syntax[] {
	return usage.flow.program.files.flatMap((file) => {
		return file.text.includes(name)
			? [...file.occurrences(name)].flatMap((node) => (isGlobal(node, name) && callOf(node)) || [])
			: [];
	});
}

function* inTimers(usage: Usage, handleUses: Use[]): Iterable<Fault> {
	if (handleUses.length === 0) return;
	const runsOn = (node: Syntax, pattern: RegExp): boolean =>
		usage.reach.originsOf(node).some(({ type }) => pattern.test(type));
	const repeats = (timer: Syntax): boolean => {
		const starter = enclosingFunction(timer);
		return usage
			.functionsOf(argumentsOf(timer)[0])
			.some(
				(fn) =>
					fn === starter || calleesIn(fn).some((callee) => starter && usage.functionsOf(callee).includes(starter)),
			);
	};
	for (const [symbol, timers] of [
		["setInterval", globalCalls(usage, "setInterval")],
		["setTimeout", globalCalls(usage, "setTimeout")],
	] as const) {
		for (const timer of timers) {
			const stale = firstUseIn(usage, argumentsOf(timer)[0], handleUses, symbol === "setInterval" ? 2 : 0);
			if (!stale || !usage.reach.runs(timer)) continue;
			const startsWithSession = runsOn(timer, /^(factory|event:session_start)$/);
			if (symbol === "setTimeout" && !(startsWithSession && repeats(timer))) continue;
			const clears = [...globalCalls(usage, "clearInterval"), ...globalCalls(usage, "clearTimeout")];
			if (clears.some((clear) => runsOn(clear, /^event:session_shutdown$/)) || shutdownDisarms(usage, timer)) continue;
			const stops = clears.filter(
				(clear) => nameOfHandle(argumentsOf(clear)[0]) === nameOfHandle(holderOf(timer)) || !holderOf(timer),
			);
			// Clearing the previous timer does not help: each session loads the extension anew.
			const isLater = (stop: Syntax): boolean =>
				enclosingFunction(stop) !== enclosingFunction(timer) || stop.start > timer.start;
			if (stops.some((stop) => (startsWithSession ? timer.contains(stop) || runsOn(stop, /dispose/) : isLater(stop))))
				continue;
			yield {
				...COMMON,
				symbol,
				location: timer.location,
				message: `This timer keeps using ${stale.node.text} after its session has ended. That throws outside any handler, and crashes pi on /new, /resume or /reload.`,
				advice: "Clear the timer in a session_shutdown handler.",
				snippet: {
					before: "timer = setInterval(…);",
					after: 'timer = setInterval(…);\npi.on("session_shutdown", () => clearInterval(timer));',
				},
			};
		}
	}
}

function calleesIn(fn: Syntax): Syntax[] {
	return fn.findAll("call_expression").flatMap((call) => calleeOf(call) ?? []);
}

/** Whether a shutdown handler may make the timer harmless without clearing it: by setting a flag, or through an object's method. */
function shutdownDisarms(usage: Usage, timer: Syntax): boolean {
	const handlers = usage.handedAs("event:session_shutdown").map(({ value }) => value.node as Syntax);
	const helpers = handlers.flatMap(calleesIn).flatMap((callee) => usage.functionsOf(callee));
	const isOwnMethod = (callee: Syntax): boolean =>
		isMember(callee) && !usage.flow.accesses.has(callee) && !isGlobal(callee.field("object"), "console", "JSON");
	// The flag or the object can be anywhere. Only a handler that touches neither certainly does not help.
	return [...handlers, ...helpers].some(
		(fn) => !fn.contains(timer) && (fn.findAll("assignment_expression").length > 0 || calleesIn(fn).some(isOwnMethod)),
	);
}

function holderOf(timer: Syntax): Syntax | undefined {
	const { parent } = wrapped(timer);
	return parent?.kind === "variable_declarator"
		? parent.field("name")
		: parent?.field("left") && assignedTo(parent.field("left") as Syntax)
			? parent.field("left")
			: undefined;
}

function nameOfHandle(node: Syntax | undefined): unknown {
	const handle = node && unwrap(node);
	return handle?.kind === "identifier" ? bindingOf(handle) : handle && memberName(handle);
}

/** A use of a handle, outside any `try`, in a callback or in the extension's functions that it calls. */
function firstUseIn(usage: Usage, callback: Syntax | undefined, handleUses: Use[], depth: number): Use | undefined {
	for (const fn of usage.functionsOf(callback)) {
		const isDirect = (node: Syntax): boolean =>
			fn.contains(node) && node.parent?.closest((outer) => isFunction(outer) || !!outer.field("handler")) === fn;
		const callees = depth > 0 ? fn.findAll("call_expression").filter(isDirect).map(calleeOf) : [];
		const use =
			handleUses.find(({ node }) => isDirect(node)) ??
			callees.map((callee) => firstUseIn(usage, callee, handleUses, depth - 1)).find(Boolean);
		if (use) return use;
	}
	return undefined;
}
