// How pi is started once the gate lets it: the arguments that leave extensions out, and the notice.

import { hasTrust, type Setting } from "../../engine/setting.ts";
import { extensionsWith, faultsOf, type Outcome } from "../../engine/verdict.ts";
import { type Examined, enabledPaths, idsOf } from "../../model/extension.ts";
import { isError, leavesOut } from "../../model/finding.ts";
import { isInside } from "../../platform/files.ts";
import { NAME } from "../../platform/self.ts";
import { oneLine } from "../../util/text.ts";
import type { PiArguments } from "./arguments.ts";
import type { Permit } from "./launch.ts";

/** `named` has the path of each of the user's `-e` values. */
export function permitFor(outcome: Outcome, args: PiArguments, named: Map<string, string>): Permit {
	const { setting, discovery, extensions } = outcome.facts;
	const { host, project } = setting;
	const leftOut = extensionsWith(outcome, leavesOut);
	const dropped = leftOut.flatMap(enabledPaths);
	const survivors = discovery.entries.flatMap(({ path, enabled }) =>
		enabled && !dropped.includes(path) ? [path] : [],
	);

	// pi has no option to skip one extension, so it gets -ne and a list of all the others.
	// A pi from before trust needs that list too, or it would load a project that is not trusted.
	const mustList = dropped.length > 0 || (!hasTrust(host) && project !== "trusted" && project !== "none");
	const holdsDropped = (path: string): boolean => dropped.some((entry) => isInside(path, entry));
	const stillNamed = [...named.values()].filter((path) => !holdsDropped(path));
	const unnamed = survivors.filter((entry) => !stillNamed.some((path) => isInside(path, entry)));
	const list = mustList ? ["-ne", ...[...unnamed, ...discovery.builtIns].flatMap((path) => ["-e", path])] : [];

	const keptFlags = flagsOf(extensions.filter((extension) => !leftOut.includes(extension)));
	return {
		command: host.command,
		added: [...trustArguments(setting, args), ...list],
		droppedPaths: [...named].filter(([, path]) => holdsDropped(path)).map(([value]) => value),
		droppedFlags: flagsOf(leftOut).filter((flag) => !keptFlags.includes(flag)),
		extensions: survivors,
		leftOut: leftOut.map(({ id }) => id),
		notice: noticeOf(outcome, leftOut, mustList && project === "undecided"),
	};
}

/** Passes on a decision that pi's own arguments do not hold. */
function trustArguments({ host, options: { approve } }: Setting, args: PiArguments): string[] {
	if (approve === undefined || args.approve !== undefined || !hasTrust(host)) return [];
	return [approve ? "--approve" : "--no-approve"];
}

/** One that fails to load has registered nothing, so its contract and its source count too. */
function flagsOf(extensions: Examined[]): string[] {
	const capabilities = extensions.flatMap(({ contract, sources, loads = [] }) => [
		...(contract?.provides ?? []),
		...sources.flatMap(({ registrations }) => registrations.map(({ capability }) => capability)),
		...loads.flatMap(({ registrations }) => registrations),
	]);
	return capabilities
		.filter((capability) => capability.startsWith("flag:"))
		.map((capability) => capability.slice("flag:".length));
}

function noticeOf(outcome: Outcome, leftOut: Examined[], skipsProject: boolean): string | undefined {
	const missing = leftOut.map(
		(extension) => `${extension.id} (${faultsOf(outcome.faults, extension).find(leavesOut)?.code})`,
	);
	const faulty = extensionsWith(outcome, isError).filter((extension) => !leftOut.includes(extension));
	const parts = [
		missing.length > 0 && `Started without ${missing.join(", ")}.`,
		skipsProject && "This project's extensions are not loaded, because it is not trusted yet.",
		faulty.length > 0 && `${idsOf(faulty)} ${faulty.length > 1 ? "have" : "has"} errors on this pi.`,
	].filter(Boolean);
	return parts.length > 0 ? oneLine(`${parts.join(" ")} Run ${NAME} for details.`) : undefined;
}
