import type { SetUp } from "../checks/input.ts";
import { bindContracts } from "../inputs/discovery/bind.ts";
import { loadInProbe } from "../inputs/probe/load.ts";
import { type Install, readInstall } from "../inputs/surface/target.ts";
import { type Discovery, type Examined, enabledPaths, type Load } from "../model/extension.ts";
import type { Report, Skipped } from "../model/report.ts";
import { findExtensions, projectAbove } from "./find-extensions.ts";
import type { Job } from "./job.ts";
import { DEFAULT_TIMEOUT } from "./options.ts";
import type { MakeProber, Prober } from "./probers.ts";
import { configuredRegistries, nearbyRegistries } from "./registries.ts";
import { addExercise } from "./rehearsal.ts";
import { canRun, type Setting } from "./setting.ts";
import { excuseSharedFailures } from "./shared-failures.ts";
import { SourceChecker } from "./source-checker.ts";
import { addTypeErrors } from "./type-check.ts";

export interface Facts extends SetUp {
	setting: Setting;
	job: Job;
	install: Install;
	discovery: Discovery;
	skipped: Skipped[];
	/** Why no extension code was run, unless that was asked for. */
	obstacle?: Report["error"];
}

export async function collectFacts(
	setting: Setting,
	job: Job,
	loader: Prober | undefined,
	prober: MakeProber,
): Promise<Facts> {
	const { workspace, host, options } = setting;
	const { disk } = workspace;
	const binding = await configuredRegistries(setting, job);
	const install = await readInstall(workspace, host, canRun(host));
	const checker = new SourceChecker(workspace, install, options.profile);
	const builtIns = await checker.builtIns(setting.agentDir);
	const discovery =
		job.discovery ??
		(await findExtensions(setting, job, checker, builtIns.extensions, job.isolated ? undefined : loader, prober));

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
	await Promise.all(extensions.map((extension) => checker.analyse(extension)));
	const missingUses = await checker.missingUses(extensions.flatMap(({ contract }) => contract?.uses ?? []));

	const loads = await loading;
	for (const extension of extensions)
		extension.loads = loads?.filter(({ path }) => enabledPaths(extension).includes(path));
	const { installed } = setting;
	if (installed && installed.version !== host.version && canRun(installed))
		await excuseSharedFailures(extensions, installed, (entries) => load(prober(installed, true, true), entries));
	if (options.types) await addTypeErrors(setting, checker, extensions, skipped);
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
