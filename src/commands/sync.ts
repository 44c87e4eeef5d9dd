// Writes or updates a registry from what the extensions really register and use.
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { registers } from "../checks/contract/capabilities.ts";
import type { Facts } from "../engine/facts.ts";
import { jobOf } from "../engine/job.ts";
import type { CheckOptions } from "../engine/options.ts";
import { factsOf } from "../engine/pipeline.ts";
import { registryAt, registryFile } from "../engine/registries.ts";
import { resolveSetting, type Setting } from "../engine/setting.ts";
import { entriesAt, isPackage } from "../inputs/discovery/conventions.ts";
import { editRegistry, type RegistryText } from "../inputs/registry/edit.ts";
import { type Contract, isExclusive, isRegistered, REGISTRY_FILE } from "../model/contract.ts";
import { CannotCheck } from "../model/errors.ts";
import { type BoundContract, type Examined, hasLoaded, registrationsOf } from "../model/extension.ts";
import { isInside, relativePath, upwards } from "../platform/files.ts";
import { groupBy, unique } from "../util/lists.ts";

export interface SyncOptions extends CheckOptions {
	user?: boolean;
	prune?: boolean;
	/** Only say what would change. */
	dryRun?: boolean;
}

export interface Synced {
	/** Relative to the working folder. */
	registry: string;
	changed: boolean;
	changes: string[];
	/** What only --prune would remove. */
	stale: string[];
	/** The extensions that got no contract, or whose contract was not updated, each with the reason. */
	leftAlone: string[];
	/** Whether any of those fails to load, so that its contract cannot be confirmed. */
	hasFailures: boolean;
}

export async function sync(options: SyncOptions): Promise<Synced> {
	const setting = await resolveSetting(options);
	const { disk } = setting.workspace;
	const [path] = options.paths ?? [];
	const file = path ? registryFor(setting, path) : registryFile(setting, options.user ? "user" : "project");
	const facts = await factsOf(
		setting,
		options.user ? { ...jobOf(setting), configured: "user", runsCode: true } : undefined,
	);
	if (facts.obstacle) throw new CannotCheck(facts.obstacle.message, facts.obstacle.advice);
	const [settingsError] = facts.discovery.settingsErrors;
	if (settingsError)
		throw new CannotCheck(
			`pi cannot read ${settingsError}`,
			"Correct the file. It must be plain JSON, without comments.",
		);

	const scope = path ? "path" : options.user ? "user" : "project";
	const isHere = ({ contract }: Examined): boolean => contract?.registry.file === file;
	const isFree = (extension: Examined): boolean =>
		extension.scope === scope && (!extension.contract || extension.contract.registry.owner === "package");
	const contracted = facts.extensions.filter(isHere);
	const free = facts.extensions.filter((extension) => !isHere(extension) && isFree(extension));
	if (contracted.length + free.length === 0 && !disk.exists(file)) {
		throw new CannotCheck(
			`There are no ${scope === "path" ? "uncontracted" : scope} extensions here.`,
			scope === "project"
				? "Run `sync --user` for your own extensions, or `sync .` in a package's folder."
				: "Add one, then run sync again.",
		);
	}
	const [existing] = await registryAt(setting, file, "project");
	// With a path, a contract whose file is gone is not among the extensions.
	const isGone = (contract: Contract, index: number): boolean => {
		const bound = contracted.find((extension) => extension.contract?.index === index);
		return contract.entry
			? !disk.exists(resolve(dirname(file), contract.entry))
			: bound?.entries.length === 0 && facts.missingPackages.length === 0;
	};
	const hasFailures = [...contracted, ...free].some(({ loads }) => loads?.some(({ failure }) => failure));
	const result: Synced = {
		registry: relativePath(setting.cwd, file),
		changed: false,
		hasFailures,
		changes: [],
		stale: [],
		leftAlone: [],
	};
	const edit = (registry: RegistryText): void => {
		const updater = new Updater(facts, registry, result, () => !!options.prune);
		for (const extension of contracted) updater.update(extension);
		for (const group of groupBy(free, (extension) => extension.package?.source ?? extension).values())
			updater.add(group, dirname(file), existing?.contracts ?? []);
		for (const [index, contract] of [...(existing?.contracts ?? []).entries()].reverse()) {
			if (!isGone(contract, index)) continue;
			if (options.prune) {
				registry.remove(index);
				result.changes.push(`${contract.id}: removed, as it no longer exists`);
			} else result.stale.push(`${contract.id}: it no longer exists`);
		}
	};
	result.changed = editRegistry(file, edit, { dryRun: options.dryRun });
	return result;
}

/** Where a check will look for the registry of this path. */
function registryFor({ cwd, host, workspace: { disk } }: Setting, given: string): string {
	const path = resolve(cwd, given);
	if (disk.isFile(path)) return join(dirname(path), REGISTRY_FILE);
	const ofProject = join(path, host.configDir, "extensions");
	const [entry] = entriesAt(disk, path, host.configDir);
	const isProject = !isPackage(disk, path) && !!entry && isInside(ofProject, entry);
	return join(isProject ? ofProject : path, REGISTRY_FILE);
}

export class Updater {
	private readonly facts: Facts;
	private readonly registry: RegistryText;
	private readonly result: Pick<Synced, "changes" | "stale" | "leftAlone">;
	private readonly mayRemove: (name: string) => boolean;
	private readonly claimed: Set<string>;
	private readonly addedIds: string[] = [];

	constructor(facts: Facts, registry: RegistryText, result: Updater["result"], mayRemove: (name: string) => boolean) {
		this.facts = facts;
		this.registry = registry;
		this.result = result;
		this.mayRemove = mayRemove;
		this.claimed = new Set(
			facts.extensions.flatMap(({ contract }) =>
				contract?.registry.owner === "package" ? [] : (contract?.provides ?? []),
			),
		);
	}

	update(extension: Examined): void {
		const { index, provides = [], uses = [], contractVersion = 1, id } = extension.contract as BoundContract;
		if (extension.entries.length === 0 || !this.isKnownInFull(extension)) return;
		const revise = (
			field: "provides" | "uses",
			current: string[],
			added: string[],
			isStale: (name: string) => boolean,
		): boolean => {
			const removed = current.filter((name) => isStale(name) && this.mayRemove(name));
			this.result.stale.push(
				...current
					.filter((name) => isStale(name) && !removed.includes(name))
					.map((name) => `${id}: no longer ${field} ${name}`),
			);
			if (added.length + removed.length === 0) return false;
			this.registry.setList(index, field, [...current.filter((name) => !removed.includes(name)), ...added]);
			this.result.changes.push(
				`${id}: ${field} ${[...added.map((name) => `+${name}`), ...removed.map((name) => `-${name}`)].join(", ")}`,
			);
			return true;
		};
		const added = this.claim([extension]).filter((capability) => !provides.includes(capability));
		if (
			revise("provides", provides, added, (capability) => isRegistered(capability) && !registers(extension, capability))
		)
			this.registry.set(index, "contractVersion", contractVersion + 1);
		const used = usesOf([extension]);
		// A name that the user added and this pi has is theirs to keep, until they prune.
		revise(
			"uses",
			uses,
			used.filter((name) => !uses.includes(name)),
			(name) => !used.includes(name) && (this.mayRemove(name) || name in this.facts.missingUses),
		);
	}

	/** One contract for an extension, or for all the entries of one installed package. */
	add(group: Examined[], folder: string, existing: Contract[]): void {
		const [first] = group as [Examined];
		if (!group.every((extension) => this.isKnownInFull(extension))) return;
		const source = first.package?.source;
		const entry = relativePath(folder, first.path);
		const { cwd, workspace } = this.facts.setting;
		const repository =
			[...upwards(cwd)].find((outer) => outer !== homedir() && workspace.disk.exists(join(outer, ".git"))) ?? cwd;
		if (!source && first.scope === "project" && !isInside(repository, first.path)) {
			this.result.leftAlone.push(
				`${first.id}: it lies outside the project, and a shared registry must not hold a path on this machine`,
			);
			return;
		}
		const name = source ? (first.package?.name ?? first.id) : first.id;
		const taken = [...existing.map(({ id }) => id), ...this.addedIds];
		let id = name;
		for (let number = 2; taken.includes(id); number++) id = `${name}-${number}`;
		const failureMode = group.some(({ sources }) => sources.some(({ blocksTools }) => blocksTools === "yes"))
			? "fatal"
			: "degrade";
		const place = source ? { package: source } : { entry };
		this.registry.add({
			id,
			...place,
			contractVersion: 1,
			piRange: `>=${this.facts.host.version}`,
			failureMode,
			requires: [],
			provides: this.claim(group),
			uses: usesOf(group),
		});
		this.addedIds.push(id);
		this.result.changes.push(
			`${id}: new contract, ${failureMode === "fatal" ? "fatal because it can block tool calls" : failureMode}`,
		);
	}

	private isKnownInFull(extension: Examined): boolean {
		const failure = extension.loads?.find((load) => load.failure);
		const reason = failure ? "it fails to load" : !hasLoaded(extension) ? "it is switched off" : extension.unchecked;
		if (reason) this.result.leftAlone.push(`${extension.id}: ${reason}`);
		return !reason;
	}

	/** What these extensions register, now or later, less the exclusive names that another contract holds. */
	private claim(group: Examined[]): string[] {
		const later = group.flatMap(({ sources }) =>
			sources.flatMap(({ registrations }) =>
				registrations.filter(({ isLate, capability }) => isLate && !capability.includes("*")),
			),
		);
		const all = unique([...group.flatMap(registrationsOf), ...later.map(({ capability }) => capability)])
			.filter(isRegistered)
			.sort();
		const free = all.filter((capability) => !isExclusive(capability) || !this.claimed.has(capability));
		for (const capability of free) this.claimed.add(capability);
		return free;
	}
}

function usesOf(group: Examined[]): string[] {
	return unique(group.flatMap(({ sources }) => sources.flatMap(({ uses }) => uses))).sort();
}
