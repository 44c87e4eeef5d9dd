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
	} else await runAsChild(...(await aroundCmd(command, args)));
}

/** Windows runs a batch file through cmd, which ends an argument at a line break and acts on `&` and `%`. */
async function aroundCmd(command: string, args: string[]): Promise<[string, string[]]> {
	const isPlain = args.every((arg) => /^[\w .,:=@/\\-]{0,500}$/.test(arg));
	if (!/\.(cmd|bat)$/i.test(command) || isPlain) return [command, args];
	const { ask } = await import("./launcher.ts");
	const [first] = ask({ command: [command, "--version"], cwd: process.cwd() }).started;
	if (!first) return cannotStart(command, "cmd would damage an argument. Put the prompt in a file, and pass @FILE.");
	Object.assign(process.env, first.env);
	return [first.runtime, [...(first.script ? [first.script] : []), ...first.args.slice(0, -1), ...args]];
}

async function runAsChild(command: string, args: string[]): Promise<void> {
	const { default: spawn } = await import("cross-spawn");
	const child = spawn(command, args, { stdio: "inherit" });
	const { isatty } = await import("node:tty");
	// A terminal sends Ctrl-C to the child too, and it must not get it twice.
	for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
		process.on(signal, () => (signal === "SIGINT" && isatty(0) ? undefined : child.kill(signal)));
	child.on("error", (error) => cannotStart(command, error.message));
	child.on("exit", (code, signal) => {
		if (!signal) process.exit(code ?? 1);
		process.removeAllListeners(signal);
		process.kill(process.pid, signal);
	});
}

function cannotStart(command: string, cause: string): never {
	process.stderr.write(`Could not start ${command}: ${cause}\n`);
	process.exit(2);
}
