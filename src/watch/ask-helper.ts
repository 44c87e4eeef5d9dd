// Runs one of the helper's tasks, in a process of its own.
import { runProgram } from "../extension/program.ts";
import { nodeExecutable } from "../extension/running-pi.ts";
import { ownFile } from "../platform/self.ts";
import type { Tasks } from "./helper.ts";

const LONGEST_MS = 60_000;

export async function askHelper<Name extends keyof Tasks>(
	name: Name,
	request: Parameters<Tasks[Name]>[0],
): Promise<Awaited<ReturnType<Tasks[Name]>>> {
	const { ok, isMissing, stdout, complaint } = await runProgram(
		nodeExecutable(),
		[ownFile("dist/watch/helper.js"), name],
		{
			input: JSON.stringify(request),
			timeout: LONGEST_MS,
		},
	);
	if (!ok) throw new Error(isMissing ? "It needs Node on the PATH." : complaint);
	return JSON.parse(stdout);
}
