// Finds the registries that apply to a check. The code that reads one is imported only if there is one.
import { dirname, join } from "node:path";
import { entriesAt } from "../inputs/discovery/conventions.ts";
import { packageOf, registriesNear } from "../inputs/discovery/package.ts";
import { contractPath, covers, isDanglingLink, registryIn } from "../inputs/registry/place.ts";
import { REGISTRY_FILE, type Registry, type RegistryOwner } from "../model/contract.ts";
import { messageOf } from "../model/errors.ts";
import type { Discovery, Entry } from "../model/extension.ts";
import type { Skipped } from "../model/report.ts";
import type { Job } from "./job.ts";
import type { Setting } from "./setting.ts";

export function registryFile({ cwd, host, agentDir }: Omit<Setting, "project">, owner: "project" | "user"): string {
	return registryIn(owner === "user" ? agentDir : join(cwd, host.configDir));
}

export async function registryAt(
	{ workspace: { disk }, cwd }: Pick<Setting, "workspace" | "cwd">,
	file: string,
	owner: RegistryOwner,
): Promise<Registry[]> {
	if (!disk.exists(file) && !isDanglingLink(file)) return [];
	return [(await import("../inputs/registry/read.ts")).readRegistry(disk, file, owner, cwd)];
}

/** The project's and the user's, which must be met in full. */
export async function configuredRegistries(setting: Setting, { configured }: Job): Promise<Registry[]> {
	const owners: ("project" | "user")[] = configured === "user" ? ["user"] : ["project", "user"];
	if (configured === "none") return [];
	return (await Promise.all(owners.map((owner) => registryAt(setting, registryFile(setting, owner), owner)))).flat();
}

/** Adds the contracted entries that lie where pi does not look. A launcher can load them from anywhere. */
export function withLauncherEntries(
	{ workspace: { disk }, host }: Setting,
	binding: Registry[],
	found: Discovery,
): Discovery {
	const entries = [...found.entries];
	for (const { file, owner, contracts } of binding) {
		const scope = owner === "user" ? "user" : "project";
		for (const contract of contracts) {
			const place = contractPath(contract, file);
			if (!place || !disk.exists(place) || entries.some((entry) => covers(disk, contract, file, entry))) continue;
			for (const path of entriesAt(disk, place, host.configDir))
				entries.push({ path, enabled: true, scope, byLauncher: true });
		}
	}
	return { ...found, entries };
}

/** Those of package authors, and those beside the paths that were named. */
export async function nearbyRegistries(
	setting: Setting,
	entries: Entry[],
	known: Registry[],
	skipped: Skipped[],
): Promise<Registry[]> {
	const { disk } = setting.workspace;
	const seen = new Set(known.map(({ file }) => file));
	const found: Registry[] = [];
	for (const entry of entries) {
		const info = packageOf(disk, entry);
		const isStrangers = entry.scope !== "path" || info?.installed;
		for (const file of registriesNear(disk, entry).filter((candidate) => !seen.has(candidate) && seen.add(candidate))) {
			// Other programs use this file name too.
			if (
				!disk.isFile(file) ||
				(!file.endsWith(join("extensions", REGISTRY_FILE)) && !disk.text(file).includes("schemaVersion"))
			)
				continue;
			try {
				found.push(...(await registryAt(setting, file, isStrangers ? "package" : "project")));
			} catch (error) {
				if (!isStrangers) throw error;
				skipped.push({
					check: "contracts",
					reason: `The registry of ${info?.name ?? dirname(file)} is not valid, and was ignored: ${messageOf(error).split("\n")[0]}`,
				});
			}
		}
	}
	return found;
}
