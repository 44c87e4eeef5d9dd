// The starts that need no check: pi's subcommands, its help, version and export, -ne and --no-check.
// A broken set-up is repaired with these, so only what an install or an update would newly break stands in their way.

import { hasTrust, locate } from "../../engine/setting.ts";
import { directCommand, type Host } from "../../model/host.ts";
import { cached } from "../../platform/cached.ts";
import { Disk } from "../../platform/disk.ts";
import type { PiArguments } from "./arguments.ts";
import type { LaunchOptions, Permit, Refusal } from "./launch.ts";

/** Every pi has these, and `remove`. Others are read from its help. */
const SUBCOMMANDS = ["install", "update", "list", "config"];

const NO_EXTENSIONS = "-ne is given, so pi starts without its extensions, core ones included.";

/** Undefined where the first argument turns out to be a message, and the start must be checked. */
export async function passThrough(
	options: LaunchOptions,
	args: PiArguments,
	isUnchecked: boolean,
): Promise<Permit | Refusal | undefined> {
	const approve = args.approve ?? options.approve;
	const located = await locate({ ...options, asTyped: true, agentDir: args.agentDir, approve });
	const { host } = located;
	const word = args.firstWord;
	const permit: Permit = { command: host.command, added: [], leftOut: [] };
	if (args.startsNoSession) return permit;
	if ((word === "install" || word === "update") && options.check !== false) {
		const vetted = await (await import("../upgrade/vet.ts")).vetChange(args.all, options);
		if (vetted.allowed) return { ...permit, notice: vetted.notice };
		return { start: false, subcommand: word, message: vetted.message, advice: vetted.advice, report: vetted.report };
	}
	if (word === "remove" || word === "uninstall")
		return { ...permit, afterSuccess: async () => (await import("./retire.ts")).retire(located, args) };
	if (word && (SUBCOMMANDS.includes(word) || (await subcommandsOf(host, options.cache !== false)).includes(word)))
		return permit;
	if (!isUnchecked) return undefined;
	const added = options.approve && args.approve === undefined && hasTrust(host) ? ["--approve"] : [];
	if (options.check === false) return { ...permit, added };
	// The watch is off under -ne, and is there only to show the notice.
	const forWatch = options.hasTerminal && args.isInteractive ? {} : undefined;
	return { ...permit, added, notice: NO_EXTENSIONS, forWatch };
}

function subcommandsOf(host: Host, useCache: boolean): Promise<string[]> {
	const read = async (disk: Disk): Promise<string[]> => {
		disk.watch(host.script ?? host.path);
		const [{ withScratchFolder }, { run }, { scratchSurroundings }] = await Promise.all([
			import("../../platform/cleanup.ts"),
			import("../../platform/run.ts"),
			import("../../inputs/probe/environment.ts"),
		]);
		const [command, ...leading] = directCommand(host);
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
