// `--exercise`: adds what goes wrong in a real session.
import { type Examined, enabledPaths, hasLoaded } from "../model/extension.ts";
import type { Skipped } from "../model/report.ts";
import { DEFAULT_TIMEOUT } from "./options.ts";
import type { Setting } from "./setting.ts";

export async function addExercise(
	{ host, options }: Setting,
	extensions: Examined[],
	skipped: Skipped[],
): Promise<void> {
	// pi would not start with two tools or flags of one name.
	const taken = new Set<string>();
	const fit = extensions.filter((extension) => {
		const names =
			extension.loads?.flatMap(({ registrations }) => registrations.filter((name) => /^(tool|flag|mcp):/.test(name))) ??
			[];
		if (!hasLoaded(extension) || names.some((name) => taken.has(name))) return false;
		for (const name of names) taken.add(name);
		return true;
	});
	if (fit.length === 0) return;
	options.onProgress?.("Running a session with a scripted model…");
	const { exercise } = await import("../inputs/exercise.ts");
	const { incidents, registrations, stuckAt } = await exercise(
		host,
		fit.flatMap(enabledPaths),
		options.timeout ?? DEFAULT_TIMEOUT,
	);
	if (stuckAt)
		skipped.push({
			check: "exercise",
			reason: `pi did not get through ${stuckAt}. Give single paths to find the extension that holds it up.`,
		});
	for (const extension of fit) {
		const own = incidents.filter(({ path }) => enabledPaths(extension).includes(path));
		extension.incidents = [...new Map(own.map((incident) => [incident.event, incident])).values()];
		extension.observedLate = registrations
			.filter(({ path }) => enabledPaths(extension).includes(path))
			.map(({ capability }) => capability);
		if (stuckAt) extension.unchecked ??= `The session stopped at ${stuckAt}.`;
	}
}
