// Gathers the facts side by side: the source is analysed here while the probe loads the extensions.
import { dirname, join } from "node:path";
import type { SetUp } from "../checks/input.ts";
import { bindContracts } from "../inputs/discovery/bind.ts";
import { discover, guessEntries } from "../inputs/discovery/discover.ts";
import { hasProjectExtensions } from "../inputs/host/trust.ts";
import { loadInProbe } from "../inputs/probe/load.ts";
import type { Probe } from "../inputs/probe/probe.ts";
import type { DiscoverRequest } from "../inputs/probe/protocol.ts";
import type { ParsedFiles } from "../inputs/sources/program.ts";
import { type Install, readInstall } from "../inputs/surface/target.ts";
import { type Discovery, type Examined, enabledPaths, type Load } from "../model/extension.ts";
import type { Host } from "../model/host.ts";
import type { Report, Skipped } from "../model/report.ts";
import { Disk } from "../platform/disk.ts";
import { relativePath, upwards } from "../platform/files.ts";
import { addExercise, addTypeErrors } from "./extras.ts";
import { Knowledge } from "./knowledge.ts";
import { DEFAULT_TIMEOUT } from "./options.ts";
import { configuredRegistries, nearbyRegistries } from "./registries.ts";
import { canRun, type Setting } from "./setting.ts";

export interface Job {
	paths: string[];
	configured: DiscoverRequest["configured"];
	runsCode: boolean;
	/** Whether extensions get a scratch home and working folder. */
	isolated: boolean;
	/** From an earlier job on the same extensions, so that nothing is found or parsed twice. */
	discovery?: Discovery;
	parsed?: ParsedFiles;
}

export interface Prober {
	/** The running probe, or a new one. */
	current(): Probe;
	cwd: string;
	scratch: string;
}

export interface Facts extends SetUp {
	setting: Setting;
	job: Job;
	install: Install;
	discovery: Discovery;
	skipped: Skipped[];
	/** Why no extension code was run, unless that was asked for. */
	obstacle?: Report["error"];
}

type MakeProber = (host: Host, isolated: boolean, runsCode: boolean) => Prober;

export async function gather(
	setting: Setting,
	job: Job,
	loader: Prober | undefined,
	prober: MakeProber,
): Promise<Facts> {
	const { workspace, host, options } = setting;
	const { disk } = workspace;
	const binding = await configuredRegistries(setting, job);
	const install = await readInstall(workspace, host, canRun(host));
	const knowledge = new Knowledge(workspace, install, options.profile);
	const builtIns = await knowledge.builtIns(setting.agentDir);
	const discovery =
		job.discovery ??
		(await find(setting, job, knowledge, builtIns.extensions, job.isolated ? undefined : loader, prober));

	const paths = enabledPaths(discovery);
	const seconds = options.timeout ?? DEFAULT_TIMEOUT;
	const load = (using: Prober, entries: string[]): Promise<Load[]> =>
		loadInProbe({ paths: entries, cwd: using.cwd, scratch: using.scratch, seconds }, using.current);
	const loading = loader && load(loader, paths);
	// It is awaited below, unless something else fails first.
	loading?.catch(() => {});

	const skipped = [...install.skipped];
	const registries = [...binding, ...(await nearbyRegistries(setting, discovery.entries, binding, skipped))];
	const extensions = bindContracts(disk, discovery.entries, registries, binding).map(
		(extension): Examined => ({ ...extension, sources: [], incidents: [] }),
	);
	// All at once, so that the parser's threads work on the others while one is analysed.
	await Promise.all(extensions.map((extension) => knowledge.analyse(extension, job.parsed)));
	const missingUses = await knowledge.missingUses(extensions.flatMap(({ contract }) => contract?.uses ?? []));

	const loads = await loading;
	for (const extension of extensions)
		extension.loads = loads?.filter(({ path }) => enabledPaths(extension).includes(path));
	const { installed } = setting;
	if (installed && installed.version !== host.version && canRun(installed))
		await excuseSharedFailures(extensions, installed, (entries) => load(prober(installed, true, true), entries));
	if (options.types) await addTypeErrors(setting, knowledge, extensions, skipped);
	if (options.exercise && loads) await addExercise(setting, extensions, skipped);

	const obstacle = obstacleTo(setting, job);
	if (!loads) skipped.push({ check: "load", reason: obstacle?.message ?? "--static runs no extension code." });
	if (job.configured === "user") skipped.push(...projectAbove(setting));
	const existingPaths = extensions.map(({ path }) => path).filter((path) => disk.exists(path));
	return {
		setting,
		job,
		install,
		discovery,
		skipped,
		obstacle,
		host,
		extensions,
		registries: binding,
		builtIns,
		missingPackages: discovery.missingPackages,
		existingPaths,
		missingUses,
	};
}

/** A failure that the installed pi shows too, in the same scratch surroundings, is not the target's doing. */
async function excuseSharedFailures(
	extensions: Examined[],
	installed: Host,
	loadOnInstalled: (paths: string[]) => Promise<Load[]>,
): Promise<void> {
	const failuresOf = ({ loads = [] }: Examined): Load[] => loads.filter(({ failure }) => failure);
	const failed = extensions.flatMap(failuresOf).map(({ path }) => path);
	if (failed.length === 0) return;
	const control = new Map((await loadOnInstalled(failed)).map(({ path, failure }) => [path, failure?.message]));
	for (const extension of extensions) {
		extension.failsAnyway = failuresOf(extension).some(({ path, failure }) => control.get(path) === failure?.message);
		if (extension.failsAnyway)
			extension.unchecked ??= `It does not load on pi ${installed.version} either, with an empty home folder and no credentials.`;
	}
}

/** Someone in a subfolder may expect the project around it to be checked. */
function projectAbove({ project, cwd, host, workspace }: Setting): Skipped[] {
	if (project !== "none") return [];
	const outer = [...upwards(dirname(cwd))].find((folder) => hasProjectExtensions(workspace.disk, host, folder));
	if (!outer) return [];
	const config = relativePath(cwd, join(outer, host.configDir));
	const reason = `pi does not load ${config} when it starts in this folder. Run the doctor in ${relativePath(cwd, outer)} to check it.`;
	return [{ check: "project", reason }];
}

async function find(
	setting: Setting,
	{ paths, configured, parsed }: Job,
	knowledge: Knowledge,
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
	const request = { cwd, agentDir, configDir: host.configDir, builtInExtensions, paths, configured };
	const listing = discover(workspace, host, request, canRun(host) ? probe : undefined);
	const [discovery] = await Promise.all([
		listing,
		knowledge.workAhead(() => guessEntries(new Disk(), request), listing, parsed),
	]);
	own?.stop();
	return discovery;
}

function obstacleTo({ host, project, options }: Setting, job: Job): Facts["obstacle"] {
	if (job.configured === "untrusted" && !options.static) {
		const message =
			project === "refused"
				? "pi's trust in this project was refused, so no extension code was run."
				: "pi does not trust this project yet, so no extension code was run.";
		return { message, advice: "Pass --approve to trust it for this run, or start pi here and use /trust." };
	}
	if (!job.runsCode || canRun(host)) return undefined;
	return {
		message: `pi ${host.version} needs a newer Node (${host.nodeRange}), and this is ${process.version}, so only the static checks ran.`,
		advice: "Run the doctor on the Node that you run pi on.",
	};
}
