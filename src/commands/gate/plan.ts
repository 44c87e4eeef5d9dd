// The start-up gate. This file is all that an unchanged start runs, so it imports nothing heavy.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { describeFailure } from "../../model/errors.ts";
import { CacheEntry, environmentKey } from "../../platform/cache.ts";
import { ownFile } from "../../platform/self.ts";
import { PiArguments } from "./arguments.ts";
import { FOR_PRELOAD, FOR_WATCH, type ForPreload, type ForWatch, WATCH_SWITCH } from "./handover.ts";
import type { Launch, LaunchOptions, LaunchPlan, Permit, Refusal } from "./launch.ts";

/** Never rejects: a check that cannot be made, or that crashes, is a refusal. */
export async function planLaunch(options: LaunchOptions = {}): Promise<LaunchPlan> {
	const args = new PiArguments(options.args ?? []);
	const planOf = (decision: Permit | Refusal, remembered = false): LaunchPlan =>
		"start" in decision ? decision : launchOf(decision, args, options, remembered);
	try {
		const isUnchecked = options.check === false || args.startsNoSession || args.hasNoExtensions;
		const relevant = [options.pi, options.approve, args.approve, args.extensionPaths, args.agentDir];
		const pass = new CacheEntry<Permit>(
			["pass", resolve(options.cwd ?? "."), relevant, environmentKey()],
			options.cache !== false && options.pi !== "latest",
		);
		// A first word can be a subcommand, which must get its arguments untouched.
		if (isUnchecked || args.firstWord) {
			const decision = await (await import("./unchecked.ts")).passThrough(options, args, isUnchecked);
			if (decision) return planOf(decision);
		}
		const remembered = pass.read();
		if (remembered) return planOf(remembered.value, true);
		return planOf(await (await import("./decide.ts")).decide(options, args, pass));
	} catch (error) {
		return { start: false, ...(await import("../../util/secrets.ts")).withoutSecrets(describeFailure(error)) };
	}
}

function launchOf(permit: Permit, args: PiArguments, options: LaunchOptions, remembered: boolean): Launch {
	const [command, ...leading] = permit.command;
	const { added, droppedPaths, droppedFlags, forPreload, extensions, leftOut, notice, afterSuccess } = permit;
	// pi clears the terminal, so the watch repeats the notice on its screen.
	const repeated = options.hasTerminal && args.isInteractive ? notice : undefined;
	const forWatch: ForWatch | undefined = permit.forWatch && {
		...permit.forWatch,
		notice: repeated,
		cache: options.cache,
	};
	const watch = forWatch ? ["-e", ownFile(".pi/extensions/contract-watch.ts")] : [];
	return {
		start: true,
		command,
		args: [...leading, ...args.rewritten([...added, ...watch], droppedPaths, droppedFlags)],
		env: {
			// Set either way, as this start may come from inside an unchecked one.
			[WATCH_SWITCH]: options.check === false ? "off" : "on",
			...(forWatch && { [FOR_WATCH]: JSON.stringify(forWatch) }),
			...(forPreload && preloading(forPreload)),
		},
		extensions,
		leftOut,
		notice,
		remembered,
		afterSuccess,
	};
}

/** Unlike an argument to Node, `NODE_OPTIONS` reaches a pi behind a wrapper too. */
function preloading(forPreload: ForPreload): Record<string, string> {
	const { NODE_OPTIONS: nodeOptions } = process.env;
	return {
		NODE_OPTIONS: `${nodeOptions ?? ""} --import="${pathToFileURL(ownFile("dist/commands/gate/preload.js"))}"`.trim(),
		[FOR_PRELOAD]: JSON.stringify({ ...forPreload, nodeOptions }),
	};
}
