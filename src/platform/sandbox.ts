// The operating system's sandbox: no network, no reading of the user's home beyond the code under test,
// no writing outside a scratch folder, and no process that outlives it.
import { existsSync, realpathSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { quote } from "@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js";
import { withScratchFolder } from "./cleanup.ts";
import { isInside, upwards } from "./files.ts";
import { run } from "./run.ts";
import { ownFile } from "./self.ts";

export interface Confinement {
	/** The only folder that can be written to. */
	scratch: string;
	/** The files and folders of the code that runs. They stay readable, with the packages that they can import. */
	readable: string[];
	/** Folders to hide besides the home, such as an agent folder that lies elsewhere. */
	hidden?: string[];
}

/** Turns a command into one that runs it confined. Its folder, its environment and its open descriptors pass through. */
export type Confine = (command: string, args: string[]) => [command: string, args: string[]];

/** Carries the quoted command through the shells that the library puts around it. */
const COMMAND = "PI_CONTRACT_DOCTOR_CONFINED";
const INSTALL = "sudo apt install bubblewrap (or dnf, pacman, or micromamba install -c conda-forge bubblewrap)";

let trial: Promise<string | undefined> | undefined;

/** Why there is no sandbox here, with the line that installs one. Undefined where there is one. */
export function missingSandbox(): Promise<string | undefined> {
	trial ??= trySandbox();
	return trial;
}

/** Only a start tells: a container or a security module can forbid what the installed programs need. */
async function trySandbox(): Promise<string | undefined> {
	if (process.platform !== "linux" && process.platform !== "darwin")
		return "There is no sandbox for this system. On Windows, run the doctor in WSL 2: wsl --install";
	if (process.platform === "linux" && (await run("bwrap", ["--version"])).status !== 0)
		return `There is no sandbox. Install one: ${INSTALL}`;
	const { status, stderr } = await withScratchFolder(async (scratch) => {
		const confine = await openSandbox({ scratch, readable: [] });
		return run(...confine("true", []), { cwd: scratch, seconds: 30 });
	}).catch((error: Error) => ({ status: null, stderr: error.message }));
	if (status === 0) return undefined;
	const remedy =
		process.platform === "linux"
			? "It needs user namespaces. On Ubuntu: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"
			: "Run the doctor outside any other sandbox.";
	return `The sandbox cannot start (${stderr.trim().split("\n")[0]}). ${remedy}`;
}

/** Ask `missingSandbox` first. Spawn with `OWN_GROUP` and end with `killTree`, as for any child. */
export async function openSandbox({ scratch, readable, hidden = [] }: Confinement): Promise<Confine> {
	const secret = withRealPaths([homedir(), ...accountHome(), ...hidden]).filter((path) => path !== dirname(path));
	const nodeInstall = [process.execPath, join(process.execPath, "../../lib")];
	const needed = withRealPaths([...nodeInstall, ...[ownFile("dist"), ...readable].flatMap(withItsPackages)]);
	const shown = outermost(needed.filter((path) => !secret.some((folder) => isInside(path, folder))));
	const wrapped = await (await wrapperForThisSystem())({
		command: [...shown.flatMap(restoreLink), `eval "unset ${COMMAND}; exec $${COMMAND}"`].join("\n"),
		needsNetworkRestriction: true,
		readConfig: {
			denyOnly: [],
			literalDenyOnly: secret,
			literalAllowWithinDeny: [scratch, ...shown],
		},
		writeConfig: { allowOnly: [], literalAllowOnly: [scratch], denyWithinAllow: [] },
		// The library would search our working folder for files to protect, and that folder is read-only already.
		ripgrepConfig: { command: "true" },
	});
	// The first shell is not confined yet, so it must read no start-up file from the scratch home.
	const shell = ["--norc", "--noprofile", "-c", `${COMMAND}="$0" exec ${wrapped}`];
	return (command, args) => ["bash", [...shell, quote([command, ...args])]];
}

/** Drops each path that a shown folder holds. */
function outermost(paths: string[]): string[] {
	const listed = new Set(paths);
	return paths.filter((path) => ![...upwards(dirname(path))].some((folder) => listed.has(folder)));
}

/** A hidden home loses its symbolic links, through which dotfile managers lead to extensions. */
function restoreLink(path: string): string[] {
	const real = realpathSync(path);
	const link = `${quote(["mkdir", "-p", dirname(path)])} && ${quote(["ln", "-s", real, path])}`;
	return real === path ? [] : [`${quote(["test", "-e", path])} || { ${link}; } 2>/dev/null`];
}

/** The library's manager would start proxies for a network that is partly allowed. These wrappers allow none. */
async function wrapperForThisSystem() {
	if (process.platform === "darwin")
		return (await import("@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js"))
			.wrapCommandWithSandboxMacOS;
	return (await import("@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js"))
		.wrapCommandWithSandboxLinux;
}

/** `HOME` may point elsewhere. A container's user may have no account. */
function accountHome(): string[] {
	try {
		return [userInfo().homedir];
	} catch {
		return [];
	}
}

/** A path, and all that Node reads to resolve an import from there. */
function withItsPackages(path: string): string[] {
	const folders = withRealPaths([path]).flatMap((start) => [...upwards(start)]);
	return [path, ...folders.flatMap((folder) => [join(folder, "node_modules"), join(folder, "package.json")])];
}

function withRealPaths(paths: string[]): string[] {
	return [...new Set([...new Set(paths)].filter(existsSync).flatMap((path) => [path, realpathSync(path)]))];
}
