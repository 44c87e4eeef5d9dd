// The start-up gate. This file is all that an unchanged start runs, so it imports nothing heavy.
import { resolve } from "node:path";
import { describeFailure } from "../../model/errors.ts";
import type { Report } from "../../model/report.ts";
import { CacheEntry, environmentKey } from "../../platform/cache.ts";
import { NOTICE, ownFile } from "../../platform/self.ts";
import type { CheckOptions } from "../options.ts";
import { PiArguments } from "./arguments.ts";

export interface LaunchOptions
	extends Pick<CheckOptions, "cwd" | "pi" | "approve" | "timeout" | "cache" | "onProgress"> {
	/** pi's own arguments. */
	args?: string[];
	/** Start without the uncontracted extensions that would stop pi. */
	skipBroken?: boolean;
	/** False starts pi unchecked. */
	check?: boolean;
	/** Puts a yes-or-no question to the user. Without it, every such question is a refusal. */
	ask?: (question: string) => Promise<boolean>;
	/** Whether pi gets a terminal. The notice is then shown on its screen too. */
	hasTerminal?: boolean;
}

export interface Launch {
	start: true;
	/** Spawn this with `args`, and with `env` added to the environment. */
	command: string;
	args: string[];
	env: Record<string, string>;
	/** The entry files that pi will load. Absent where nothing was checked. */
	extensions?: string[];
	/** The ids of the extensions that pi starts without. */
	leftOut: string[];
	/** One line for the user, where something is wrong. */
	notice?: string;
	/** Whether a remembered pass stood in for the check. */
	remembered: boolean;
}

export interface Refusal {
	start: false;
	message: string;
	advice: string;
	/** Holds only the findings that block the start. Absent where no check could be made. */
	report?: Report;
}

export type LaunchPlan = Launch | Refusal;

/** What the check decided. It holds for any arguments that load the same extensions. */
export interface Permit extends Pick<Launch, "extensions" | "leftOut" | "notice"> {
	command: [string, ...string[]];
	added: string[];
	/** The user's `-e` values and flags that belong to what is left out. */
	droppedPaths?: string[];
	droppedFlags?: string[];
}

/** Never rejects: a check that cannot be made, or that crashes, is a refusal. */
export async function planLaunch(options: LaunchOptions = {}): Promise<LaunchPlan> {
	const args = new PiArguments(options.args ?? []);
	try {
		const isUnchecked = options.check === false || args.asksForHelpOrVersion || args.has("--no-extensions", "-ne");
		const relevant = [options.pi, options.approve, args.approve, args.extensionPaths, args.agentDir];
		const pass = new CacheEntry<Permit>(
			["pass", resolve(options.cwd ?? "."), relevant, environmentKey()],
			options.cache !== false && options.pi !== "latest",
		);
		// A first word can be a subcommand, which must get its arguments untouched.
		if (isUnchecked || args.firstWord) {
			const permit = await (await import("./unchecked.ts")).passThrough(options, args, isUnchecked);
			if (permit) return launchOf(permit, args, options, false);
		}
		const remembered = pass.read();
		if (remembered) return launchOf(remembered.value, args, options, true);
		const decision = await (await import("./decide.ts")).decide(options, args, pass);
		return "start" in decision ? decision : launchOf(decision, args, options, false);
	} catch (error) {
		return { start: false, ...describeFailure(error) };
	}
}

function launchOf(permit: Permit, args: PiArguments, options: LaunchOptions, remembered: boolean): Launch {
	const {
		command: [command, ...leading],
		added,
		droppedPaths,
		droppedFlags,
		extensions,
		leftOut,
		notice,
	} = permit;
	// pi clears the terminal, so a small extension repeats the notice on its screen.
	const showsNotice = notice && options.hasTerminal && args.isInteractive;
	const rewritten = args.rewritten(
		[...added, ...(showsNotice ? ["-e", ownFile("dist/extension/doctor-notice.js")] : [])],
		droppedPaths,
		droppedFlags,
	);
	return {
		start: true,
		command,
		args: [...leading, ...rewritten],
		env: showsNotice ? { [NOTICE]: notice } : {},
		extensions,
		leftOut,
		notice,
		remembered,
	};
}
