// The starts that need no check: pi's subcommands, its help and version, -ne and --no-check.
// A broken set-up is repaired with these, so nothing in the set-up may stand in their way.

import { hasTrust, locate } from "../../engine/setting.ts";
import type { Host } from "../../model/host.ts";
import { cached } from "../../platform/cached.ts";
import { Disk } from "../../platform/disk.ts";
import type { PiArguments } from "./arguments.ts";
import type { LaunchOptions, Permit } from "./launch.ts";

/** Every pi has these. Others are read from its help. */
const SUBCOMMANDS = ["install", "remove", "uninstall", "update", "list", "config"];

/** Undefined where the first argument turns out to be a message, and the start must be checked. */
export async function passThrough(
	options: LaunchOptions,
	args: PiArguments,
	isUnchecked: boolean,
): Promise<Permit | undefined> {
	const { host } = await locate({ ...options, agentDir: args.agentDir, approve: args.approve ?? options.approve });
	const word = args.firstWord;
	const permit: Permit = { command: host.command, added: [], leftOut: [] };
	if (args.asksForHelpOrVersion) return permit;
	if (word && (SUBCOMMANDS.includes(word) || (await subcommandsOf(host, options.cache !== false)).includes(word)))
		return permit;
	if (!isUnchecked) return undefined;
	const added = options.approve && args.approve === undefined && hasTrust(host) ? ["--approve"] : [];
	return {
		...permit,
		added,
		notice:
			options.check === false ? undefined : "-ne is given, so pi starts without its extensions, core ones included.",
	};
}

function subcommandsOf(host: Host, useCache: boolean): Promise<string[]> {
	const read = async (disk: Disk): Promise<string[]> => {
		disk.watch(host.script ?? host.path);
		const [{ withScratchFolder }, { run }, { scratchSurroundings }] = await Promise.all([
			import("../../platform/cleanup.ts"),
			import("../../platform/run.ts"),
			import("../../inputs/probe/environment.ts"),
		]);
		const [command, ...leading] = host.command;
		const { stdout, stderr } = await withScratchFolder((scratch) =>
			run(command, [...leading, "--offline", "-ne", "--help"], { ...scratchSurroundings(host, scratch), seconds: 60 }),
		);
		const section = /^\W*Commands:.*\n((?: .*\n)+)/m.exec(stdout + stderr)?.[1] ?? "";
		return [...section.matchAll(/^ +\S+ ([a-z][a-z-]*)\b/gm)].map((match) => match[1] as string);
	};
	return cached({ disk: new Disk(), useCache }, ["subcommands", host.path, host.version], read, {
		keep: (names) => names.length > 0,
	});
}
