// A member that is looked for on `ctx` where `pi` has it, or the other way round.
import type { Fault } from "../../model/finding.ts";
import { handleOf } from "../../model/handles.ts";
import { memberOf } from "../../model/surface.ts";
import { alwaysUndefined } from "./input.ts";
import { Fate, type Reading } from "./reading.ts";

const OWNERS = ["ExtensionAPI", "ExtensionContext", "ExtensionUIContext", "SessionManager"];

/** A test for such a member looks like care for other hosts, and fails on every pi. */
export function* wrongHandle(reading: Reading): Iterable<Fault> {
	const { target, past } = reading;
	const isOffered = (type: string, name: string): boolean => {
		const member = memberOf(target.surface, type, name);
		return !!member && !member.internal;
	};
	for (const access of reading.lacking) {
		const { name, site, form } = access;
		if (form === "write" || isOffered("ExtensionCommandContext", name)) continue;
		const types = reading.typesOf(access.receivers);
		const owner = OWNERS.find((type) => isOffered(type, name));
		if (!owner || !types.every((type) => handleOf(type) && past.storyOf(type, name).status === "unknown")) continue;
		if (reading.usesLive(name) || reading.fateOf(site) < Fate.Swallowed || access.absence?.receiver !== "pi") continue;
		// With a fallback, the job is done.
		if (access.absence.outcomes.some(({ effect }) => effect === "replaced")) continue;
		const advice = `Use ${handleOf(owner)}.${name}.`;
		yield alwaysUndefined(reading, access, `${handleOf(types[0] as string)} has no ${name} in any pi`, advice);
	}
}
