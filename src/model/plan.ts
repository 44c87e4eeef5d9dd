// What `upgrade` adds to a report.
import type { Finding } from "./finding.ts";
import type { Migrated } from "./repair.ts";

export interface Plan {
	pi: { from: string; to: string };
	/** The packages that move to another release. */
	packages: { name: string; from: string; to: string }[];
	/** The unpinned packages that get a pin, because the choice is not their latest release. */
	pinned: string[];
	/** Those that lose the pin of an earlier upgrade. */
	unpinned: string[];
	/** The packages that a repaired local copy replaces. */
	copies: { name: string; folder: string }[];
	/** Those that come back from such a copy to a published release. */
	restored: string[];
	/** The extensions that the user has chosen to go without. */
	switchedOff: string[];
	repairs: Migrated[];
	/** The contracts' ranges that change. `extension` is null for the range of a whole registry. */
	ranges: { extension: string | null; from: string; to: string }[];
	/** The capabilities that the chosen releases no longer register. */
	losses: { extension: string; lost: string[] }[];
	/** The warnings that the move adds, deprecations aside. */
	risks: Finding[];
	/** The packages that would lose such a warning in a repaired local copy. */
	mendable: string[];
	blockers: Blocker[];
	/** Given with a blocker: the newest other pi on which the source of everything works. */
	newestWorkingPi?: string;
	/** Given where the doctor cannot install that pi. */
	manual?: { reason: string; commands: string[] };
	/** Absent until it is carried out. */
	result?: Result;
}

/** An extension that would be broken, and that neither a release nor a repair mends. */
export interface Blocker {
	extension: string;
	findings: Finding[];
	/** The capabilities that it has today. */
	provides: string[];
	/** What came of the search among its package's releases. */
	search?: string;
	/** Whether `fix` can mend a local copy of its package. */
	canCopy: boolean;
	/** False for a `fatal` extension, and for a fault of the whole set-up. */
	canGoWithout: boolean;
	/** All of it in words. The command line adds it. */
	message?: string;
}

export type Result =
	| { state: "applied" }
	/** A step failed, or the set-up was worse afterwards. */
	| { state: "taken-back"; cause: string; findings: Finding[]; undone: Undone[] };

/** One change of an upgrade, and what taking it back did or would do. */
export interface Undone {
	change: string;
	state: "planned" | "restored" | "edited-since" | "failed";
	reason?: string;
}

export interface Undo {
	/** When the upgrade was applied. Null where there is none to take back. */
	time: string | null;
	written: boolean;
	steps: Undone[];
}

/** The ways out that the user has chosen, by extension or package name. */
export interface Choices {
	to: string;
	copy: string[];
	without: string[];
}

export function choicesOf({ pi, copies, switchedOff }: Plan): Choices {
	return { to: pi.to, copy: copies.map(({ name }) => name), without: switchedOff };
}

/** The least loss that gets past every blocker on this pi. Undefined where one has no way out. */
export function choicesThatWork(plan: Plan): Choices | undefined {
	const { blockers } = plan;
	if (blockers.some(({ canCopy, canGoWithout }) => !canCopy && !canGoWithout)) return undefined;
	const named = (canCopy: boolean): string[] =>
		blockers.filter((blocker) => blocker.canCopy === canCopy).map(({ extension }) => extension);
	const { to, copy, without } = choicesOf(plan);
	return { to, copy: [...copy, ...named(true)], without: [...without, ...named(false)] };
}

/** The arguments of the `upgrade` that applies these choices. */
export function upgradeArguments({ to, copy, without }: Choices): string[] {
	const list = (option: string, names: string[]): string[] => (names.length > 0 ? [option, names.join(",")] : []);
	return ["upgrade", "--to", to, ...list("--copy", copy), ...list("--without", without), "--write"];
}
