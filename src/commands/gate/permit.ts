// How pi is started once the gate lets it: what leaves extensions out, and what the watch must know.

import { hasTrust, type Setting } from "../../engine/setting.ts";
import { extensionsWith, type Outcome } from "../../engine/verdict.ts";
import { type Examined, enabledPaths } from "../../model/extension.ts";
import { leavesOut } from "../../model/finding.ts";
import { takesNodePreload } from "../../model/host.ts";
import { isInside } from "../../platform/files.ts";
import type { PiArguments } from "./arguments.ts";
import type { Permit } from "./launch.ts";
import { noticeOf } from "./notice.ts";

/** `named` has the path of each of the user's `-e` values. */
export function permitFor(outcome: Outcome, args: PiArguments, named: Map<string, string>): Permit {
	const { setting, discovery, extensions } = outcome.facts;
	const { host, project, cwd } = setting;
	// A package that the user has removed is only a note, and nothing to start without.
	const leftOut = extensionsWith(outcome, (fault) => leavesOut(fault) && fault.severity !== "note");
	const dropped = leftOut.flatMap(enabledPaths);
	const survivors = enabledPaths(discovery).filter((path) => !dropped.includes(path));

	// A pi from before trust would load this project, and each one that the session moves to.
	const mustKeepProjectOut = !hasTrust(host) && project !== "trusted" && project !== "none";
	const isListed = mustKeepProjectOut || (dropped.length > 0 && !takesNodePreload(host));
	const list = isListed ? listOf(survivors, dropped, discovery.builtIns, named) : undefined;
	const keptFlags = flagsOf(extensions.filter((extension) => !leftOut.includes(extension)));
	return {
		command: host.command,
		added: [...trustArguments(setting, args), ...(list?.added ?? [])],
		droppedPaths: list?.droppedPaths,
		droppedFlags: flagsOf(leftOut).filter((flag) => !keptFlags.includes(flag)),
		forWatch: { isListed, untrusted: mustKeepProjectOut ? cwd : undefined },
		forPreload: dropped.length > 0 && !isListed ? { folder: host.path, paths: dropped } : undefined,
		extensions: survivors,
		leftOut: leftOut.map(({ id }) => id),
		notice: noticeOf(outcome, leftOut, isListed && project === "undecided"),
	};
}

/** pi has no option to skip one extension, so it gets -ne and a list of all the others. */
function listOf(
	survivors: string[],
	dropped: string[],
	builtIns: string[],
	named: Map<string, string>,
): Pick<Permit, "added" | "droppedPaths"> {
	const holdsDropped = (path: string): boolean => dropped.some((entry) => isInside(path, entry));
	const stillNamed = [...named.values()].filter((path) => !holdsDropped(path));
	const unnamed = survivors.filter((entry) => !stillNamed.some((path) => isInside(path, entry)));
	return {
		added: ["-ne", ...[...unnamed, ...builtIns].flatMap((path) => ["-e", path])],
		droppedPaths: [...named].filter(([, path]) => holdsDropped(path)).map(([value]) => value),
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
