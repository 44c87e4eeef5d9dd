// The two slow checks that run only when asked for: --types and --exercise.
import { type Examined, enabledPaths, hasLoaded } from "../model/extension.ts";
import type { Skipped } from "../model/report.ts";
import { MODULES } from "../model/surface.ts";
import type { Knowledge } from "./knowledge.ts";
import { DEFAULT_TIMEOUT } from "./options.ts";
import type { Setting } from "./setting.ts";

export async function addTypeErrors(
	{ workspace, host, options }: Setting,
	{ target }: Knowledge,
	extensions: Examined[],
	skipped: Skipped[],
): Promise<void> {
	const sources = extensions.flatMap((extension) => extension.sources);
	const entries = sources.flatMap(({ files }) => files.slice(0, 1));
	if (!host.script)
		skipped.push({
			check: "types",
			reason: "A standalone pi has no type files. Pass --pi with its version to download them.",
		});
	if (!host.script || entries.length === 0) return;
	options.onProgress?.("Type-checking…");
	const [{ typeProblems }, { typeError }] = await Promise.all([
		import("../inputs/types.ts"),
		import("../checks/type-error.ts"),
	]);
	for (const problem of await typeProblems(workspace.disk, host, Object.keys(target.surface[MODULES] ?? {}), entries)) {
		const { file, line } = problem.location;
		const source = sources.find(({ files }) => files.includes(file));
		const fault = typeError(target.surface, problem);
		// The source checks have judged that line already, guards included.
		const isJudged = source?.faults.some(
			({ code, location, symbol }) =>
				/^(missing|ignored)-/.test(code) &&
				location?.file === file &&
				(location.line === line || symbol === fault?.symbol),
		);
		if (fault && !isJudged) source?.faults.push(fault);
	}
}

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
