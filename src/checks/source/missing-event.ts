// A handler for an event that this pi never emits. pi accepts any name without a word.
import type { Fault, Severity } from "../../model/finding.ts";
import type { Subscription } from "../../model/summary.ts";
import { EVENTS, isGuessed, memberOf } from "../../model/surface.ts";
import { absenceOf, adviceFor, nearestMember } from "../../pi/absence-advice.ts";
import type { Story } from "../../pi/past.ts";
import { Fate, type Reading } from "./reading.ts";

export function* missingEvent(reading: Reading): Iterable<Fault> {
	const { summary, target, past } = reading;
	for (const subscription of summary.subscriptions) {
		const { event, site, call, isShared } = subscription;
		// A helper that serves pi and an emitter of the extension's own is given the names of both.
		if (memberOf(target.surface, EVENTS, event) || isShared) continue;
		const fate = Math.min(reading.fateOf(site), reading.fateOf(call)) as Fate;
		if (fate === Fate.Unreached) continue;
		const story = past.storyOf(EVENTS, event);
		const isForOthers =
			fate === Fate.Avoided ||
			fate === Fate.Skipped ||
			(fate !== Fate.Certain && story.status === "unknown" && fate === Fate.Elsewhere);
		const [worst, outcome] = isForOthers
			? (["note", "This code is there for other releases."] as const)
			: judge(reading, subscription, story);
		const isSure = fate === Fate.Certain && !isGuessed(target.surface, EVENTS);
		yield {
			code: "missing-event",
			severity: worst === "error" && !isSure ? "warning" : worst,
			evidence: "static",
			use: "runtime-call",
			symbol: event,
			location: reading.locationOf(site),
			affects: [`event:${event}`],
			message: `${absenceOf(`The event ${event}`, story, target)}. ${outcome}`,
			...adviceFor(target, EVENTS, event, story),
		};
	}
}

function judge({ target }: Reading, { event, job }: Subscription, { status, replacements }: Story): [Severity, string] {
	const live = Object.entries(job?.covered ?? {}).filter(([other]) => memberOf(target.surface, EVENTS, other));
	// Such a session now ends with session_shutdown, and the next loads the extension anew.
	const wasAboutNewSession = replacements.includes("session_start");

	if (wasAboutNewSession && job?.onlyResets) return ["note", "A new session starts without what its handler clears."];
	const isSlip = status === "unknown" && !!nearestMember(target, EVENTS, event);
	const hasSuccessor = replacements.length > 0;
	const candidates = hasSuccessor
		? live.filter(([other]) => replacements.includes(other))
		: isSlip || status === "removed"
			? []
			: live;
	const covering = [
		...candidates.filter(([other]) => canStandIn(other, event)),
		...live.filter(([other]) => wasAboutNewSession && other === "session_shutdown"),
	].find(([, share]) => share === 1);
	if (covering) return ["note", `The ${covering[0]} handler does the same job.`];
	const partial = candidates.find(([, share]) => hasSuccessor || share >= 0.5);
	if (partial) return ["warning", `Its handler never runs, and the ${partial[0]} handler does not do all its work.`];
	return ["error", "Its handler never runs."];
}

/** Handlers of a start and of an end often make the same calls, to opposite effect. */
function canStandIn(live: string, dead: string): boolean {
	return (
		live !== "session_shutdown" && !(live.endsWith("_start") && (dead.endsWith("_end") || dead.endsWith("_settled")))
	);
}
