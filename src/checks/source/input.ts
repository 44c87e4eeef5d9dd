// What every source check is given, and the parts of a fault that they all build alike.
import type { Syntax } from "../../analysis/syntax.ts";
import type { Usage } from "../../analysis/usage.ts";
import type { Edit, Fault } from "../../model/finding.ts";
import type { Profile } from "../../model/profile.ts";
import { isProperty, own, type Target } from "../../model/surface.ts";
import { changeOf, handleOf, type Past, type Story } from "../../pi/past.ts";
import { nearest } from "../../util/spelling.ts";

const COMMAND_CONTEXT = "ExtensionCommandContext";

export interface SourceInput {
	usage: Usage;
	target: Target;
	past: Past;
	profile?: Profile;
}

export type SourceCheck = (input: SourceInput) => Iterable<Fault>;

export function replace(node: Syntax, text: string): Edit {
	return { start: node.start, end: node.end, text };
}

export function insert(position: number, text: string): Edit {
	return { start: position, end: position, text };
}

/** Keeps the literal's quotes. */
export function replaceString(literal: Syntax, text: string): Edit {
	return { start: literal.start + 1, end: literal.end - 1, text };
}

/** Says why this pi lacks `subject`, as the start of a sentence. */
export function absenceOf(subject: string, { status, version }: Story, target: Target): string {
	if (status === "removed") return `${subject} was removed in pi ${version}`;
	return status === "too-new"
		? `${subject} needs pi ${version}, and this is ${target.version}`
		: `${subject} does not exist in pi ${target.version}`;
}

/** The name that `name` is probably a slip for, or was renamed to. */
export function nearestMember({ target }: SourceInput, type: string, name: string): string | undefined {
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
	input: SourceInput,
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
		return { advice: `Use ${replacements.join(" or ")}.`, change, snippet: { before, after } };
	}
	if (type !== COMMAND_CONTEXT && handleOf(type) === "ctx" && own(own(input.target.surface, COMMAND_CONTEXT), name)) {
		return { advice: "Only a command's handler gets a context that has it. Do this in a command." };
	}
	const guess = nearestMember(input, type, name);
	const isNew = guess && !own(own(input.target.history.types, type), guess);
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
