// The cached questions to one pi's surface. The surface and the parser are loaded only when an answer is not in the cache.
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { MissingUses } from "../checks/input.ts";
import { type Install, targetOf } from "../inputs/surface/target.ts";
import { CannotCheck } from "../model/errors.ts";
import { type Examined, enabledPaths, type SourceFacts } from "../model/extension.ts";
import type { BuiltIns } from "../model/host.ts";
import type { Profile } from "../model/profile.ts";
import type { Target } from "../model/surface.ts";
import { withMigrations } from "../pi/migrations/index.ts";
import type { Past } from "../pi/past.ts";
import { digest } from "../platform/cache.ts";
import { cached, type Workspace } from "../platform/cached.ts";
import type { Disk } from "../platform/disk.ts";
import { ownFile } from "../platform/self.ts";
import { remember, unique } from "../util/lists.ts";

export class SourceChecker {
	private readonly workspace: Workspace;
	private readonly install: Install;
	private readonly id: string;
	private readonly profile?: Profile;
	private readonly sources = new Map<string, Promise<SourceFacts | string>>();
	private loadedTarget?: Target;
	private loadedPast?: Past;
	private whenFree?: Promise<unknown>;

	constructor(workspace: Workspace, install: Install, profileName?: string) {
		this.workspace = workspace;
		this.install = install;
		this.id = digest(install.id);
		this.profile = profileName === undefined ? undefined : readProfile(workspace.disk, profileName);
	}

	get target(): Target {
		this.loadedTarget ??= targetOf(this.install);
		return this.loadedTarget;
	}

	async past(): Promise<Past> {
		const { Past } = await import("../pi/past.ts");
		this.loadedPast ??= new Past(this.target);
		return this.loadedPast;
	}

	builtIns(agentDir: string): Promise<BuiltIns> {
		return cached(this.workspace, ["built-ins", this.id, agentDir], (disk) => {
			const names = (kind: keyof BuiltIns): string[] => Object.keys(this.target.surface[`built-in:${kind}`] ?? {});
			const rebound = disk.json<Record<string, string | string[]>>(join(agentDir, "keybindings.json")) ?? {};
			const asRebound = (entry: string): string[] => {
				const [action = "", key] = entry.split(" ");
				return [rebound[action] ?? key].flat().map((bound) => `${action} ${bound}`);
			};
			return {
				extensions: names("extensions"),
				commands: names("commands"),
				reservedKeys: names("reservedKeys").flatMap(asRebound),
				keys: names("keys").flatMap(asRebound),
			};
		});
	}

	async missingUses(names: string[]): Promise<MissingUses> {
		if (names.length === 0) return {};
		return cached(this.workspace, ["uses", this.id, unique(names).sort()], async () => {
			return (await import("../checks/contract/missing-uses.ts")).missingUses(await this.past(), unique(names));
		});
	}

	/** Fills in the extension's `sources`, or marks it unchecked. */
	async analyse(extension: Examined): Promise<void> {
		for (const path of enabledPaths(extension)) {
			const facts = await this.sourceAt(path);
			if (typeof facts === "string") extension.unchecked = facts;
			else extension.sources.push(facts);
		}
	}

	/** Analyses likely entries for as long as pi takes to list the real ones. */
	async workAhead(likely: () => string[], listing: Promise<unknown>): Promise<void> {
		const listed = listing.then(() => true);
		// The probe can start to load only when this thread has taken its list and answered.
		this.whenFree = Promise.allSettled([listing]).then(() => setImmediate());
		if (await Promise.race([listed, setImmediate(false)])) return;
		const waiting = likely().values();
		const work = async (): Promise<void> => {
			for (const path of waiting) if (await Promise.race([listed, this.sourceAt(path).then(() => false)])) return;
		};
		// While one holds a long analysis back, the other goes on.
		await Promise.all([work(), work()]);
	}

	/** As if the files in `texts` held those texts. */
	checkRewritten(path: string, texts: Map<string, string>): Promise<SourceFacts | string> {
		return this.check(this.workspace.disk, path, texts);
	}

	private sourceAt(path: string): Promise<SourceFacts | string> {
		return remember(this.sources, path, () =>
			cached(this.workspace, ["source", this.id, this.profile, path], (disk) => this.check(disk, path), {
				// What stood in its way may be in any file that it had come to.
				keep: (facts) => typeof facts !== "string",
			}),
		);
	}

	/** A string says why the source cannot be analysed. */
	private async check(disk: Disk, path: string, texts?: Map<string, string>): Promise<SourceFacts | string> {
		const [{ readOn }, { checkSource }, past] = await Promise.all([
			import("./summaries.ts"),
			import("../checks/source/index.ts"),
			this.past(),
		]);
		const answers = await readOn(
			{ ...this.workspace, disk, run: this.workspace, whenFree: this.whenFree },
			path,
			[past],
			(reading) => checkSource(reading, this.profile),
			texts,
		);
		if (typeof answers === "string") return answers;
		const facts = answers[0] as SourceFacts;
		const textOf = (file: string): string => texts?.get(file) ?? disk.text(file);
		return { ...facts, faults: await withMigrations(facts.faults, { past, files: facts.files, textOf }) };
	}
}

function readProfile(disk: Disk, name: string): Profile {
	const names = disk.list(ownFile("data/profiles")).map((file) => basename(file, ".json"));
	if (!names.includes(name))
		throw new CannotCheck(`There is no profile "${name}".`, `Choose one of: ${names.join(", ")}.`);
	return disk.json(ownFile(`data/profiles/${name}.json`)) as Profile;
}
