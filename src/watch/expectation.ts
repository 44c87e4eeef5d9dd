// Asks an extension's source whether a registration that is not there should be, or waits for a command or a tool.
import type { Extension } from "@earendil-works/pi-coding-agent";
import { matchesCapability } from "../checks/input.ts";
import { comesWithATool } from "../model/contract.ts";
import type { SourceRegistration } from "../model/extension.ts";
import type { Workspace } from "../platform/cached.ts";
import { remember } from "../util/lists.ts";
import { askHelper } from "./ask-helper.ts";

const analysed = new WeakMap<Extension, Promise<SourceRegistration[]>>();

/** The events that pi has emitted by the time of a first tool call, and in which extensions set themselves up. */
const OPENING = /^event:(session_start|resources_discover|input|before_agent_start|agent_start|turn_start)$/;

export interface Expectation {
	/** `due` should be there by now. `doubtful` may be. `unseen` is not in the source at all. */
	when: "due" | "doubtful" | "on-demand" | "unseen";
	/** A command or key that leads there, as the user types or presses it. */
	control?: string;
}

export async function expectationOf(capability: string, live: Extension[], workspace: Workspace): Promise<Expectation> {
	const registrations = (await Promise.all(live.map((extension) => registrationsIn(workspace, extension))))
		.flat()
		.filter((registration) => matchesCapability(registration.capability, capability));
	if (registrations.length === 0) return { when: "unseen" };
	const triggers = registrations.flatMap((registration) => registration.triggers);
	const events = triggers.filter((trigger) => trigger.startsWith("event:"));
	const isAtLoad = triggers.includes("factory");
	// To wait for it would keep the tool from running that brings it.
	if (registrations.every(comesWithATool)) return { when: isAtLoad || events.length > 0 ? "doubtful" : "on-demand" };
	if (isAtLoad) return { when: "due" };

	const control = controlAmong(triggers, live);
	if (control) return { when: events.length > 0 ? "doubtful" : "on-demand", control };
	const comesLater = events.length > 0 && !events.some((event) => OPENING.test(event));
	return { when: comesLater ? "doubtful" : "due" };
}

/** Only one that the session has, as a factory that returned early has registered none. */
function controlAmong(triggers: string[], live: Extension[]): string | undefined {
	const controls = live.flatMap(({ commands, shortcuts }) => [
		...[...commands.keys()].map((name) => [`command:${name}`, `/${name}`] as const),
		...[...shortcuts.keys()].map((key) => [`shortcut:${key}`, key] as const),
	]);
	return controls.find(([name]) => triggers.some((trigger) => matchesCapability(trigger, name)))?.[1];
}

/** A source that cannot be analysed excuses nothing. */
function registrationsIn({ useCache }: Workspace, extension: Extension): Promise<SourceRegistration[]> {
	return remember(analysed, extension, () =>
		askHelper("analyse", { paths: [extension.resolvedPath], useCache }).catch(() => []),
	);
}
