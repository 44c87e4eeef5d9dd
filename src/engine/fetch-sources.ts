// Turns the `npm:`, `git:` and tarball sources among a job's paths into folders in the cache.
import { fetchWhole } from "../inputs/published/fetch.ts";
import { releaseNamed } from "../inputs/published/releases.ts";
import { parseSource } from "../model/package-source.ts";
import { redact } from "../util/secrets.ts";
import { oneLine } from "../util/text.ts";
import type { Job } from "./job.ts";
import type { Setting } from "./setting.ts";

export async function fetchSources({ cwd, options }: Setting, job: Job): Promise<Job> {
	const paths: string[] = [];
	const uninstalled = [...(job.uninstalled ?? [])];
	for (const path of job.paths) {
		const source = parseSource(path);
		if (source) options.onProgress?.(`Fetching ${redact(oneLine(path))}…`);
		const fetched = source && (await fetchWhole(await releaseNamed(source, cwd)));
		if (fetched) uninstalled.push(fetched);
		paths.push(fetched?.folder ?? path);
	}
	return { ...job, paths, uninstalled, isolated: true };
}
