// Checks a set-up as it would be with other packages in it, and installs nothing.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Job, Uninstalled } from "../../engine/job.ts";
import { withProbers } from "../../engine/probers.ts";
import { canRun } from "../../engine/setting.ts";
import type { Outcome } from "../../engine/verdict.ts";
import { discover } from "../../inputs/discovery/discover.ts";
import type { PackageEntry } from "../../inputs/settings.ts";
import type { Discovery, Entry, Scope } from "../../model/extension.ts";
import type { Host } from "../../model/host.ts";
import { cacheFolder, digest, makePrivateFolder } from "../../platform/cache.ts";
import { writeAtomically } from "../../platform/files.ts";

/** A package that is not installed, in the place that it would take. */
export interface StandIn extends Uninstalled {
	entries: Entry[];
	/** The folder of the installed package that it would replace. */
	replaces?: string;
}

/** The entries that pi would load from a folder, if the settings had it as `entry` in that scope. */
export type Lister = (folder: string, entry: PackageEntry, scope: Scope) => Promise<Entry[]>;

/** pi itself applies the manifest and the user's filters. It starts at most once, so ask one question at a time. */
export function withLister<T>({ facts }: Outcome, to: Host, work: (list: Lister) => Promise<T>): Promise<T> {
	const { setting, job } = facts;
	const host = canRun(to) ? to : setting.host;
	return withProbers(setting, { ...job, runsCode: false }, (_, prober) => {
		const probe = canRun(host) ? prober(host, false, false).current : undefined;
		return work(async (folder, entry, scope) => {
			const { source, ...filters } = typeof entry === "string" ? { source: entry } : entry;
			const agentDir = agentDirWith({ packages: [{ ...filters, source: folder }] });
			const request = { cwd: agentDir, agentDir, configDir: host.configDir, builtInExtensions: [], paths: [] };
			const { entries } = await discover(setting.workspace, host, { ...request, configured: "user" }, probe);
			return entries.map((found) => ({ ...found, scope, source, packageRoot: folder }));
		});
	});
}

/** It stays in the cache, so that pi's answer can too. */
function agentDirWith(settings: object): string {
	const text = JSON.stringify(settings);
	const folder = join(cacheFolder(), "packages", `settings-${digest(text)}`);
	makePrivateFolder(folder);
	if (!existsSync(join(folder, "settings.json"))) writeAtomically(join(folder, "settings.json"), text);
	return folder;
}

/** What a job needs to check the set-up with these packages. */
export function withStandIns(discovery: Discovery, standIns: StandIn[]): Pick<Job, "discovery" | "uninstalled"> {
	const replacing = (root: string | undefined): StandIn | undefined =>
		standIns.find(({ replaces }) => root !== undefined && replaces === root);
	const inPlace = discovery.entries.flatMap((entry, index, all) => {
		const isFirst = all.findIndex(({ packageRoot }) => packageRoot === entry.packageRoot) === index;
		const standIn = replacing(entry.packageRoot);
		return standIn ? (isFirst ? standIn.entries : []) : [entry];
	});
	const added = standIns.filter(({ replaces }) => replaces === undefined).flatMap(({ entries }) => entries);
	const incompletePackages = discovery.incompletePackages?.filter((incomplete) => !replacing(incomplete.package.root));
	return { discovery: { ...discovery, entries: [...inPlace, ...added], incompletePackages }, uninstalled: standIns };
}
