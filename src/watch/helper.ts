// A program that does the watch's heavy work, so that pi's process gets no parser and no library of ours.
// A standalone pi could not even import them.
import { text } from "node:stream/consumers";
import type { Contract } from "../model/contract.ts";
import { messageOf } from "../model/errors.ts";
import type { Examined, SourceRegistration } from "../model/extension.ts";
import { Disk } from "../platform/disk.ts";

/** A contract, with all that the watch needs of its registry. */
export interface Term extends Contract {
	file: string;
	/** Its own range or its registry's, where this pi is outside it. */
	unmetRange?: string;
}

const TASKS = {
	async read(request: { file: string; cwd: string; version: string }): Promise<{ terms: Term[]; problem?: string }> {
		const { file, cwd, version } = request;
		const { readRegistry } = await import("../inputs/registry/read.ts");
		const { isInRange } = await import("../checks/contract/range.ts");
		try {
			const { contracts, piRange } = readRegistry(new Disk(), file, "project", cwd);
			const terms = contracts.map(({ uses: _uses, ...contract }) => ({
				...contract,
				file,
				unmetRange: [piRange, contract.piRange].find((range) => !isInRange(version, range)),
			}));
			return { terms };
		} catch (error) {
			return { terms: [], problem: messageOf(error).split("\n")[0] };
		}
	},

	async analyse({ paths, useCache }: { paths: string[]; useCache: boolean }): Promise<SourceRegistration[]> {
		const { SourceChecker } = await import("../engine/source-checker.ts");
		const { shippedHistory, shippedInstall } = await import("../inputs/surface/target.ts");
		const entries = paths.map((path) => ({ path, enabled: true, scope: "path" as const }));
		const extension: Examined = { id: "", path: "", scope: "path", entries, sources: [], incidents: [] };
		// What leads to a registration is the same on every release.
		const install = shippedInstall(shippedHistory().releases.at(-1)?.version as string);
		await new SourceChecker({ disk: new Disk(), useCache }, install).analyse(extension);
		return extension.sources.flatMap(({ registrations }) => registrations);
	},
};

export type Tasks = typeof TASKS;

const answer = await TASKS[process.argv[2] as keyof Tasks](JSON.parse(await text(process.stdin)));
process.stdout.write(JSON.stringify(answer));
