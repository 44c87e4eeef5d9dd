// Works out the repairs of some extensions. It writes nothing, and runs none of their code.
import compare from "semver/functions/compare.js";
import { ignoreFor } from "../../checks/index.ts";
import type { Facts } from "../../engine/facts.ts";
import { SourceChecker } from "../../engine/source-checker.ts";
import type { Outcome } from "../../engine/verdict.ts";
import { type Examined, enabledPaths, type SourceFacts } from "../../model/extension.ts";
import { type Fault, startOf } from "../../model/finding.ts";
import type { Migrated, Repair } from "../../model/repair.ts";
import { type Attempt, migrator } from "../../pi/migrations/migrate.ts";
import type { Past } from "../../pi/past.ts";
import { relativePath } from "../../platform/files.ts";
import { remember, unique } from "../../util/lists.ts";
import { Draft, type Rewrite } from "./draft.ts";
import { foreignFile, tooWideRange } from "./hold-back.ts";

/** One repair can reveal another, and of two that touch the same text one has to wait. */
const MOST_ROUNDS = 12;

export interface RepairPlan {
	/** By absolute path. */
	rewrites: Map<string, Rewrite>;
	repair: Repair;
	/** The faults that each extension's source still has after the rewrites. */
	remaining: Map<Examined, Fault[]>;
	/** The first pi release on which each repaired extension works. */
	worksFrom: Map<Examined, string>;
}

export interface PlanOptions {
	/** Repairs also where the new code needs a newer pi than a contract's `piRange` allows. */
	ignoreRanges?: boolean;
}

/** An installed package among `extensions` is repaired too. Its rewrites are meant for a copy of it. */
export async function planRepairs(
	{ facts }: Outcome,
	extensions: Examined[],
	options: PlanOptions = {},
): Promise<RepairPlan> {
	const checker = new SourceChecker(facts.setting.workspace, facts.install, facts.setting.options.profile);
	const planner = new Planner(facts, await checker.past(), options);
	const { draft, sources, repair } = planner;
	for (let round = 0; round < MOST_ROUNDS; round++) {
		const changed = planner.repairOnce(extensions);
		if (changed.length === 0) break;
		const texts = new Map([...draft.rewrites].map(([file, { after }]) => [file, after]));
		for (const extension of unique(changed.flatMap((file) => planner.usersOf(file)))) {
			const checked = await Promise.all(enabledPaths(extension).map((path) => checker.checkRewritten(path, texts)));
			sources.set(
				extension,
				checked.filter((source) => typeof source !== "string"),
			);
		}
	}
	const newestNeeded = (extension: Examined): [Examined, string][] => {
		const releases = repair.migrated.filter((item) => item.extension === extension.id).map((item) => item.worksFrom);
		return releases.length > 0 ? [[extension, releases.sort(compare).at(-1) as string]] : [];
	};
	return {
		rewrites: draft.rewrites,
		repair: { ...repair, diff: draft.diff(facts.setting.cwd) },
		remaining: new Map(extensions.map((extension) => [extension, planner.faultsOf(extension)])),
		worksFrom: new Map(extensions.flatMap(newestNeeded)),
	};
}

class Planner {
	readonly draft = new Draft();
	readonly repair: Repair = { diff: "", written: false, migrated: [], heldBack: [], undoneBy: [] };
	/** What each extension's source shows, as the draft now has it. */
	readonly sources: Map<Examined, SourceFacts[]>;
	private readonly cwd: string;
	private readonly past: Past;
	private readonly options: PlanOptions;
	private readonly migrators = new Map<SourceFacts, ReturnType<typeof migrator>>();

	constructor({ extensions, setting }: Facts, past: Past, options: PlanOptions) {
		this.sources = new Map(extensions.map((extension) => [extension, extension.sources]));
		this.cwd = setting.cwd;
		this.past = past;
		this.options = options;
	}

	faultsOf(extension: Examined): Fault[] {
		const faults = this.sources.get(extension)?.flatMap((source) => source.faults) ?? [];
		return faults.filter((fault) => !ignoreFor(extension, fault));
	}

	usersOf(file: string): Examined[] {
		return [...this.sources].flatMap(([user, sources]) =>
			sources.some(({ files }) => files.includes(file)) ? [user] : [],
		);
	}

	/** Makes every repair that does not touch another, and returns the files that changed. */
	repairOnce(extensions: Examined[]): string[] {
		this.repair.heldBack = [];
		this.migrators.clear();
		for (const extension of extensions) {
			// A moved handler looks like one that was there before, so all of an extension's must move in one round.
			const isEvent = (fault: Fault): number => Number(fault.code === "missing-event");
			for (const fault of this.faultsOf(extension).sort((a, b) => isEvent(b) - isEvent(a)))
				this.tryToRepair(extension, fault);
		}
		return this.draft.commit();
	}

	private tryToRepair(extension: Examined, fault: Fault): void {
		const attempt = this.attempt(extension, fault);
		if (!attempt || ("edits" in attempt && this.draft.collides(attempt.edits))) return;
		const item = this.describe(extension, fault);
		const reason = this.reasonToHoldBack(extension, attempt);
		if (reason) this.repair.heldBack.push({ ...item, reason });
		else if ("edits" in attempt) {
			this.draft.stage(attempt.edits);
			this.repair.migrated.push({ ...item, worksFrom: attempt.worksFrom });
		}
	}

	/** A shared file's repair must be safe for every entry that reaches it. */
	private attempt(extension: Examined, fault: Fault): Attempt | undefined {
		const textOf = (file: string): string => this.draft.textOf(file);
		const attemptFor = (source: SourceFacts): Attempt | undefined =>
			remember(this.migrators, source, () => migrator({ past: this.past, files: source.files, textOf }))(fault);
		const own = this.sources.get(extension)?.find(({ faults }) => faults.includes(fault)) as SourceFacts;
		const others = [...this.sources.values()]
			.flat()
			.filter((source) => source !== own && source.files.includes(fault.location?.file ?? ""));
		const attempts = [own, ...others].map(attemptFor);
		return attempts.find((attempt) => attempt && "refusal" in attempt) ?? attempts[0];
	}

	private reasonToHoldBack(extension: Examined, attempt: Attempt): string | undefined {
		if ("refusal" in attempt) return attempt.refusal;
		for (const file of unique(attempt.edits.map((edit) => edit.file))) {
			const users = this.usersOf(file);
			const reason =
				foreignFile(file, extension, users) ?? (!this.options.ignoreRanges && tooWideRange(users, attempt.worksFrom));
			if (reason) return reason;
		}
		return this.draft.damageBy(attempt.edits);
	}

	private describe(extension: Examined, fault: Fault): Migrated {
		const isSame = ({ code, symbol, location }: Fault): boolean =>
			code === fault.code && symbol === fault.symbol && location?.file === fault.location?.file;
		const original = extension.sources.flatMap(({ faults }) => faults).find(isSame) ?? fault;
		const { code, symbol = "", location = startOf(extension.path) } = original;
		return {
			extension: extension.id,
			code,
			symbol,
			location: { ...location, file: relativePath(this.cwd, location.file) },
		};
	}
}
