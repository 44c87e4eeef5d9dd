// What one pass of the pipeline checks, and how.
import { resolve } from "node:path";
import type { DiscoverRequest } from "../inputs/probe/protocol.ts";
import type { Discovery } from "../model/extension.ts";
import type { Setting } from "./setting.ts";

export interface Job {
	paths: string[];
	configured: DiscoverRequest["configured"];
	runsCode: boolean;
	/** Whether extensions get a scratch home and working folder. */
	isolated: boolean;
	/** From an earlier job on the same extensions, so that nothing is found twice. */
	discovery?: Discovery;
}

/** The job that a user's options ask for. */
export function jobOf({ options, project, cwd, host }: Setting): Job {
	const paths = (options.paths ?? []).map((path) => resolve(cwd, path));
	const inProject = { trusted: "all", none: "user", refused: "untrusted", undecided: "untrusted" } as const;
	const configured = paths.length > 0 ? "none" : inProject[project];
	return {
		paths,
		configured,
		runsCode: !options.static && configured !== "untrusted",
		isolated: !!(host.downloaded || options.exercise),
	};
}
