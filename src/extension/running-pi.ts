// Facts about the pi that this extension runs in, which its releases give in different ways.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { hasProjectExtensions, storedTrust } from "../inputs/host/trust.ts";
import { Disk } from "../platform/disk.ts";

/** What the entry reads from pi's own modules. */
export interface RunningPi {
	agentDir: string;
	/** pi tells this from 0.79.0. */
	packageDir?: string;
	/** Whether terminal input is that key, such as `escape`. */
	isKey(input: string, key: string): boolean;
	/** By pi's own measure: a line that is too wide ends pi. */
	wrap(text: string, width: number): string[];
}

/** The value of the doctor's `--pi` that names this very pi. */
export function locationOf({ packageDir }: RunningPi): string {
	const script = process.argv[1] ?? "";
	const isStandaloneBinary = /\$bunfs|~BUN/.test(script);
	return isStandaloneBinary ? process.execPath : (packageDir ?? script);
}

/** A standalone pi binary is not a Node. */
export function nodeExecutable(): string {
	return process.versions.bun ? "node" : process.execPath;
}

export function modeOf(ctx: ExtensionContext): ExtensionContext["mode"] {
	if (ctx.mode) return ctx.mode;
	// pi 0.78.0 does not tell extensions its mode.
	const given = process.argv.find((_word, index) => process.argv[index - 1] === "--mode");
	if (given === "json" || given === "rpc") return given;
	return ctx.hasUI ? "tui" : "print";
}

/** The session's answer, which may not have been saved. */
export function isTrusted(pi: ExtensionAPI, ctx: ExtensionContext, running: RunningPi): boolean {
	if (ctx.isProjectTrusted) return ctx.isProjectTrusted();
	// Before 0.79.0 pi loads every project.
	if (!running.packageDir) return true;
	// pi 0.79.0 asks about trust, but does not tell extensions the answer.
	const wasGiven = (...flags: string[]): boolean => flags.some((flag) => process.argv.includes(flag));
	const disk = new Disk();
	return (
		!wasGiven("--no-approve", "-na") &&
		(wasGiven("--approve", "-a") ||
			[...pi.getCommands(), ...pi.getAllTools()].some(({ sourceInfo }) => sourceInfo.scope === "project") ||
			!hasProjectExtensions(disk, { appName: "pi", configDir: ".pi" }, ctx.cwd) ||
			storedTrust(disk, running.agentDir, ctx.cwd) === "trusted")
	);
}
