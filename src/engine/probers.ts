// Starts the probe before anything else is even imported: pi's own start is the slowest step, and the rest hides behind it.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { filesOf } from "../inputs/host/describe.ts";
import { ownEnvironment, type Surroundings, scratchSurroundings } from "../inputs/probe/environment.ts";
import { Probe } from "../inputs/probe/probe.ts";
import type { Host } from "../model/host.ts";
import { trimResults } from "../platform/cache-limits.ts";
import { withScratchFolder } from "../platform/cleanup.ts";
import { ownFile, SERVED_PI_AI } from "../platform/self.ts";
import type { Job } from "./job.ts";
import { canRun, type Setting } from "./setting.ts";

export interface Prober {
	/** The running probe, or a new one. */
	current(): Probe;
	/** Resolves when the extensions in the stopped probes have given up what they held. */
	vacated(): Promise<unknown>;
	/**
	 * Starts an isolated prober's probes in the sandbox from now on, where they can read pi and `readable`.
	 * Where there is no sandbox, it says why.
	 */
	confine(readable: string[]): Promise<string | undefined>;
	cwd: string;
	scratch: string;
}

export type MakeProber = (host: Host, isolated: boolean, runsCode: boolean) => Prober;

/** A probe that runs no extension gets a `quietFolder` to work in. */
function ownSurroundings(
	{ workspace, agentDir, options, cwd }: Setting,
	host: Host,
	quietFolder?: string,
): Surroundings {
	const env = ownEnvironment(workspace.disk, host, agentDir, options.offline);
	return { cwd: quietFolder ?? cwd, env, sharesTerminal: !quietFolder };
}

/** `loader` is running already, where the job runs code in the user's own home. Every probe is stopped when `work` ends. */
export function withProbers<T>(
	setting: Setting,
	job: Job,
	work: (loader: Prober | undefined, prober: MakeProber) => Promise<T>,
): Promise<T> {
	return withScratchFolder(async (scratch) => {
		const started: Probe[] = [];
		const vacated = (): Promise<unknown> =>
			Promise.all(started.flatMap((probe) => (probe.isAlive ? [] : probe.close())));
		const prober = (host: Host, isolated: boolean, runsCode: boolean): Prober => {
			const folder = mkdtempSync(join(scratch, "probe-"));
			const surroundings = isolated
				? scratchSurroundings(host, folder)
				: ownSurroundings(setting, host, runsCode ? undefined : folder);
			let probe: Probe | undefined;
			const current = (): Probe => {
				if (!probe?.isAlive) {
					probe = new Probe(host, surroundings, folder);
					started.push(probe);
				}
				return probe;
			};
			const confine = async (readable: string[]): Promise<string | undefined> => {
				const code = [...readable, ownFile(SERVED_PI_AI)];
				(await import("../inputs/probe/compiled.ts")).lendCompiledCode(code, surroundings.env.TMPDIR as string);
				const { missingSandbox, openSandbox } = await import("../platform/sandbox.ts");
				const missing = await missingSandbox();
				if (missing) return missing;
				probe?.stop();
				surroundings.confine = await openSandbox({
					scratch: folder,
					readable: [...filesOf(host), ...code],
					hidden: [setting.agentDir],
				});
				return undefined;
			};
			return { current, vacated, confine, cwd: surroundings.cwd, scratch: folder };
		};
		try {
			const loader = job.runsCode && canRun(setting.host) ? prober(setting.host, job.isolated, true) : undefined;
			// An isolated probe waits to hear what it may read.
			if (!job.isolated) loader?.current();
			if (setting.workspace.useCache) trimResults();
			return await work(loader, prober);
		} finally {
			await vacated();
			for (const probe of started) probe.stop();
		}
	});
}
