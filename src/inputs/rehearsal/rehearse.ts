// Rehearses extensions in one mode. Where pi ends early, a new one goes on after the step or without the extension.
import type { Incident } from "../../model/session.ts";
import { type Performance, perform, type Venue } from "./performance.ts";
import { type Message, type Plan, START } from "./protocol.ts";

const MOST_STARTS = 5;

export interface Rehearsal {
	incidents: Incident[];
	capabilities: Extract<Message, { event: "capability" }>[];
	/** The entries that did not get to the end, each with the step at which pi ended or stopped answering. */
	cutShort: { path: string; step: string; isExplained: boolean }[];
}

export async function rehearse(venue: Venue, first: Plan): Promise<Rehearsal> {
	const result: Rehearsal = { incidents: [], capabilities: [], cutShort: [] };
	let plan = first;
	for (let starts = 1; plan.players.length > 0; starts++) {
		const performance = await perform(venue, plan);
		const incidents = ofKind(performance, "incident").map(({ incident }) => incident);
		const steps = ofKind(performance, "step");
		result.incidents.push(...incidents);
		result.capabilities.push(...ofKind(performance, "capability"));
		const crasher = incidents.findLast(endsPi)?.path;
		if (!crasher && ofKind(performance, "quitting").length > 0) break;

		const { name: step = START, target, isCall } = steps.at(-1) ?? {};
		const [stuck] = ofKind(performance, "stuck");
		const culprit = crasher ?? stuck?.path ?? target?.path ?? namedIn(performance, plan);
		// A call that ends pi is left behind. Anything else would end the next pi too.
		const isTheCallsDoing = isCall && (!target || target.path === culprit);
		const canGoOn = starts < MOST_STARTS && (isTheCallsDoing || culprit);
		const leaving = plan.players.filter(({ path }) => !canGoOn || (path === culprit && !isTheCallsDoing));
		for (const { path } of leaving) {
			const isExplained = result.incidents.some((incident) => incident.path === path && endsPi(incident));
			result.cutShort.push({ path, step, isExplained });
		}
		if (target && !stuck) result.capabilities.push({ event: "capability", state: "ran", of: target });
		plan = {
			...plan,
			players: plan.players.filter((player) => !leaving.includes(player)),
			taken: [...plan.taken, ...steps.flatMap((taken) => (taken.isCall ? taken.name : []))],
		};
	}
	return result;
}

function ofKind<Event extends Message["event"]>({ messages }: Performance, event: Event) {
	return messages.filter((message): message is Extract<Message, { event: Event }> => message.event === event);
}

function endsPi(incident: Incident): boolean {
	return incident.kind === "crashed" || (incident.kind === "too-wide" && incident.endsPi);
}

/** pi names the extension that it could not load. */
function namedIn({ stderr }: Performance, { players }: Plan): string | undefined {
	return players.find(({ path }) => stderr.includes(path))?.path;
}
