// Starts the probe before anything else is even imported: pi's own start is the slowest step, and the rest hides behind it.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { scratchSurroundings } from "../inputs/probe/environment.ts";
import { Probe } from "../inputs/probe/probe.ts";
import { agentDirVariable, type Host } from "../model/host.ts";
import { trimResults } from "../platform/cache-limits.ts";
import { withScratchFolder } from "../platform/cleanup.ts";
import type { Job } from "./job.ts";
import { canRun, type Setting } from "./setting.ts";

export interface Prober {
	/** The running probe, or a new one. */
	current(): Probe;
	cwd: string;
	scratch: string;
}

export type MakeProber = (host: Host, isolated: boolean, runsCode: boolean) => Prober;

/** `loader` is running already, where the job runs code. Every probe is stopped when `work` ends. */
export function withProbers<T>(
	setting: Setting,
	job: Job,
	work: (loader: Prober | undefined, prober: MakeProber) => Promise<T>,
): Promise<T> {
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
			return await work(loader, prober);
		} finally {
			for (const probe of started) probe.stop();
		}
	});
}
