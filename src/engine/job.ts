// What one pass of the pipeline checks, and how.
import { resolve } from "node:path";
import type { DiscoverRequest } from "../inputs/probe/protocol.ts";
import type { Discovery, Load } from "../model/extension.ts";
import { isPackageSource } from "../model/package-source.ts";
import type { Setting } from "./setting.ts";

export interface Job {
	/** Absolute paths, and sources such as `npm:NAME` that the pipeline has yet to fetch. */
	paths: string[];
	configured: DiscoverRequest["configured"];
	runsCode: boolean;
	/** The package in the working folder, which is checked beside what pi would load. */
	ownPackage?: string;
	/** Only what this start of pi loads counts, and not what a launcher could add. */
	isStart?: boolean;
	/** Whether extensions get a scratch home and working folder. */
	isolated: boolean;
	/** From an earlier job on the same extensions, so that nothing is found twice. */
	discovery?: Discovery;
	/** From an earlier job on the same pi. An isolated job does not load these entries again. */
	loads?: Load[];
	/** The packages among them that the user has not installed. Their code runs only in the sandbox. */
	uninstalled?: Uninstalled[];
	/**
	 * Given where a failure that the scratch surroundings could explain is doubt. It lists the entries without that
	 * excuse, such as those that another pi loaded in the same surroundings.
	 */
	notExcused?: string[];
}

export interface Uninstalled {
	folder: string;
	/** Whether a real install would have run a script. */
	lacksScripts: boolean;
}

/** The job that a user's options ask for. */
export function jobOf({ options, project, ownPackage, cwd, host }: Setting): Job {
	const paths = (options.paths ?? []).map((path) => (isPackageSource(path) ? path : resolve(cwd, path)));
	const inProject = { trusted: "all", none: "user", refused: "untrusted", undecided: "untrusted" } as const;
	const here = ownPackage && ownPackage !== "trusted" ? "untrusted" : inProject[project];
	const configured = paths.length > 0 ? "none" : here;
	return {
		paths,
		configured,
		ownPackage: ownPackage && cwd,
		runsCode: !options.static && configured !== "untrusted",
		isolated: !!(host.downloaded || options.exercise),
	};
}
