import type { Examined, Load } from "../model/extension.ts";
import type { Host } from "../model/host.ts";

/** A failure that the installed pi shows too, in the same scratch surroundings, is not the target's doing. */
export async function excuseSharedFailures(
	extensions: Examined[],
	installed: Host,
	loadOnInstalled: (paths: string[]) => Promise<Load[]>,
): Promise<void> {
	const failuresOf = ({ loads = [] }: Examined): Load[] => loads.filter(({ failure }) => failure);
	const failed = extensions.flatMap(failuresOf).map(({ path }) => path);
	if (failed.length === 0) return;
	const control = new Map((await loadOnInstalled(failed)).map(({ path, failure }) => [path, failure?.message]));
	for (const extension of extensions) {
		extension.failsAnyway = failuresOf(extension).some(({ path, failure }) => control.get(path) === failure?.message);
		if (extension.failsAnyway)
			extension.unchecked ??= `It does not load on pi ${installed.version} either, with an empty home folder and no credentials.`;
	}
}
