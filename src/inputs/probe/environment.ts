// The surroundings in which extensions run.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import gte from "semver/functions/gte.js";
import { agentDirVariable, FIRST_PI_WITH_PROXY_SETTING, type Host } from "../../model/host.ts";
import type { Disk } from "../../platform/disk.ts";
import type { Confine } from "../../platform/sandbox.ts";
import { agentDirOf } from "../host/trust.ts";

export interface Surroundings {
	cwd: string;
	env: NodeJS.ProcessEnv;
	/** Whether extensions can open the terminal that the doctor runs in. */
	sharesTerminal?: boolean;
	/** Puts the process in the sandbox. */
	confine?: Confine;
}

const PASSED_ON = /^(PATH|PATHEXT|SYSTEMROOT|WINDIR|COMSPEC|SHELL|TERM|LANG|LC_\w+|TZ|USER|USERNAME|LOGNAME)$/i;

/** Those of a launcher's variables without which its pi may not start. */
const NEEDED_TO_RUN = /^(PATH|NODE_PATH|LD_LIBRARY_PATH|PI_PACKAGE_DIR)$/i;

/** The variables that extensions see in the user's own pi, but for those that pi's script sets. */
export function ownEnvironment(disk: Disk, host: Host, agentDir: string, offline = false): NodeJS.ProcessEnv {
	const env = { ...process.env, ...Object.fromEntries(host.variables ?? []) };
	if (agentDir !== agentDirOf(host, process.cwd())) env[agentDirVariable(host)] = agentDir;
	if (offline || /^(1|true|yes)$/i.test(env.PI_OFFLINE ?? "")) env.PI_OFFLINE = env.PI_SKIP_VERSION_CHECK = "1";
	const { httpProxy } = disk.json<{ httpProxy?: unknown }>(join(agentDir, "settings.json")) ?? {};
	if (typeof httpProxy === "string" && httpProxy.trim() && gte(host.version, FIRST_PI_WITH_PROXY_SETTING)) {
		env.HTTP_PROXY ??= httpProxy.trim();
		env.HTTPS_PROXY ??= httpProxy.trim();
	}
	return env;
}

/** A home and a working folder of their own, and no credentials. */
export function scratchSurroundings(host: Host, scratch: string): Surroundings {
	const home = join(scratch, "home");
	const cwd = join(scratch, "work");
	const agentDir = join(home, host.configDir, "agent");
	const temporary = join(scratch, "tmp");
	for (const folder of [agentDir, cwd, temporary]) mkdirSync(folder, { recursive: true });
	const env = {
		...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
		...Object.fromEntries([...(host.variables ?? [])].filter(([name]) => NEEDED_TO_RUN.test(name))),
		TMPDIR: temporary,
		TEMP: temporary,
		TMP: temporary,
		HOME: home,
		USERPROFILE: home,
		APPDATA: join(home, "AppData/Roaming"),
		LOCALAPPDATA: join(home, "AppData/Local"),
		XDG_CONFIG_HOME: join(home, ".config"),
		XDG_CACHE_HOME: join(home, ".cache"),
		XDG_DATA_HOME: join(home, ".local/share"),
		XDG_STATE_HOME: join(home, ".local/state"),
		[agentDirVariable(host)]: agentDir,
		PI_OFFLINE: "1",
	};
	return { cwd, env };
}
