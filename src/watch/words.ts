// What the watch says to the user and to the model.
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

export function blockText(breaches: Breach[]): string {
	return `Tools are blocked. ${breaches.map(causeOf).join(" ")}`;
}

/** `isListed` is a pi that loads only the files that it was given at its start. */
export function adviceText({ hasUI, isListed }: { hasUI: boolean; isListed?: boolean }): string {
	const retry = hasUI && !isListed ? "type /reload" : "start pi again in this project";
	const wayOut = hasUI ? `type /${LIFT_COMMAND}` : `use \`${NAME} run --no-check\``;
	return `Run ${NAME} for details, repair it, then ${retry}. To go on without it, ${wayOut}.`;
}

export function gapText(gap: Gap): string {
	const [subject, names] = [`The core extension ${gap.id}`, gap.capabilities.join(", ")];
	if (gap.kind === "unmet") return `${subject} requires ${names}, and what provides that is not loaded.`;
	const way = gap.kind === "switched-off" ? ` ${gap.command} switches it on.` : "";
	return `${subject} has not registered ${names}.${way}`;
}
