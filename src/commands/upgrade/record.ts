// The record of the upgrades that were applied. It lies in pi's agent folder: clearing the cache must not lose it.
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import lockfile from "proper-lockfile";
import { CannotCheck } from "../../model/errors.ts";
import { makePrivateFolder } from "../../platform/cache.ts";
import { Disk } from "../../platform/disk.ts";
import { writeAtomically } from "../../platform/files.ts";
import { NAME } from "../../platform/self.ts";
import type { Ending, Step } from "./steps/step.ts";

const VERSION = 1;
const STALE_LOCK_MS = 5000;

export interface Upgrade {
	time: string;
	cwd: string;
	isTrusted: boolean;
	/** What `--pi` named. */
	pi?: string;
	/** False while it is being applied or taken back, and so after a kill. */
	isComplete: boolean;
	/** Those that were started, and are not taken back yet. */
	steps: { step: Step; ending: Ending }[];
}

export class UpgradeRecord {
	readonly file: string;
	/** Oldest first. */
	upgrades: Upgrade[];

	constructor(agentDir: string) {
		this.file = join(agentDir, NAME, "upgrades.json");
		this.upgrades = this.read();
	}

	/** What the user had written in this entry, if the last upgrade that touched it put a pin or a copy there. */
	standsFor(file: string, source: string): string | undefined {
		const steps = this.upgrades.flatMap((upgrade) => upgrade.steps.map(({ step }) => step));
		const changes = steps.filter((step) => step.kind === "package" || step.kind === "copy");
		const last = changes.findLast((change) => change.file === file && [change.from, change.to].includes(source));
		return last?.to === source ? last.standsFor : undefined;
	}

	/** A set-up that is half-way between two states is no base for a plan. */
	assertNoneUnfinished(): void {
		if (this.upgrades.at(-1)?.isComplete === false)
			throw new CannotCheck(
				"An earlier upgrade has not finished.",
				`Take it back with \`${NAME} upgrade --undo --write\`. To keep things as they are, delete ${this.file}.`,
			);
	}

	save(): void {
		if (this.upgrades.length === 0) rmSync(this.file, { force: true });
		else writeAtomically(this.file, JSON.stringify({ version: VERSION, upgrades: this.upgrades }, null, "\t"), 0o600);
	}

	/** One upgrade or undo at a time. The lock of one that was killed is waited out. */
	async exclusively<T>(work: () => Promise<T>): Promise<T> {
		makePrivateFolder(dirname(this.file));
		const retries = { retries: 28, factor: 1, minTimeout: 250 };
		const unlock = await lockfile
			.lock(this.file, { realpath: false, stale: STALE_LOCK_MS, retries, onCompromised: () => {} })
			.catch((error: NodeJS.ErrnoException) => {
				if (error.code !== "ELOCKED") throw error;
				throw new CannotCheck("Another upgrade is running.", "Wait until it has finished.");
			});
		try {
			this.upgrades = this.read();
			return await work();
		} finally {
			await unlock().catch(() => {});
		}
	}

	private read(): Upgrade[] {
		if (!existsSync(this.file)) return [];
		const { version, upgrades } = new Disk().json<{ version?: number; upgrades?: Upgrade[] }>(this.file) ?? {};
		if (version === VERSION && Array.isArray(upgrades)) return upgrades;
		throw new CannotCheck(
			`${this.file} is ${version && version > VERSION ? `from a newer ${NAME}` : "damaged"}.`,
			`Update ${NAME}, or delete the file. Earlier upgrades can then no longer be undone.`,
		);
	}
}
