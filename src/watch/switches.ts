// Asks an extension's source whether a command of its own switches a registration on.
import type { Extension } from "@earendil-works/pi-coding-agent";
import { matchesCapability } from "../checks/input.ts";
import { splitCapability } from "../model/contract.ts";
import type { SourceRegistration } from "../model/extension.ts";
import type { Workspace } from "../platform/cached.ts";
import { remember } from "../util/lists.ts";
import { askHelper } from "./ask-helper.ts";

const analysed = new WeakMap<Extension, Promise<SourceRegistration[]>>();

interface Switch {
	/** As the user types or presses it. */
	command: string;
	/** False where an event can lead to the registration too, and may have failed to. */
	isOnlyWay: boolean;
}

export async function switchOf(
	workspace: Workspace,
	live: Extension[],
	capability: string,
): Promise<Switch | undefined> {
	const registrations = (await Promise.all(live.map((extension) => registrationsIn(workspace, extension)))).flat();
	const triggers = registrations
		.filter((registration) => matchesCapability(registration.capability, capability))
		.flatMap((registration) => registration.triggers);
	// What the factory registers should be there by now.
	if (triggers.includes("factory")) return undefined;
	const controls = live.flatMap(({ commands, shortcuts }) => [
		...[...commands.keys()].map((name) => `command:${name}`),
		...[...shortcuts.keys()].map((key) => `shortcut:${key}`),
	]);
	const control = controls.find((name) => triggers.some((trigger) => matchesCapability(trigger, name)));
	if (!control) return undefined;
	const [kind, name] = splitCapability(control);
	return {
		command: kind === "command" ? `/${name}` : name,
		isOnlyWay: !triggers.some((trigger) => trigger.startsWith("event:")),
	};
}

/** A source that cannot be analysed excuses nothing. */
function registrationsIn({ useCache }: Workspace, extension: Extension): Promise<SourceRegistration[]> {
	return remember(analysed, extension, () =>
		askHelper("analyse", { paths: [extension.resolvedPath], useCache }).catch(() => []),
	);
}
