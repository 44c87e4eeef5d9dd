// Adds what the extensions' packages show.
import { dirname } from "node:path";
import { type Examined, isFileSpecifier } from "../model/extension.ts";
import { relativePath } from "../platform/files.ts";
import { packageAround } from "../platform/packages.ts";
import { shellWord } from "../util/text.ts";
import type { Job } from "./job.ts";
import type { Setting } from "./setting.ts";

export async function addPackageFacts(setting: Setting, _job: Job, extensions: Examined[]): Promise<void> {
	for (const extension of extensions) if (!extension.loads) extension.unchecked ??= notInstalled(setting, extension);
}

/** Without a load, nothing says whether a package that is not there is a fault or a fresh clone. */
function notInstalled({ cwd, workspace }: Setting, { sources }: Examined): string | undefined {
	const missing = sources
		.flatMap(({ unresolved }) => unresolved)
		.find(({ specifier, isStatic }) => isStatic && !isFileSpecifier(specifier));
	if (!missing) return undefined;
	const folder = dirname(missing.location.file);
	const root = relativePath(cwd, packageAround(workspace.disk, folder) ?? folder);
	const command = root === "." ? "npm install" : `npm install --prefix ${shellWord(root)}`;
	return `Its dependencies are not installed. Run \`${command}\`.`;
}
