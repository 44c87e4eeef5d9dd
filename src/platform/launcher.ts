// Asks a launcher (a wrapper script, or a version manager's shim) what it really starts.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { IDENTIFYING, ownFile } from "./self.ts";

/** One Node or Bun on the launcher's way. */
export interface Started {
	runtime: string;
	/** Absent for Bun. */
	nodeVersion?: string;
	/** Absent for a compiled binary. */
	script?: string;
	args: string[];
	/** Only what the launcher has set or changed. */
	env: NodeJS.ProcessEnv;
}

export interface Question {
	command: [string, ...string[]];
	cwd: string;
}

export interface Answer {
	started: Started[];
	/** What it printed besides. */
	output: string;
	succeeded: boolean;
}

export const SPY = "dist/platform/launcher-spy.js";
const SECONDS = 20;
/** Shells, and npm's shims, keep these for themselves. */
const NOISE = /^(_|SHLVL|PWD|OLDPWD|PROMPT|dp0|_prog)$/;

/** Without `spies`, pi runs to its end. This is synchronous, because a stamp asks too. */
export function ask({ command: [program, ...args], cwd }: Question, spies = true): Answer {
	const preloads = spies ? spyOptions() : {};
	const given: NodeJS.ProcessEnv = { ...process.env, [IDENTIFYING]: "1" };
	for (const [name, preload] of Object.entries(preloads)) given[name] = (given[name] ?? "") + preload;
	const spawn: typeof import("cross-spawn") = createRequire(import.meta.url)("cross-spawn");
	const { status, stdout, stderr, error } = spawn.sync(program, args, {
		cwd,
		env: given,
		encoding: "utf8",
		stdio: ["ignore", "pipe", "pipe"],
		timeout: SECONDS * 1000,
		killSignal: "SIGKILL",
		windowsHide: true,
	});

	const changesIn = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
		Object.fromEntries(
			Object.entries(env)
				.filter(([name, value]) => value !== given[name] && !NOISE.test(name))
				.map(([name, value]) => [name, value?.replace(preloads[name] ?? "", "")]),
		);
	const told = /^started:(\{[^\n]*\})$/gm;
	const started = [...(stdout ?? "").matchAll(told)].map(([, json = ""]): Started => JSON.parse(json));
	return {
		started: started.map((one) => ({ ...one, env: changesIn(one.env) })),
		output: [stdout?.replace(told, ""), stderr, error?.message].join("\n").trim(),
		succeeded: status === 0,
	};
}

function spyOptions(): Record<string, string> {
	const spy = ownFile(SPY);
	// Bun takes no URL and no quotes, and misreads accents.
	const forBun = /^[!-~]+$/.test(spy) && { BUN_OPTIONS: ` --preload=${spy.replaceAll("\\", "/")}` };
	return { NODE_OPTIONS: ` --import=${pathToFileURL(spy)}`, ...forBun };
}

/** Changes when the launcher leads to another program. */
export function destinationOf({ started, output }: Answer): string {
	const programs = started.map(({ runtime, script }) => [runtime, script]);
	return `leads to ${JSON.stringify(started.length > 0 ? programs : output)}`;
}
