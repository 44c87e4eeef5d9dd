// Runs another program to its end, without a shell.
import type { SpawnOptions } from "node:child_process";
import spawn from "cross-spawn";
import { atTheLatestOnExit, killTree, OWN_GROUP } from "./cleanup.ts";

export interface Ran {
	/** Null where the program could not start, or was killed. */
	status: number | null;
	stdout: string;
	stderr: string;
}

export interface RunOptions extends Pick<SpawnOptions, "cwd" | "env"> {
	seconds?: number;
}

export function run(command: string, args: string[], { seconds = 600, ...options }: RunOptions = {}): Promise<Ran> {
	const child = spawn(command, args, { ...options, ...OWN_GROUP, stdio: ["ignore", "pipe", "pipe"] });
	const kill = atTheLatestOnExit(() => killTree(child.pid));
	const timer = setTimeout(kill, seconds * 1000);
	const output = { stdout: "", stderr: "" };
	for (const stream of ["stdout", "stderr"] as const) {
		child[stream]?.setEncoding("utf8").on("data", (chunk: string) => {
			output[stream] += chunk;
		});
	}
	child.on("error", (error) => {
		output.stderr += error.message;
	});
	child.on("exit", kill);
	return new Promise((resolve) => {
		child.on("close", (status) => {
			clearTimeout(timer);
			kill();
			resolve({ ...output, status: status !== null && status >= 0 ? status : null });
		});
	});
}
