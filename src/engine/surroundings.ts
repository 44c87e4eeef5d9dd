// What loading in a scratch home or in the sandbox means for a check: what the code may read, and which failures are doubt.
import { dirname } from "node:path";
import type { Examined, Load, SourceFacts } from "../model/extension.ts";
import type { Skipped } from "../model/report.ts";
import type { Disk } from "../platform/disk.ts";
import { isInside } from "../platform/files.ts";
import { manifestIn } from "../platform/packages.ts";
import { unique } from "../util/lists.ts";
import type { Job, Uninstalled } from "./job.ts";

/** What JavaScript and pi's loader say of code that is wrong wherever it runs. */
const WRONG_CODE =
	/\b(ParseError|valid factory function|is not (a function|a constructor|defined)|Class extends value|runtime not initialized)\b/;
const MISSING_MODULE = /Cannot find (module|package)/;
/** The ways in which code can learn of a network, a home or a key. */
const LOOKS_AROUND =
	/\bprocess\b(?!\.exit)|\b(fetch|WebSocket|getAgentDir|getEnvApiKey|AuthStorage|SettingsManager)\b|["'](node:[\w/]+|fs|fs\/promises|os|net|https?|child_process)["']/;

export function uninstalledOf({ uninstalled = [] }: Job, { entries }: Examined): Uninstalled | undefined {
	return uninstalled.find(({ folder }) => entries.some(({ path }) => isInside(folder, path)));
}

/** The code under test: each extension's package or folder, and the files that it imports from elsewhere. */
export function readableFor(extensions: Examined[]): string[] {
	return unique(
		extensions.flatMap(({ package: info, entries, sources }) => {
			const folders = info ? [info.root] : entries.map(({ path }) => dirname(path));
			return [...folders, ...entries.map(({ path }) => path), ...sources.flatMap(({ files }) => files)];
		}),
	);
}

/** Marks as doubt a failure that the lack of a network, a home, a key or an install script could explain. */
export function excuseSurroundings(disk: Disk, job: Job, extension: Examined): Skipped[] {
	const uninstalled = uninstalledOf(job, extension);
	if (!uninstalled && !job.notExcused) return [];
	const lacksScripts = !!uninstalled?.lacksScripts;
	const isExplainable = ({ path, failure }: Load): boolean => {
		if (job.notExcused?.includes(path) || WRONG_CODE.test(failure?.message ?? "")) return false;
		if (lacksScripts) return true;
		if (MISSING_MODULE.test(failure?.message ?? "") && hasUnresolvedImport(extension)) return false;
		return canLookAround(disk, extension);
	};
	const failed = extension.loads?.filter(({ failure }) => failure) ?? [];
	if (failed.length === 0 || !failed.every(isExplainable)) return [];
	extension.failsAnyway = true;
	const lacking = `no network, home folder or keys${lacksScripts ? ", and its install scripts have not run" : ""}`;
	return [{ check: extension.id, reason: `It does not load here, where it has ${lacking}. That may be the cause.` }];
}

/** A build script may write the files that an import does not find yet. */
export function excuseUnbuiltFiles(job: Job, extension: Examined): Skipped[] {
	if (extension.loads || !uninstalledOf(job, extension)?.lacksScripts || !hasUnresolvedImport(extension)) return [];
	extension.sources = extension.sources.map((source): SourceFacts => ({ ...source, unresolved: [] }));
	return [{ check: extension.id, reason: "It imports files that are not there. Its install scripts may write them." }];
}

function hasUnresolvedImport({ sources }: Examined): boolean {
	return sources.some(({ unresolved }) => unresolved.length > 0);
}

function canLookAround(disk: Disk, { sources, package: info, unchecked }: Examined): boolean {
	const dependencies = (info && manifestIn(disk, info.root)?.dependencies) ?? {};
	if (unchecked || Object.keys(dependencies).length > 0) return true;
	return sources.some(({ files }) => files.some((file) => LOOKS_AROUND.test(disk.text(file))));
}
