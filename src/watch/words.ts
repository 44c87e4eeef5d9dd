// What the watch says to the user and to the model.
import { type ForWatch, WATCH_SWITCH } from "../commands/gate/handover.ts";
import { NAME } from "../platform/self.ts";
import { oneLine } from "../util/text.ts";
import type { Breach, Gap } from "./gaps.ts";

export const LIFT_COMMAND = "lift-block";

export const CANNOT_LOOK =
	"This pi does not let the watch see its extensions, so it cannot tell if a core one is gone.";

export function causeOf(breach: Breach): string {
	const subject = `The core extension ${breach.id}`;
	switch (breach.kind) {
		case "unreadable":
			return oneLine(`The contracts cannot be read: ${breach.problem}`);
		case "out-of-range":
			return oneLine(`${subject} needs pi ${breach.range}, and this is ${breach.version}.`);
		case "gone":
			return oneLine(`${subject} no longer exists.`);
		case "failed":
			return oneLine(`${subject} failed to load.`);
		case "not-loaded":
			return oneLine(`${subject} is not loaded.`);
		case "no-handler":
			return oneLine(`${subject} has not registered its tool_call handler.`);
	}
}

/** Without `start` the watch came with the package, and the doctor's executable may not be on the PATH. */
export function adviceText(hasUI: boolean, start: ForWatch | undefined): string {
	const details = start ? `Run ${NAME}` : "Use /check-extensions";
	const retry = hasUI && !start?.isListed ? "type /reload" : "start pi again in this project";
	const unwatched = start ? `use \`${NAME} run --no-check\`` : `set ${WATCH_SWITCH}=off`;
	return `${details} for details, repair it, then ${retry}. To go on without it, ${hasUI ? `type /${LIFT_COMMAND}` : unwatched}.`;
}

export function gapText(gap: Gap): string {
	const [subject, names] = [`The core extension ${gap.id}`, gap.capabilities.join(", ")];
	if (gap.kind === "unmet") return `${subject} requires ${names}, and what provides that is not loaded.`;
	const way = gap.kind === "switched-off" ? ` ${gap.control} switches it on.` : "";
	return `${subject} has not registered ${names}.${way}`;
}
