// pi's folders and its trust in a project. They are read directly: trust decides which pi may run, and pi's own
// reader would create the agent folder and take locks in it.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { CannotCheck } from "../../model/errors.ts";
import { agentDirVariable, type Host, type Trust } from "../../model/host.ts";
import type { Disk } from "../../platform/disk.ts";
import { upwards } from "../../platform/files.ts";

type Identity = Pick<Host, "appName" | "configDir" | "variables">;

export function expandHome(path: string): string {
	return path.replace(/^~(?=$|[\\/])/, homedir());
}

export function agentDirOf(host: Identity, cwd: string, option?: string): string {
	const variable = agentDirVariable(host);
	const given = option ?? host.variables?.get(variable) ?? process.env[variable];
	return given ? resolve(cwd, expandHome(given)) : join(homedir(), host.configDir, "agent");
}

/** Whether the folder holds anything that makes pi load extensions. */
export function hasProjectExtensions(disk: Disk, host: Identity, folder: string): boolean {
	return ["extensions", "settings.json"].some((name) => disk.exists(join(folder, host.configDir, name)));
}

/** The nearest folder with a stored decision decides, else the user's default. */
export function storedTrust(disk: Disk, agentDir: string, cwd: string): Trust {
	const file = join(agentDir, "trust.json");
	const decisions = disk.json<Record<string, unknown>>(file);
	if (disk.isFile(file) && (!decisions || Array.isArray(decisions)))
		throw new CannotCheck(
			`${file} is not a JSON object, so pi cannot read it either.`,
			"Correct it, or delete it and let pi ask again.",
		);
	const fold = (path: string): string => (process.platform === "win32" ? path.toLowerCase() : path);
	const byFolder = new Map(Object.entries(decisions ?? {}).map(([folder, decision]) => [fold(folder), decision]));
	for (const folder of upwards(disk.real(cwd))) {
		const decision = byFolder.get(fold(folder));
		if (typeof decision === "boolean") return decision ? "trusted" : "refused";
	}
	const fallback = disk.json<{ defaultProjectTrust?: string }>(join(agentDir, "settings.json"))?.defaultProjectTrust;
	return fallback === "always" ? "trusted" : fallback === "never" ? "refused" : "undecided";
}
