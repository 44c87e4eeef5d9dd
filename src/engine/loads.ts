// Loads the extensions in pi's real loader, and gives each its own results.
import { loadInProbe } from "../inputs/probe/load.ts";
import { type Examined, enabledPaths, type Load } from "../model/extension.ts";
import type { Host } from "../model/host.ts";
import type { Skipped } from "../model/report.ts";
import type { Job } from "./job.ts";
import { DEFAULT_TIMEOUT } from "./options.ts";
import type { MakeProber, Prober } from "./probers.ts";
import { canRun, type Setting } from "./setting.ts";
import { excuseSurroundings, readableFor, uninstalledOf } from "./surroundings.ts";

export function loadWith(
	{ options }: Setting,
	{ cwd, scratch, current, vacated }: Prober,
	paths: string[],
): Promise<Load[]> {
	return loadInProbe({ paths, cwd, scratch, seconds: options.timeout ?? DEFAULT_TIMEOUT }, () =>
		vacated().then(current),
	);
}

export function assignLoads(extensions: Examined[], loads: Load[]): void {
	for (const extension of extensions)
		extension.loads = loads.filter(({ path }) => enabledPaths(extension).includes(path));
}

/** In a scratch home, and in the sandbox where there is one. Returns what that leaves in doubt. */
export async function loadIsolated(
	setting: Setting,
	job: Job,
	extensions: Examined[],
	loader: Prober,
	prober: MakeProber,
): Promise<Skipped[]> {
	const { workspace, host, installed } = setting;
	const noSandbox = await loader.confine(readableFor(extensions));
	const own = extensions.filter((extension) => !uninstalledOf(job, extension));
	const loaded = noSandbox ? own : extensions;
	const known = job.loads ?? [];
	const unknown = loaded.flatMap(enabledPaths).filter((path) => !known.some((load) => load.path === path));
	assignLoads(loaded, [...known, ...(await loadWith(setting, loader, unknown))]);
	await loader.vacated();

	if (!job.notExcused && installed && installed.version !== host.version && canRun(installed))
		await excuseSharedFailures(setting, own, installed, prober);
	const doubts = loaded.flatMap((extension) => excuseSurroundings(workspace.disk, job, extension));
	if (loaded.length === extensions.length) return doubts;
	return [
		...doubts,
		{ check: "load", reason: `A package that is not installed runs only in the sandbox. ${noSandbox}` },
	];
}

/** A failure that the installed pi shows too, in the same surroundings, is not the target's doing. */
async function excuseSharedFailures(
	setting: Setting,
	extensions: Examined[],
	installed: Host,
	prober: MakeProber,
): Promise<void> {
	const failuresOf = ({ loads = [] }: Examined): Load[] => loads.filter(({ failure }) => failure);
	const failed = extensions.flatMap(failuresOf).map(({ path }) => path);
	if (failed.length === 0) return;
	const loader = prober(installed, true, true);
	await loader.confine(readableFor(extensions));
	const loads = await loadWith(setting, loader, failed);
	await loader.vacated();
	const control = new Map(loads.map(({ path, failure }) => [path, failure?.message]));
	for (const extension of extensions) {
		extension.failsAnyway = failuresOf(extension).some(({ path, failure }) => control.get(path) === failure?.message);
		if (extension.failsAnyway)
			extension.unchecked ??= `It does not load on pi ${installed.version} either, with an empty home folder and no credentials.`;
	}
}
