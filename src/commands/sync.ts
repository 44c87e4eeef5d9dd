// Writes or updates a registry from what the extensions really register and use.
import type { Facts } from "../engine/facts.ts";
import { jobOf } from "../engine/job.ts";
import type { CheckOptions } from "../engine/options.ts";
import { factsOf } from "../engine/pipeline.ts";
import { registryAt, registryFile } from "../engine/registries.ts";
import { resolveSetting, type Setting } from "../engine/setting.ts";
import { editRegistry, type RegistryText } from "../inputs/registry/edit.ts";
import { contractPath } from "../inputs/registry/place.ts";
import type { Contract } from "../model/contract.ts";
import { namesPackage } from "../model/contracted-package.ts";
import { CannotCheck } from "../model/errors.ts";
import type { Examined, Scope } from "../model/extension.ts";
import { relativePath } from "../platform/files.ts";
import { groupBy } from "../util/lists.ts";
import { type Draft, draftFor, OUTSIDE, refusePackageSources, registryFor } from "./sync/first-contract.ts";
import { gapInKnowledge, isHeldToContract, Updater, type Updates } from "./sync/updater.ts";

export interface SyncOptions extends CheckOptions {
	user?: boolean;
	prune?: boolean;
	/** Only say what would change. */
	dryRun?: boolean;
}

export interface Synced extends Updates {
	/** Relative to the working folder. */
	registry: string;
	changed: boolean;
	/** Whether a contract was absent or untrue. */
	hasDrift: boolean;
	/** Whether an extension fails to load, so that its contract cannot be confirmed. */
	hasFailures: boolean;
}

export async function sync(options: SyncOptions): Promise<Synced> {
	refusePackageSources(options.paths);
	// With no path, sync writes the project's registry, also in a package's folder.
	const setting = { ...(await resolveSetting(options)), ownPackage: undefined };
	const [path] = options.paths ?? [];
	const scope = path ? "path" : options.user ? "user" : "project";
	const file = path ? registryFor(setting, path) : registryFile(setting, options.user ? "user" : "project");
	const facts = await factsToWriteFrom(setting, scope);
	const contracted = facts.extensions.filter(({ contract }) => contract?.registry.file === file);
	const free = facts.extensions.filter((extension) => !contracted.includes(extension) && isFree(extension, scope));
	if (contracted.length + free.length === 0 && !setting.workspace.disk.exists(file)) throw nothingToSync(scope);

	const [existing] = await registryAt(setting, file, "project");
	const gone = [...(existing?.contracts ?? []).entries()].filter(([, contract]) => isGone(facts, contract, file));
	const result: Synced = {
		registry: relativePath(setting.cwd, file),
		changed: false,
		hasDrift: gone.length > 0,
		hasFailures: [...contracted.filter(isHeldToContract), ...free].some(failsToLoad),
		changes: [],
		stale: [],
		leftAlone: [],
	};
	const drafts = await draftsFor(facts, free, file, result);
	const edit = (registry: RegistryText): void => {
		const updater = new Updater(facts, registry, result, () => !!options.prune);
		for (const extension of contracted) updater.update(extension);
		for (const draft of drafts) updater.add(draft);
		result.hasDrift ||= updater.hasDrift;
		for (const [index, { id }] of gone.toReversed()) {
			if (options.prune) {
				registry.remove(index);
				result.changes.push(`${id}: removed, as it no longer exists`);
			} else result.stale.push(`${id}: it no longer exists`);
		}
	};
	result.changed = editRegistry(file, edit, { dryRun: options.dryRun });
	return result;
}

async function factsToWriteFrom(setting: Setting, scope: Scope): Promise<Facts> {
	const job = jobOf(setting);
	const facts = await factsOf(setting, scope === "user" ? { ...job, configured: "user", runsCode: true } : job);
	if (facts.obstacle) throw new CannotCheck(facts.obstacle.message, facts.obstacle.advice);
	const [settingsError] = facts.discovery.settingsErrors;
	if (settingsError)
		throw new CannotCheck(
			`pi cannot read ${settingsError}`,
			"Correct the file. It must be plain JSON, without comments.",
		);
	return facts;
}

function isFree(extension: Examined, scope: Scope): boolean {
	return extension.scope === scope && (!extension.contract || extension.contract.registry.owner === "package");
}

function failsToLoad({ loads = [] }: Examined): boolean {
	return loads.some(({ failure }) => failure);
}

function nothingToSync(scope: Scope): CannotCheck {
	return new CannotCheck(
		`There are no ${scope === "path" ? "uncontracted" : scope} extensions here.`,
		scope === "project"
			? "Run `sync --user` for your own extensions, or `sync .` in a package's folder."
			: "Add one, then run sync again.",
	);
}

/** A package that pi has yet to install is not gone. */
function isGone({ setting, job, discovery }: Facts, contract: Contract, file: string): boolean {
	const path = contractPath(contract, file);
	if (path) return !setting.workspace.disk.exists(path);
	const sources = [...discovery.entries.flatMap(({ source }) => source ?? []), ...discovery.missingPackages];
	return job.configured !== "none" && !sources.some((source) => namesPackage(contract, source));
}

async function draftsFor(facts: Facts, free: Examined[], file: string, { leftAlone }: Updates): Promise<Draft[]> {
	const drafts: Draft[] = [];
	for (const group of groupBy(free, (extension) => extension.package?.source ?? extension).values()) {
		const unknown = group.find(gapInKnowledge);
		const draft = unknown ? undefined : await draftFor(facts, group, file);
		if (draft) drafts.push(draft);
		else leftAlone.push(unknown ? `${unknown.id}: ${gapInKnowledge(unknown)}` : `${group[0]?.id}: ${OUTSIDE}`);
	}
	return drafts;
}
