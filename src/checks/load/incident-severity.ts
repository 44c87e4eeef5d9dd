// How much an incident of a rehearsal counts.
import type { Severity } from "../../model/finding.ts";
import { type Incident, USUAL_COLUMNS } from "../../model/session.ts";
import { causeOf } from "./error-cause.ts";

type Failed = Extract<Incident, { kind: "threw" | "crashed" }>;

/** Undefined where it is no fault. */
export function severityOf(incident: Incident): Severity | undefined {
	switch (incident.kind) {
		case "threw":
		case "crashed":
			return severityOfError(incident);
		case "refused":
			return causeOf(incident.error) === "surroundings" ? undefined : "warning";
		case "failed-prompt":
			return ["bug", "bad-value"].includes(causeOf(incident.error)) ? "error" : undefined;
		case "too-wide":
			if (incident.input === "invented") return undefined;
			return incident.endsPi && incident.width > USUAL_COLUMNS ? "error" : "warning";
		case "request-lost":
			return incident.isReplaced ? "warning" : "error";
		// An error or a warning is most often about what the rehearsal withholds.
		case "printed":
			return incident.isComplaint ? "note" : "warning";
		case "never-exits":
			return "warning";
	}
}

function severityOfError(incident: Failed): Severity | undefined {
	const cause = causeOf(incident.error);
	const isCrash = incident.kind === "crashed";
	const isHandler = !!incident.capability?.startsWith("event:");
	if (cause === "bad-value" && incident.input === "invented") return undefined;
	// The rehearsal left a slow call running, where a user would have waited for it.
	if (cause === "stale" && incident.begunAt && !isHandler && !isCrash) return undefined;
	if (cause === "surroundings") return isCrash ? "warning" : isHandler ? "note" : undefined;
	// To throw is how a tool or a command declines, and how a tool_call handler blocks.
	const mayDecline = !isHandler || incident.capability === "event:tool_call";
	if (cause === "deliberate" && mayDecline && !isCrash) return undefined;
	if (cause === "bad-value" && incident.input === "unusual") return "warning";
	if (isCrash) return incident.mode === "narrow" && incident.error.name === "RangeError" ? "warning" : "error";
	return isSwallowed(incident) || needsUnusualCondition(incident) ? "warning" : "error";
}

/** pi draws its own view where a renderer throws. */
function isSwallowed(incident: Failed): boolean {
	return incident.kind === "threw" && !!incident.part?.startsWith("render");
}

/** Commands and tools are written for the TUI first, and a handler that has not returned seldom meets a new session. */
function needsUnusualCondition({ mode, capability, error, begunAt }: Failed): boolean {
	const cause = causeOf(error);
	if (cause === "stale") return !!begunAt;
	return cause === "bad-value" && !capability?.startsWith("event:") && (mode === "rpc" || mode === "print");
}
