// A field that pi's data has never had, in code that never reads the one which pi has in its place.
import type { Fault } from "../../model/finding.ts";
import type { Access } from "../../model/summary.ts";
import { isProperty, memberOf, membersOf, own, type Surface } from "../../model/surface.ts";
import { alwaysUndefined } from "./input.ts";
import { Fate, type Reading } from "./reading.ts";

/** pi makes these itself. Extensions add fields of their own to models, messages and components. */
const CLOSED = /^(Usage|Usage\.cost|ContextUsage|ExecResult|SessionEntry|ToolInfo|\w+Event)$/;

/** What other agents and libraries call it. */
const SYNONYMS: Record<string, string[]> = {
	args: ["input"],
	arguments: ["input", "args"],
	params: ["input", "args"],
	input: ["args", "text"],
	status: ["code"],
	prompt_tokens: ["input"],
	completion_tokens: ["output"],
};

export function* mistakenField(reading: Reading): Iterable<Fault> {
	const { summary, target, past } = reading;
	for (const access of reading.lacking) {
		if (access.form !== "read") continue;
		const { name, site } = access;
		const [type = "", other] = reading.typesOf(access.receivers);
		if (other || !CLOSED.test(type) || past.storyOf(type, name).status !== "unknown") continue;
		const meant = meantBy(target.surface, type, name);
		const isMeant = (read: Access): boolean => meant.some(([first]) => first === read.name);
		if (
			meant.length === 0 ||
			summary.accesses.some((read) => isMeant(read) && reading.typesOf(read.receivers).includes(type))
		)
			continue;
		if (reading.fateOf(site) < Fate.Swallowed || access.absence?.receiver !== "pi") continue;
		const advice = `Did you mean ${meant.map((path) => path.join(".")).join(" or ")}?`;
		yield alwaysUndefined(reading, access, `${type} has no ${name} in pi ${target.version}`, advice);
	}
}

/** The fields with a like name, as `code` for `exitCode`, or else those that hold it, as `message.role` for `role`. */
function meantBy(surface: Surface, type: string, name: string): string[][] {
	const fields = Object.entries(membersOf(surface, type) ?? {}).filter(
		([key]) => isProperty(key) && key !== "type" && key !== "id",
	);
	const alike = fields.filter(
		([key]) => own(SYNONYMS, name)?.includes(key) || hasWordsOf(key, name) || hasWordsOf(name, key),
	);
	// Extensions build entries of their own, with more fields.
	if (alike.length > 0 && type !== "SessionEntry") return alike.map(([key]) => [key]);
	return fields.filter(([, { to = "" }]) => memberOf(surface, to, name)).map(([key]) => [key, name]);
}

function hasWordsOf(longer: string, shorter: string): boolean {
	const wordsIn = (name: string): string[] => name.split(/_|(?=[A-Z])/).map((word) => word.toLowerCase());
	return wordsIn(shorter).every((word) => wordsIn(longer).includes(word));
}
