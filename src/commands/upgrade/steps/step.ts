// The changes that an upgrade makes. Each is plain data that is recorded before it starts, and holds all that is
// needed to take it back from any state that a kill can leave.
import type { Host } from "../../../model/host.ts";

export type Step = PiStep | PackageStep | CopyStep | FileStep | FilterStep;

export type PiRelease = Pick<Host, "name" | "version">;

/** How this pi is replaced. In `install`, `{installSpec}`, `{packageName}` and `{version}` stand for the release. */
export type PiInstaller =
	{ by: "command"; install: string[]; remove?: string[]; modules?: string } | { by: "installer"; root: string };

export interface PiStep {
	kind: "pi";
	from: PiRelease;
	to: PiRelease;
	installer: PiInstaller;
}

/** A package's entry in one of pi's settings files. */
export interface EntryChange {
	name: string;
	file: string;
	/** The entry's source before and after. */
	from: string;
	to: string;
	/** What the user had written, where `to` is a pin or a copy of ours that a later upgrade may lift. */
	standsFor?: string;
}

export interface PackageStep extends EntryChange {
	kind: "package";
	isLocal: boolean;
	/** The sources that install exactly the new release and the old, which a repaired copy has none of. */
	install: string;
	reinstall?: string;
	/** Their versions or commits. */
	newId: string;
	oldId?: string;
	/** Where pi keeps the package. The first that exists counts. */
	folders: string[];
}

export interface CopyStep extends EntryChange {
	kind: "copy";
	/** The installed package, and the folder of its copy. */
	original: string;
	folder: string;
	/** The repaired texts, by their path in the package. */
	repaired: Record<string, string>;
}

export interface FileStep {
	kind: "file";
	file: string;
	before: string;
	after: string;
}

/** Switches extensions off, as `pi config` does. */
export interface FilterStep {
	kind: "filter";
	file: string;
	/** The package's source. Absent for extensions outside packages. */
	source?: string;
	patterns: string[];
}

/** Where the steps run. */
export interface Site {
	cwd: string;
	agentDir: string;
	isTrusted: boolean;
	/** The pi that is installed at this moment. */
	findPi(): Promise<Host | undefined>;
	onProgress?: (line: string) => void;
}

/** The last two never came to an end: the doctor was killed while it applied the step, or while it took it back. */
export type Ending = "done" | "failed" | "applying" | "reverting";

export function wasKilled(ending: Ending): boolean {
	return ending === "applying" || ending === "reverting";
}

export interface StepKind<S extends Step> {
	/** What taking it back restores. */
	describe(step: S): string;
	apply(step: S, site: Site): void | Promise<void>;
	/** Whether someone else has changed the same thing since. The step is then not taken back. */
	isEditedSince(step: S, site: Site, ending: Ending): boolean | Promise<boolean>;
	revert(step: S, site: Site, ending: Ending): void | Promise<void>;
}
