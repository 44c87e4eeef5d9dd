// Monorepos, whose packages are installed together from the root.
import { join } from "node:path";
import type { Disk } from "../../platform/disk.ts";

/** The program that installs the workspace whose root is this folder, if it is one. */
export function workspaceInstaller(disk: Disk, folder: string): "npm" | "pnpm" | undefined {
	if (disk.isFile(join(folder, "pnpm-workspace.yaml"))) return "pnpm";
	return disk.json<{ workspaces?: unknown }>(join(folder, "package.json"))?.workspaces ? "npm" : undefined;
}
