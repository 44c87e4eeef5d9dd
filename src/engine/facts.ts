// Gathers all that the checks read: the extensions, their source, their loads and their contracts.
import type { SetUp } from "../checks/input.ts";
import { bindContracts } from "../inputs/discovery/bind.ts";
import { type Install, readInstall } from "../inputs/surface/target.ts";
import { type Discovery, type Examined, enabledPaths } from "../model/extension.ts";
import type { Report, Skipped } from "../model/report.ts";
import { findExtensions, projectAbove } from "./find-extensions.ts";
import type { Job } from "./job.ts";
import { assignLoads, loadIsolated, loadWith } from "./loads.ts";
import { addPackageFacts } from "./packages.ts";
import type { MakeProber, Prober } from "./probers.ts";
import { configuredRegistries, nearbyRegistries, withLauncherEntries } from "./registries.ts";
import { addExercise } from "./rehearsal.ts";
import { canRun, isTooOld, type Setting, whyNotRun } from "./setting.ts";
import { SourceChecker } from "./source-checker.ts";
import { excuseUnbuiltFiles } from "./surroundings.ts";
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
	const find = async (): Promise<Discovery> => {
		const lister = job.isolated ? undefined : loader;
		const found = await findExtensions(setting, job, checker, builtIns.extensions, lister, prober);
		return job.isStart ? found : withLauncherEntries(setting, binding, found);
	};
	const discovery = job.discovery ?? (await find());

	// In the user's own home the load need not wait for the analysis, which tells the sandbox what to show.
	const loading = loader && !job.isolated ? loadWith(setting, loader, enabledPaths(discovery)) : undefined;
	// It is awaited below, unless something else fails first.
	loading?.catch(() => {});

	const skipped = [...install.skipped];
	const registries = [...binding, ...(await nearbyRegistries(setting, discovery.entries, binding, skipped))];
	const extensions = bindContracts(disk, discovery.entries, registries, binding).map(
		(extension): Examined => ({ ...extension, sources: [], incidents: [] }),
	);
	for (const extension of extensions) await checker.analyse(extension);
	const missingUses = await checker.missingUses(extensions.flatMap(({ contract }) => contract?.uses ?? []));

	if (loading) assignLoads(extensions, await loading);
	else if (loader) skipped.push(...(await loadIsolated(setting, job, extensions, loader, prober)));
	skipped.push(...extensions.flatMap((extension) => excuseUnbuiltFiles(job, extension)));
	await addPackageFacts(setting, job, extensions);
	if (options.types) await addTypeErrors(setting, checker, extensions, skipped);
	if (options.exercise && loader) await addExercise(setting, extensions, skipped, loader.scratch);

	const obstacle = obstacleTo(setting, job);
	if (!loader) skipped.push({ check: "load", reason: obstacle?.message ?? whyOnlySource(setting) });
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

function obstacleTo({ host, project, ownPackage, options }: Setting, job: Job): Facts["obstacle"] {
	if (job.configured === "untrusted" && !options.static) {
		const message =
			(ownPackage ?? project) === "refused"
				? "pi's trust in this project was refused, so no extension code was run."
				: "pi does not trust this project yet, so no extension code was run.";
		return { message, advice: "Pass --approve to trust it for this run, or start pi here and use /trust." };
	}
	// A command that accepts a pi too old to load knows that only the history speaks for it.
	return job.runsCode && !isTooOld(host) ? whyNotRun(host) : undefined;
}

function whyOnlySource({ host, options }: Setting): string {
	return options.static || !isTooOld(host)
		? "--static runs no extension code."
		: `pi ${host.version} is too old to be loaded, so the source was checked against its history.`;
}
