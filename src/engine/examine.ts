// Starts the probe before anything else is even imported: pi's own start is the slowest step, and the rest hides behind it.
import { mkdtempSync } from "node:fs";
import { join, resolve } from "node:path";
import { scratchSurroundings } from "../inputs/probe/environment.ts";
import { Probe } from "../inputs/probe/probe.ts";
import { agentDirVariable, type Host } from "../model/host.ts";
import { trimResults } from "../platform/cache-limits.ts";
import { withScratchFolder } from "../platform/cleanup.ts";
import type { Facts, Job, Prober } from "./gather.ts";
import { canRun, type Setting } from "./setting.ts";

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

export function examine(setting: Setting, job: Job = jobOf(setting)): Promise<Facts> {
	return withScratchFolder(async (scratch) => {
		const started: Probe[] = [];
		const prober = (host: Host, isolated: boolean, runsCode: boolean): Prober => {
			const folder = mkdtempSync(join(scratch, "probe-"));
			const env = setting.options.agentDir
				? { ...process.env, [agentDirVariable(host)]: setting.agentDir }
				: process.env;
			const surroundings = isolated ? scratchSurroundings(host, folder) : { cwd: runsCode ? setting.cwd : folder, env };
			let probe: Probe | undefined;
			const current = (): Probe => {
				if (!probe?.isAlive) {
					probe = new Probe(host, surroundings, folder);
					started.push(probe);
				}
				return probe;
			};
			return { current, cwd: surroundings.cwd, scratch: folder };
		};
		try {
			const loader = job.runsCode && canRun(setting.host) ? prober(setting.host, job.isolated, true) : undefined;
			loader?.current();
			if (setting.workspace.useCache) trimResults();
			return await (await import("./gather.ts")).gather(setting, job, loader, prober);
		} finally {
			for (const probe of started) probe.stop();
		}
	});
}
