// Adds what the extensions' packages show: dependencies that are not installed, and what an author would publish.
import { dirname, join, sep } from "node:path";
import { workspaceInstaller } from "../inputs/discovery/workspace.ts";
import { findInPackages } from "../inputs/sources/lookup.ts";
import { type Examined, type Import, isFileSpecifier } from "../model/extension.ts";
import { isInside, relativePath, upwards } from "../platform/files.ts";
import { manifestIn, packageAround, splitSpecifier } from "../platform/packages.ts";
import { groupBy } from "../util/lists.ts";
import { shellWord } from "../util/text.ts";
import type { Job } from "./job.ts";
import type { Setting } from "./setting.ts";

export async function addPackageFacts(setting: Setting, job: Job, extensions: Examined[]): Promise<void> {
	for (const extension of extensions) if (!extension.loads) excuseUninstalled(setting, extension);
	for (const [root, group] of groupBy(extensions, (extension) => authorsPackageOf(setting, job, extension))) {
		if (!root) continue;
		const { addPublishingFlaws } = await import("../inputs/package/publishing.ts");
		await addPublishingFlaws(setting.workspace, { folder: root, isNamed: job.paths.includes(root), extensions: group });
	}
}

/** Without a load, a package that is not there may just mean a fresh clone. */
function excuseUninstalled(setting: Setting, extension: Examined): void {
	const isUninstalled = ({ specifier, location }: Import): boolean =>
		!isFileSpecifier(specifier) && !findInPackages(setting.workspace.disk, specifier, dirname(location.file));
	const uninstalled = extension.sources.flatMap(({ unresolved }) => unresolved).filter(isUninstalled);
	const needed = uninstalled.find(({ isStatic }) => isStatic);
	if (!needed) return;
	extension.unchecked ??= `Its dependencies are not installed. Run \`${installCommand(setting, needed)}\`.`;
	extension.sources = extension.sources.map((source) => ({
		...source,
		unresolved: source.unresolved.filter((entry) => !uninstalled.includes(entry)),
	}));
}

function installCommand({ cwd, workspace: { disk } }: Setting, { specifier, location }: Import): string {
	const [name] = splitSpecifier(specifier);
	const folder = dirname(location.file);
	const declaring = [...upwards(folder)].find((candidate) => {
		const { dependencies, devDependencies, peerDependencies, optionalDependencies } = manifestIn(disk, candidate) ?? {};
		return name in { ...dependencies, ...devDependencies, ...peerDependencies, ...optionalDependencies };
	});
	const monorepo = declaring && [...upwards(declaring)].find((candidate) => workspaceInstaller(disk, candidate));
	const installer = (monorepo && workspaceInstaller(disk, monorepo)) || "npm";
	const root = relativePath(cwd, monorepo ?? declaring ?? packageAround(disk, folder) ?? folder);
	const words = [installer, "install", ...(declaring ? [] : [name]), ...(root === "." ? [] : ["--prefix", root])];
	return words.map(shellWord).join(" ");
}

/** The folder of a package that could be published, where the command line names it or a folder around it. */
function authorsPackageOf({ workspace: { disk }, host, agentDir }: Setting, job: Job, { entries }: Examined) {
	const path = entries[0]?.path;
	if (!path || job.configured !== "none") return undefined;
	const root = packageAround(disk, disk.isFolder(path) ? path : dirname(path));
	if (!root || !job.paths.some((named) => isInside(named, root))) return undefined;
	const isPisOrNpms =
		isInside(agentDir, root) || root.split(sep).some((name) => name === host.configDir || name === "node_modules");
	const manifest = disk.json<{ private?: unknown; name?: unknown; version?: unknown }>(join(root, "package.json"));
	const canBePublished = !!manifest?.name && !!manifest.version && !manifest.private;
	return canBePublished && !isPisOrNpms ? root : undefined;
}
