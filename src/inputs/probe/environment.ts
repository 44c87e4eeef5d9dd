// The surroundings in which extensions run.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { agentDirVariable, type Host } from "../../model/host.ts";

export interface Surroundings {
	cwd: string;
	env: NodeJS.ProcessEnv;
}

const PASSED_ON =
	/^(PATH|PATHEXT|SYSTEMROOT|WINDIR|COMSPEC|SHELL|TERM|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|USER|USERNAME|LOGNAME)$/i;

/** A home and a working folder of their own, and no credentials. */
export function scratchSurroundings(host: Host, scratch: string): Surroundings {
	const home = join(scratch, "home");
	const cwd = join(scratch, "work");
	const agentDir = join(home, host.configDir, "agent");
	for (const folder of [agentDir, cwd]) mkdirSync(folder, { recursive: true });
	const env = {
		...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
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
