// The surroundings in which extensions run.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { agentDirVariable, type Host } from "../../model/host.ts";
import type { Confine } from "../../platform/sandbox.ts";

export interface Surroundings {
	cwd: string;
	env: NodeJS.ProcessEnv;
	/** Puts the process in the sandbox. */
	confine?: Confine;
}

const PASSED_ON = /^(PATH|PATHEXT|SYSTEMROOT|WINDIR|COMSPEC|SHELL|TERM|LANG|LC_\w+|TZ|USER|USERNAME|LOGNAME)$/i;

/** A home and a working folder of their own, and no credentials. */
export function scratchSurroundings(host: Host, scratch: string): Surroundings {
	const home = join(scratch, "home");
	const cwd = join(scratch, "work");
	const agentDir = join(home, host.configDir, "agent");
	const temporary = join(scratch, "tmp");
	for (const folder of [agentDir, cwd, temporary]) mkdirSync(folder, { recursive: true });
	const env = {
		...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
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
