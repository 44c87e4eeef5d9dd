// Which files `npm pack` would ship. npm itself is not asked, because npm 10 would run the package's `prepare` script.
import { dirname, join } from "node:path";
import { cached, type Workspace } from "../../platform/cached.ts";
import { isInside, relativePath, upwards } from "../../platform/files.ts";
import { manifestIn } from "../../platform/packages.ts";

/** Those of `files` that the package at `root` would lack. */
export async function leftOutOf(workspace: Workspace, root: string, files: string[]): Promise<string[]> {
	if (files.length === 0) return [];
	return cached(workspace, ["left out", root, files], async (disk) => {
		const folders = files.flatMap((file) => [...upwards(dirname(file))]).filter((folder) => isInside(root, folder));
		for (const folder of folders) for (const name of [".npmignore", ".gitignore"]) disk.watch(join(folder, name));
		const { default: packlist } = await import("npm-packlist");
		const tree = { path: root, package: manifestIn(disk, root) ?? {}, isProjectRoot: true, edgesOut: new Map() };
		// npm cannot pack a folder that it cannot read, or a manifest with a malformed list, and says so itself.
		const packed = await Promise.resolve(tree)
			.then(packlist)
			.catch(() => undefined);
		const shipped = new Set(packed?.map((file) => file.replace(/^\.\//, "")));
		return packed ? files.filter((file) => !shipped.has(relativePath(root, file))) : [];
	});
}
