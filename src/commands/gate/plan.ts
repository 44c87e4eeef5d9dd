// The start-up gate. This file is all that an unchanged start runs, so it imports nothing heavy.
import { resolve } from "node:path";
import { describeFailure } from "../../model/errors.ts";
import { CacheEntry, environmentKey } from "../../platform/cache.ts";
import { NOTICE, ownFile } from "../../platform/self.ts";
import { PiArguments } from "./arguments.ts";
import type { Launch, LaunchOptions, LaunchPlan, Permit } from "./launch.ts";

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
