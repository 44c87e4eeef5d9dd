// Asks an extension's source whether a command of its own switches a registration on.
// It brings in the whole analysis, so it is imported only when something is missing.
import type { Extension } from "@earendil-works/pi-coding-agent";
import { matchesCapability } from "../checks/input.ts";
import { splitCapability } from "../model/contract.ts";
import type { Examined, SourceRegistration } from "../model/extension.ts";
import type { Workspace } from "../platform/cached.ts";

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
	const registrations = await registrationsIn(workspace, live).catch(() => []);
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

async function registrationsIn(workspace: Workspace, live: Extension[]): Promise<SourceRegistration[]> {
	const [{ SourceChecker }, { shippedHistory, shippedInstall }] = await Promise.all([
		import("../engine/source-checker.ts"),
		import("../inputs/surface/target.ts"),
	]);
	const entries = live.map(({ resolvedPath: path }) => ({ path, enabled: true, scope: "path" as const }));
	const extension: Examined = { id: "", path: "", scope: "path", entries, sources: [], incidents: [] };
	// What leads to a registration is the same on every release.
	const install = shippedInstall(shippedHistory().releases.at(-1)?.version as string);
	await new SourceChecker(workspace, install).analyse(extension);
	return extension.sources.flatMap(({ registrations }) => registrations);
}
