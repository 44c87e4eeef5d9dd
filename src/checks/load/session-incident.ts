// What went wrong while `--exercise` took the extensions through a session.
import { type Fault, startOf } from "../../model/finding.ts";
import { shorten } from "../../util/text.ts";
import { type Charged, locateRegistration, type SetUp } from "../input.ts";
import { ownPlaceIn } from "./stack.ts";

export function* sessionIncident({ extensions }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		for (const { path, event, message, stack = "" } of extension.incidents) {
			const location = event
				? locateRegistration(extension, `event:${event}`)
				: (ownPlaceIn(stack, extension) ?? startOf(path));
			const where = event ? `Its ${event} handler threw` : "It took pi down";
			const fault: Pick<Fault, "code" | "message" | "advice"> = /\bis stale\b/.test(message)
				? {
						code: "stale-context",
						message: `${where}: it used pi or ctx after that session had ended.`,
						advice: "Stop timers and other pending work in a session_shutdown handler.",
					}
				: {
						code: "handler-threw",
						message: `${where}: ${shorten(message, 600)}`,
						advice: "Correct the error. The session had an empty home folder and no credentials.",
					};
			yield [extension, { ...fault, severity: "error", evidence: "observed", symbol: event, location }];
		}
	}
}
