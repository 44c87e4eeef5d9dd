// What to say about a name that this pi lacks.
import type { Fault } from "../model/finding.ts";
import { handleOf } from "../model/handles.ts";
import { isProperty, own, type Target } from "../model/surface.ts";
import { nearest } from "../util/spelling.ts";
import { changeOf, type Story } from "./past.ts";

const COMMAND_CONTEXT = "ExtensionCommandContext";

/** Says why this pi lacks `subject`, as the start of a sentence. */
export function absenceOf(subject: string, { status, version }: Story, target: Target): string {
	if (status === "removed") return `${subject} was removed in pi ${version}`;
	return status === "too-new"
		? `${subject} needs pi ${version}, and this is ${target.version}`
		: `${subject} does not exist in pi ${target.version}`;
}

/** The name that `name` is probably a slip for, or was renamed to. */
export function nearestMember(target: Target, type: string, name: string): string | undefined {
	const members = Object.entries(own(target.surface, type) ?? {}).filter(
		([other, { internal }]) => isProperty(other) && !internal,
	);
	return nearest(
		name,
		members.map(([other]) => other),
	);
}

/** The advice and the history of a name that this pi lacks. */
export function adviceFor(
	target: Target,
	type: string,
	name: string,
	story: Story,
): Pick<Fault, "advice" | "change" | "addedIn" | "snippet"> {
	const { status, version, replacements, successor } = story;
	if (status === "too-new")
		return {
			advice: `Upgrade pi to ${version} or later, or use an older release of this extension.`,
			addedIn: version,
		};
	const change = changeOf(story);
	const [first] = replacements;
	if (first) {
		// The written example holds only where its first choice still exists.
		const example = first.endsWith(successor?.use[0]?.split(".").at(-1) ?? " ") ? successor?.snippet : undefined;
		const [before, after] = example ?? [name, first];
		return { advice: successor?.advice ?? `Use ${replacements.join(" or ")}.`, change, snippet: { before, after } };
	}
	if (type !== COMMAND_CONTEXT && handleOf(type) === "ctx" && own(own(target.surface, COMMAND_CONTEXT), name)) {
		return { advice: "Only a command's handler gets a context that has it. Do this in a command." };
	}
	const guess = nearestMember(target, type, name);
	const isNew = guess && !own(own(target.history.types, type), guess);
	if (guess && (status === "unknown" || isNew))
		return { advice: `Did you mean ${guess}?`, change, snippet: { before: name, after: guess } };
	return {
		advice:
			status === "removed"
				? "pi names no replacement. Remove this use, or keep your own copy of the code."
				: "Remove it, or test for it first.",
		change,
	};
}
