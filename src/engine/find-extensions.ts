// Finds the extensions that a job is about.
import { dirname, join, resolve } from "node:path";
import { discover, guessEntries } from "../inputs/discovery/discover.ts";
import { hasProjectExtensions } from "../inputs/host/trust.ts";
import type { Probe } from "../inputs/probe/probe.ts";
import type { Discovery } from "../model/extension.ts";
import type { Host } from "../model/host.ts";
import type { Skipped } from "../model/report.ts";
import { Disk } from "../platform/disk.ts";
import { relativePath, upwards } from "../platform/files.ts";
import type { Job } from "./job.ts";
import type { MakeProber, Prober } from "./probers.ts";
import { canRun, type Setting } from "./setting.ts";
import type { SourceChecker } from "./source-checker.ts";

export async function findExtensions(
	setting: Setting,
	{ paths, configured, ownPackage }: Job,
	checker: SourceChecker,
	builtInExtensions: string[],
	loader: Prober | undefined,
	prober: MakeProber,
): Promise<Discovery> {
	const { workspace, cwd, agentDir } = setting;
	const host = setting.installed ?? setting.host;
	let own: Probe | undefined;
	const probe = (): Probe => {
		own = loader ? undefined : prober(host, false, false).current();
		return own ?? (loader as Prober).current();
	};
	const request = {
		cwd,
		agentDir,
		configDir: host.configDir,
		builtInExtensions,
		paths,
		configured,
		ownPackage,
		globalModules: globalModulesOf(host),
	};
	const listing = discover(workspace, host, request, canRun(host) ? probe : undefined);
	const [discovery] = await Promise.all([listing, checker.workAhead(() => guessEntries(new Disk(), request), listing)]);
	own?.stop();
	return discovery;
}

/** Older releases of pi install the user's packages with `npm install -g`, and so beside pi itself. */
function globalModulesOf({ path, name }: Host): string {
	return resolve(path, ...name.split("/").map(() => ".."));
}

/** Someone in a subfolder may expect the project around it to be checked. */
export function projectAbove({ project, cwd, host, workspace }: Setting): Skipped[] {
	if (project !== "none") return [];
	const outer = [...upwards(dirname(cwd))].find((folder) => hasProjectExtensions(workspace.disk, host, folder));
	if (!outer) return [];
	const config = relativePath(cwd, join(outer, host.configDir));
	const reason = `pi does not load ${config} when it starts in this folder. Run the doctor in ${relativePath(cwd, outer)} to check it.`;
	return [{ check: "project", reason }];
}
