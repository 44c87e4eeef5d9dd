// Words what went wrong in a rehearsal.
import { splitCapability } from "../../model/contract.ts";
import type { Examined } from "../../model/extension.ts";
import { type Fault, type Location, startOf } from "../../model/finding.ts";
import { type Incident, MODE_NAMES, PATIENCE_SECONDS } from "../../model/session.ts";
import { groupBy, unique } from "../../util/lists.ts";
import { shorten } from "../../util/text.ts";
import { locateRegistration } from "../input.ts";
import { causeOf } from "./error-cause.ts";
import { severityOf } from "./incident-severity.ts";
import { bySeverity, type Sighting } from "./same-cause.ts";
import { ownPlaceIn, placesIn } from "./stack.ts";

const VERBS = {
	threw: "threw",
	crashed: "took pi down",
	refused: "was refused by pi",
	"failed-prompt": "made the prompt fail",
};

/** One for each cause, from the incident that shows it at its worst. */
export function sightingsOf(extension: Examined): Sighting[] {
	const all = extension.incidents.flatMap((incident) => sightingOf(extension, incident) ?? []);
	const causes = groupBy(
		all.toSorted((a, b) => bySeverity(a.fault, b.fault)),
		({ fault: { code, symbol, thrownAt, location }, isUnplaced }) =>
			JSON.stringify([code, isUnplaced && symbol, thrownAt ?? location]),
	);
	return [...causes.values()].map((group) => {
		const [worst] = group as [Sighting];
		const affects = unique(group.flatMap(({ fault }) => fault.affects ?? []));
		return { ...worst, fault: { ...worst.fault, affects: affects.length > 0 ? affects : undefined } };
	});
}

function sightingOf(extension: Examined, incident: Incident): Sighting | undefined {
	const severity = severityOf(incident);
	if (!severity) return undefined;
	const { path, capability, mode, begunAt } = incident;
	const steps = [...(begunAt ? [begunAt] : []), ...incident.steps];
	const { message, ...wording } = wordingOf(incident);
	const place = placeOf(extension, incident);
	const registered = capability ? locateRegistration(extension, capability) : startOf(path);
	const [kind, name] = splitCapability(capability ?? ":");
	const isHandlers = kind === "event" && incident.kind === "threw";
	const fault: Fault = {
		...wording,
		severity,
		evidence: "observed",
		symbol: kind !== "event" ? capability : incident.kind === "crashed" ? undefined : name,
		affects: capability ? [capability] : undefined,
		...placed(place, registered, isHandlers),
		message: `${message} Steps, in ${MODE_NAMES[mode]}: ${steps.map((step) => shorten(step, 160)).join(", then ")}.`,
	};
	return {
		fault,
		error: "error" in incident ? incident.error.message : incident.kind === "printed" ? "console" : undefined,
		isUnplaced: !place || place.line === 1,
	};
}

/** A handler's finding belongs to the file that registers it, wherever its helpers throw. */
function placed(place: Location | undefined, registered: Location, isHandlers: boolean): Partial<Fault> {
	if (place && isHandlers && place.file !== registered.file) return { location: registered, thrownAt: place };
	const tellsNoMore = place?.line === 1 && place.file === registered.file;
	return { location: !place || tellsNoMore ? registered : place };
}

function placeOf(extension: Examined, incident: Incident): Location | undefined {
	if ("error" in incident) return ownPlaceIn(incident.error.stack ?? "", extension);
	if (incident.kind === "too-wide" || incident.kind === "printed") return ownPlaceIn(incident.stack ?? "", extension);
	if (incident.kind !== "never-exits" || !incident.handle) return undefined;
	// The load puts what a factory opens in the entry, and the two must meet.
	const { owner, stack } = incident.handle;
	return (!owner && placesIn(stack).find(({ file }) => file === incident.path)) || ownPlaceIn(stack, extension);
}

function wordingOf(incident: Incident): Pick<Fault, "code" | "message" | "advice"> {
	const subject = subjectOf(incident);
	switch (incident.kind) {
		case "threw":
		case "crashed":
		case "failed-prompt":
		case "refused": {
			const verb = VERBS[incident.kind];
			if (causeOf(incident.error) === "stale")
				return {
					code: "stale-context",
					message: `${subject} ${verb}: it used pi or ctx after that session had ended.`,
					advice:
						"Stop timers and other pending work in a session_shutdown handler, and test for that after each await.",
				};
			return {
				code: "handler-threw",
				message: `${subject} ${verb}: ${shorten(incident.error.message, 600).replace(/[.\s]*$/, ".")}`,
				advice: "Correct the error. The session had an empty home folder and no credentials.",
			};
		}
		case "too-wide": {
			const effect = incident.endsPi
				? "That ends pi."
				: "That can end pi, except in its full-screen mode, which cuts the line.";
			return {
				code: "line-too-wide",
				message: `${subject} draws a line of ${incident.width} columns in a terminal of ${incident.columns}. ${effect}`,
				advice: "Pass each line through truncateToWidth(line, width) from pi-tui.",
			};
		}
		case "printed":
			return {
				code: "console-output",
				message: `${subject} printed straight into pi's terminal interface, which garbles it.`,
				advice: "Use ctx.ui.notify or a log file. Keep the console for where ctx.hasUI is false.",
			};
		case "request-lost":
			return {
				code: "request-damaged",
				message: incident.isReplaced
					? `${subject} leaves nothing of pi's system prompt in the model's request.`
					: `With ${subject.replace(/^I/, "i")}, the model's request has no ${incident.lost.join(" and no ")}.`,
				advice: "Keep the messages and fields that the handler does not know, and add to event.systemPrompt.",
			};
		case "never-exits":
			return {
				code: "never-exits",
				message: `pi was still running ${PATIENCE_SECONDS} s after its work was done, because ${incident.handle ? `a ${incident.handle.kind} was left open` : "the session_shutdown handler had not returned"}.`,
				advice: incident.handle
					? "Close it in a session_shutdown handler, or call unref() on it."
					: "Give whatever the handler waits for a time limit.",
			};
	}
}

function subjectOf(incident: Incident): string {
	if (!incident.capability) return "It";
	const [kind, name] = splitCapability(incident.capability);
	const whole = { event: `${name} handler`, command: `command /${name}`, renderer: `${name} renderer` }[kind];
	const part = incident.kind === "threw" && kind !== "renderer" && incident.part;
	return part ? `The ${part} of its ${whole ?? `${kind} ${name}`}` : `Its ${whole ?? `${kind} ${name}`}`;
}
