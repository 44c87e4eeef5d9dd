// A handler for an event that this pi never emits. pi accepts any name without a word.
import { Exposure, hasWork } from "../../analysis/recovery.ts";
import { bindingOf, isGlobal } from "../../analysis/scopes.ts";
import { argumentsOf, calleeOf, headOf, memberName, type Syntax, unwrap } from "../../analysis/syntax.ts";
import type { Usage } from "../../analysis/usage.ts";
import { SUBSCRIBE } from "../../analysis/wiring/pi.ts";
import type { Fault, Severity } from "../../model/finding.ts";
import { EVENTS, memberOf } from "../../model/surface.ts";
import type { Story } from "../../pi/past.ts";
import { absenceOf, adviceFor, nearestMember, replaceString, type SourceInput } from "./input.ts";
import { migrateEvent, renamedTo } from "./migrations.ts";

interface Subscription {
	event: string;
	literal: Syntax;
	call: Syntax;
	args: Syntax[];
}

function subscriptionsOf(usage: Usage): Subscription[] {
	return usage.callsOf(SUBSCRIBE).flatMap(({ node: call, args }) => {
		return usage.stringsOf(args[0]).map(({ name: event, node }) => ({ event, literal: node as Syntax, call, args }));
	});
}

export function* missingEvent(input: SourceInput): Iterable<Fault> {
	const { usage, target, past } = input;
	const subscriptions = subscriptionsOf(usage);
	const live = subscriptions.filter(({ event }) => memberOf(target.surface, EVENTS, event));
	for (const subscription of subscriptions.filter((candidate) => !live.includes(candidate))) {
		const { event, literal, call, args } = subscription;
		// A helper that serves pi and an emitter of the extension's own is given the names of both.
		if (usage.flow.valuesOf(calleeOf(call)).some(({ kind }) => kind !== "pi")) continue;
		const reach = Math.min(usage.reach.reachOf(call), usage.reach.reachOf(literal));
		if (reach === Exposure.Unreachable) continue;
		const story = past.storyOf(EVENTS, event);
		const [severity, outcome] =
			reach === Exposure.Recovered
				? ["note" as const, "This code is there for other releases."]
				: judge(input, subscription, story, live);
		const renamed = literal.kind === "string" && renamedTo(input, EVENTS, story);
		const worksFrom = story.version ?? target.version;
		const isCovered = live.some((other) => story.replacements.includes(other.event));
		yield {
			code: "missing-event",
			severity,
			evidence: "static",
			use: "runtime-call",
			symbol: event,
			location: literal.location,
			message: `${absenceOf(`The event ${event}`, story, target)}. ${outcome}`,
			...adviceFor(input, EVENTS, event, story),
			migration: isCovered
				? undefined
				: renamed
					? { edits: [replaceString(literal, renamed)], worksFrom }
					: migrateEvent(literal, args, event, worksFrom),
		};
	}
}

function judge(input: SourceInput, dead: Subscription, story: Story, live: Subscription[]): [Severity, string] {
	const { usage } = input;
	const isSlip = story.status === "unknown" && !!nearestMember(input, EVENTS, dead.event);
	const successors =
		story.replacements.length > 0 ? live.filter(({ event }) => story.replacements.includes(event)) : isSlip ? [] : live;
	const job = [...jobOf(usage, dead.args[1], 0)];
	const isIdle =
		job.length === 0 && usage.functionsOf(dead.args[1]).every((handler) => !hasWork(handler.field("body")));
	// The extension's own functions say most about what a handler is for.
	const ownSteps = job.filter((step) => typeof step !== "string");
	const overlaps = successors.map(({ event, args }) => {
		const done = jobOf(usage, args[1], 3);
		const share = (steps: Step[]): number => steps.filter((step) => done.has(step)).length / steps.length;
		return {
			event,
			isSame: isIdle || (canStandIn(event, dead.event) && (share(job) >= 0.75 || share(ownSteps) > 0.5)),
			isRelated: share(ownSteps) > 0 || share(job) >= 0.75,
		};
	});
	const hasSuccessor = story.replacements.length > 0;
	const covering = overlaps.find(({ isSame }) => isSame);
	if (covering && (story.status !== "removed" || hasSuccessor))
		return ["note", `The ${covering.event} handler does the same job.`];
	const partial = overlaps.find(({ isRelated }) => hasSuccessor || (isRelated && story.status !== "removed"));
	if (partial) return ["warning", `Its handler never runs, and the ${partial.event} handler does not do all its work.`];
	const isMeant =
		story.status !== "removed" &&
		!isSlip &&
		(isKnowing(dead) || (story.status === "unknown" && isUnder(dead.call, "if_statement")));
	return [isMeant ? "warning" : "error", "Its handler never runs."];
}

/** Handlers of a start and of an end often make the same calls, to opposite effect. */
function canStandIn(live: string, dead: string): boolean {
	return live !== "session_shutdown" && !(live.endsWith("_start") && /_(end|settled)$/.test(dead));
}

/** A cast, a silenced type error or a `try` shows that the author knew the event to be absent from some hosts. */
function isKnowing({ call, args, literal }: Subscription): boolean {
	const callee = unwrap(calleeOf(call) ?? call);
	const receiver = headOf(callee) ?? callee;
	const alias = receiver.kind === "identifier" ? bindingOf(receiver)?.constant : undefined;
	return (
		/\bas\b/.test(`${calleeOf(call)?.text} ${alias?.text}`) ||
		args[0] !== literal ||
		/@ts-(expect-error|ignore).*\s*$/.test(call.file.text.slice(Math.max(0, call.start - 200), call.start)) ||
		isUnder(call, "try_statement")
	);
}

function isUnder(node: Syntax, kind: string): boolean {
	return !!node.closest((outer) => outer.kind === kind);
}

/** One of the extension's functions that is called, or the name of something else that is called or assigned to. */
type Step = Syntax | string;

function deferredBy(call: Syntax): Syntax | undefined {
	const [callback] = argumentsOf(call);
	return callback?.kind === "identifier" && isGlobal(calleeOf(call), "setTimeout") ? callback : undefined;
}

/** What a handler does, with what the extension's functions that it calls do, `depth` levels down. */
function jobOf(usage: Usage, handler: Syntax | undefined, depth: number, job = new Set<Step>()): Set<Step> {
	for (const fn of usage.functionsOf(handler)) {
		for (const assignment of fn.findAll("assignment_expression")) job.add(`${assignment.field("left")?.text} =`);
		for (const callee of fn
			.findAll("call_expression")
			.map((call) => unwrap(deferredBy(call) ?? calleeOf(call) ?? call))) {
			const [called] = callee.kind === "identifier" ? usage.functionsOf(callee) : [];
			const isNew = called && !job.has(called);
			job.add(called ?? memberName(callee) ?? callee.text);
			if (isNew && depth > 0) jobOf(usage, callee, depth - 1, job);
		}
	}
	return job;
}
