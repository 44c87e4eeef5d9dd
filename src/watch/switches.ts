// Asks an extension's source what leads to a registration that is not there, such as a command that switches it on.
import type { Extension } from "@earendil-works/pi-coding-agent";
import { matchesCapability } from "../checks/input.ts";
import type { SourceRegistration } from "../model/extension.ts";
import type { Workspace } from "../platform/cached.ts";
import { remember } from "../util/lists.ts";
import { askHelper } from "./ask-helper.ts";

const analysed = new WeakMap<Extension, Promise<SourceRegistration[]>>();

/** How the source leads to a registration. */
interface Ways {
	/** A command or key that the session has, as the user types or presses it. */
	control?: string;
	/** Whether the factory registers it, so that it should be there by now. */
	atLoad: boolean;
	/** Whether an event leads there, which may have decided against it or failed. */
	byEvent: boolean;
}

export async function waysTo(capability: string, live: Extension[], workspace: Workspace): Promise<Ways> {
	const registrations = (await Promise.all(live.map((extension) => registrationsIn(workspace, extension)))).flat();
	const triggers = registrations
		.filter((registration) => matchesCapability(registration.capability, capability))
		.flatMap((registration) => registration.triggers);
	const controls = live.flatMap(({ commands, shortcuts }) => [
		...[...commands.keys()].map((name) => [`command:${name}`, `/${name}`] as const),
		...[...shortcuts.keys()].map((key) => [`shortcut:${key}`, key] as const),
	]);
	return {
		control: controls.find(([name]) => triggers.some((trigger) => matchesCapability(trigger, name)))?.[1],
		atLoad: triggers.includes("factory"),
		byEvent: triggers.some((trigger) => trigger.startsWith("event:")),
	};
}

/** A source that cannot be analysed excuses nothing. */
function registrationsIn({ useCache }: Workspace, extension: Extension): Promise<SourceRegistration[]> {
	return remember(analysed, extension, () =>
		askHelper("analyse", { paths: [extension.resolvedPath], useCache }).catch(() => []),
	);
}
