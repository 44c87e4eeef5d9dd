// Hands this process over to another program, with its terminal, its signals and its exit code.
import { realpathSync } from "node:fs";
import { pathToFileURL } from "node:url";

export interface Program {
	command: string;
	args: string[];
	env: Record<string, string>;
}

/** With `inThisProcess`, a script for this Node is imported, which saves a second start of Node. */
export async function become(
	{ command, args, env }: Program,
	{ inThisProcess }: { inThisProcess: boolean },
): Promise<void> {
	Object.assign(process.env, env);
	if (inThisProcess && command === process.execPath && args[0]) {
		process.argv.splice(1, Infinity, ...args);
		await import(pathToFileURL(realpathSync(args[0])).href);
	} else if (process.execve && process.platform !== "win32") {
		// Node 22 and 24 call it experimental, in a warning that would reach the user.
		process.removeAllListeners("warning");
		process.execve(command, [command, ...args], process.env);
	} else await runAsChild(command, args);
}

async function runAsChild(command: string, args: string[]): Promise<void> {
	const { default: spawn } = await import("cross-spawn");
	const child = spawn(command, args, { stdio: "inherit" });
	const { isatty } = await import("node:tty");
	// A terminal sends Ctrl-C to the child too, and it must not get it twice.
	for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
		process.on(signal, () => (signal === "SIGINT" && isatty(0) ? undefined : child.kill(signal)));
	child.on("error", (error) => {
		process.stderr.write(`Could not start ${command}: ${error.message}\n`);
		process.exit(2);
	});
	child.on("exit", (code, signal) => {
		if (!signal) process.exit(code ?? 1);
		process.removeAllListeners(signal);
		process.kill(process.pid, signal);
	});
}
