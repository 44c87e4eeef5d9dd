// What an extension's source shows on each of many known releases. One summary answers for all of them.

import { ignoreFor } from "../checks/index.ts";
import { faultsIn } from "../checks/source/index.ts";
import type { Reading } from "../checks/source/reading.ts";
import { shippedInstall, targetOf } from "../inputs/surface/target.ts";
import { type Examined, enabledPaths } from "../model/extension.ts";
import type { Fault } from "../model/finding.ts";
import { Past } from "../pi/past.ts";
import { cached, type Workspace } from "../platform/cached.ts";
import { remember } from "../util/lists.ts";
import { readOn } from "./summaries.ts";

const pasts = new Map<string, Past>();

/** The errors and warnings on each version. */
export async function faultsAcross(workspace: Workspace, extension: Examined, versions: string[]): Promise<Fault[][]> {
	const timeline = versions.map((): Fault[] => []);
	for (const path of enabledPaths(extension)) {
		const found = await cached(workspace, ["across", path, versions], async (disk) => {
			const releases = versions.map((version) =>
				remember(pasts, version, () => new Past(targetOf(shippedInstall(version)))),
			);
			const serious = (reading: Reading): Fault[] => faultsIn(reading).filter(({ severity }) => severity !== "note");
			const answers = await readOn({ ...workspace, disk, run: workspace }, path, releases, serious);
			return typeof answers === "string" ? [] : answers;
		});
		for (const [index, faults] of found.entries())
			timeline[index]?.push(...faults.filter((fault) => !ignoreFor(extension, fault)));
	}
	return timeline;
}
