// `--types`: adds what the compiler says about the use of pi's API.
import { hasTypeFiles } from "../inputs/surface/install.ts";
import { CODES } from "../model/codes/index.ts";
import type { Examined } from "../model/extension.ts";
import type { Skipped } from "../model/report.ts";
import { MODULES } from "../model/surface.ts";
import type { Setting } from "./setting.ts";
import type { SourceChecker } from "./source-checker.ts";

export async function addTypeErrors(
	{ workspace, host, options }: Setting,
	{ target }: SourceChecker,
	extensions: Examined[],
	skipped: Skipped[],
): Promise<void> {
	const sources = extensions.flatMap((extension) => extension.sources);
	const entries = sources.flatMap(({ files }) => files.slice(0, 1));
	if (!hasTypeFiles(workspace.disk, host)) {
		skipped.push({ check: "types", reason: "This pi has no type files. Pass --pi with its version to download them." });
		return;
	}
	if (entries.length === 0) return;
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
				CODES[code].namesAbsence && location?.file === file && (location.line === line || symbol === fault?.symbol),
		);
		const isRepeat = source?.faults.some(
			({ location, message }) => location?.file === file && message === fault?.message,
		);
		if (fault && !isJudged && !isRepeat) source?.faults.push(fault);
	}
}
