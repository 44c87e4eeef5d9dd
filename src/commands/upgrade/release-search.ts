// Goes through one package's releases, newest first, and offers those whose source shows no error on the target pi.
import gte from "semver/functions/gte.js";
import valid from "semver/functions/valid.js";
import type { Outcome } from "../../engine/verdict.ts";
import { fetchFiles, fetchWhole } from "../../inputs/published/fetch.ts";
import { hasEdits } from "../../inputs/published/git.ts";
import { type Catalogue, catalogueOf, type Release } from "../../inputs/published/releases.ts";
import { CODES } from "../../model/codes/index.ts";
import { CannotCheck } from "../../model/errors.ts";
import { type Examined, enabledPaths } from "../../model/extension.ts";
import { isError } from "../../model/finding.ts";
import type { Host } from "../../model/host.ts";
import { oneLine } from "../../util/text.ts";
import { checkAfter } from "../move.ts";
import { isIn, type ManagedPackage } from "./packages.ts";
import type { Lister, StandIn } from "./stand-ins.ts";

/** How many releases are downloaded side by side, once the newest has failed. */
const AHEAD = 4;

/** Why another release is wanted: the installed one has an error there, gains a warning, or is one of our stopgaps. */
export type Need = "broken" | "risky" | "held";

export interface Candidate extends StandIn {
	release: Release;
}

export interface SearchScope {
	before: Outcome;
	to: Host;
	list: Lister;
	/** How many releases of one package are looked at. All, unless given. */
	mostReleases?: number;
}

export class ReleaseSearch {
	readonly package: ManagedPackage;
	readonly need: Need;
	catalogue: Catalogue = { releases: [] };
	/** The extensions of each release whose source rules it out on this pi. Another pi may suit it. */
	readonly ruledOut: Examined[][] = [];
	private readonly scope: SearchScope;
	private waiting: Release[] = [];
	private checked = 0;
	private readonly obstacles: string[] = [];

	constructor(managed: ManagedPackage, need: Need, scope: SearchScope) {
		this.package = managed;
		this.need = need;
		this.scope = scope;
	}

	/** What came of it, where it found nothing. */
	get account(): string {
		const [obstacle] = this.obstacles;
		if (this.checked === 0) return obstacle ?? "It has no other release.";
		const tried = `No other release works there (${this.checked} checked).`;
		return obstacle ? `${tried} ${this.obstacles.length} could not be checked. ${obstacle}` : tried;
	}

	async open(): Promise<void> {
		const { origin, root, held } = this.package;
		if (origin.kind === "git" && held !== "copy" && (await hasEdits(root))) {
			this.obstacles.push("Its clone has edits, which another release would overwrite.");
			return;
		}
		await this.unlessUnreachable(async () => {
			this.catalogue = await catalogueOf(origin);
			this.waiting = this.wanted().slice(0, this.scope.mostReleases);
		});
	}

	async next(): Promise<Candidate | undefined> {
		while (this.waiting.length > 0) {
			const ahead = this.waiting.slice(0, this.checked % AHEAD === 1 ? AHEAD : 0);
			await Promise.allSettled(ahead.map(fetchFiles));
			const release = this.waiting.shift() as Release;
			const candidate = await this.unlessUnreachable(() => this.screen(release));
			if (candidate) return candidate;
		}
		return undefined;
	}

	/** Nothing that works is exchanged for an older release. */
	private wanted(): Release[] {
		const { id, version, held } = this.package;
		const { releases, followed } = this.catalogue;
		if (this.need === "held" && held === "pin") return followed ? [followed] : [];
		const others = releases.filter((release) => release.id !== id);
		if (this.need === "broken") return others;
		const isBranch = ({ name }: Release): boolean => !valid(name);
		return others.filter((release) => isBranch(release) || (!!valid(version) && gte(release.name, version as string)));
	}

	private async screen(release: Release): Promise<Candidate | undefined> {
		const { before, to, list } = this.scope;
		const { name, written, entry, scope, root } = this.package;
		before.facts.setting.options.onProgress?.(`Checking ${oneLine(name)} ${showRelease(release.name)}…`);
		const folder = await fetchFiles(release);
		const listed = await list(folder, { ...(typeof entry === "object" && entry), source: written }, scope);
		// Only of a local folder does pi load the index file where the package declares nothing.
		const entries = listed.filter(({ path }) => path !== folder);
		const discovery = { ...before.facts.discovery, entries, incompletePackages: [] };
		// Without its dependencies, nothing that is missing counts against it yet.
		const uninstalled = [{ folder, lacksScripts: true }];
		const { facts, faults } = await checkAfter(before, to, { runsCode: false, discovery, uninstalled });
		const extensions = facts.extensions.filter((extension) => isIn(folder, extension));
		const isBroken = faults.some(
			([owner, fault]) => owner && extensions.includes(owner) && isError(fault) && CODES[fault.code].isAboutCode,
		);
		const isViable = !isBroken && enabledPaths({ entries }).length > 0;
		const whole = isViable ? await fetchWhole(release) : undefined;
		this.checked++;
		if (isBroken) this.ruledOut.push(extensions);
		return whole && { ...whole, release, entries, replaces: root };
	}

	private async unlessUnreachable<T>(work: () => Promise<T>): Promise<T | undefined> {
		try {
			return await work();
		} catch (error) {
			if (!(error instanceof CannotCheck)) throw error;
			this.obstacles.push(error.message);
			return undefined;
		}
	}
}

/** A version or a tag, or the start of a commit. */
export function showRelease(name: string): string {
	return oneLine(name.replace(/^([0-9a-f]{7})[0-9a-f]{33,}$/, "$1"));
}
