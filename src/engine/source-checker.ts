// The cached questions to one pi's surface. The surface and the parser are loaded only when an answer is not in the cache.
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { MissingUses } from "../checks/input.ts";
import type { ParsedFiles } from "../inputs/sources/program.ts";
import { type Install, targetOf } from "../inputs/surface/target.ts";
import { CannotCheck, LimitExceeded } from "../model/errors.ts";
import { type Examined, enabledPaths, type SourceFacts } from "../model/extension.ts";
import type { BuiltIns } from "../model/host.ts";
import type { Profile } from "../model/profile.ts";
import { MODULES, memberOf, type Target } from "../model/surface.ts";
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
			const reservedKeys = names("reservedKeys").flatMap((entry) => {
				const [action = "", key] = entry.split(" ");
				return [rebound[action] ?? key].flat().map((bound) => `${action} ${bound}`);
			});
			return { extensions: names("extensions"), commands: names("commands"), reservedKeys };
		});
	}

	async missingUses(names: string[]): Promise<MissingUses> {
		if (names.length === 0) return {};
		return cached(this.workspace, ["uses", this.id, unique(names).sort()], async () => {
			return (await import("../checks/contract/missing-uses.ts")).missingUses(await this.past(), unique(names));
		});
	}

	/** Fills in the extension's `sources`, or marks it unchecked. */
	async analyse(extension: Examined, parsed?: ParsedFiles): Promise<void> {
		for (const path of enabledPaths(extension)) {
			const facts = await this.sourceAt(path, parsed);
			if (typeof facts === "string") extension.unchecked = facts;
			else extension.sources.push(facts);
		}
	}

	/** Analyses likely entries, one at a time, for as long as pi takes to list the real ones. */
	async workAhead(likely: () => string[], listing: Promise<unknown>, parsed?: ParsedFiles): Promise<void> {
		const listed = listing.then(() => true);
		if (await Promise.race([listed, setImmediate(false)])) return;
		for (const path of likely())
			if (await Promise.race([listed, this.sourceAt(path, parsed).then(() => false)])) return;
	}

	private sourceAt(path: string, parsed: ParsedFiles = new Map()): Promise<SourceFacts | string> {
		return remember(this.sources, path, () =>
			cached(this.workspace, ["source", this.id, this.profile, path], (disk) => this.readSource(disk, path, parsed)),
		);
	}

	/** As if the files in `texts` held those texts. */
	async checkRewritten(path: string, texts: Map<string, string>): Promise<SourceFacts | string> {
		const { parse } = await import("../inputs/sources/program.ts");
		return this.readSource(
			this.workspace.disk,
			path,
			new Map([...texts].map(([file, text]) => [file, parse(file, text)])),
		);
	}

	/** A string says why the source cannot be analysed. */
	async readSource(disk: Disk, path: string, parsed: ParsedFiles, past?: Past): Promise<SourceFacts | string> {
		const [{ readProgram }, { checkSource }] = await Promise.all([
			import("../inputs/sources/program.ts"),
			import("../checks/source/index.ts"),
		]);
		const known = past ?? (await this.past());
		try {
			const program = await readProgram(
				disk,
				path,
				(specifier) => !!memberOf(known.target.surface, MODULES, specifier),
				parsed,
			);
			const facts = checkSource(program, known, this.profile);
			const textOf = (file: string): string => program.files.find((other) => other.path === file)?.text ?? "";
			return { ...facts, faults: await withMigrations(facts.faults, { past: known, files: facts.files, textOf }) };
		} catch (error) {
			if (error instanceof LimitExceeded) return error.message;
			if (error instanceof RangeError) return "Its code is nested too deeply to analyse.";
			return error instanceof Error && "syscall" in error
				? `Its source cannot be read: ${error.message}`
				: `The analysis crashed on it, which is a bug in the doctor: ${error}`;
		}
	}
}

function readProfile(disk: Disk, name: string): Profile {
	const names = disk.list(ownFile("data/profiles")).map((file) => basename(file, ".json"));
	if (!names.includes(name))
		throw new CannotCheck(`There is no profile "${name}".`, `Choose one of: ${names.join(", ")}.`);
	return disk.json(ownFile(`data/profiles/${name}.json`)) as Profile;
}
