// Tells from where a pi lies what installed it.
import { join } from "node:path";
import type { Host, Installation } from "../../model/host.ts";
import type { Disk } from "../../platform/disk.ts";

/** The folders in which a tool keeps what it installs. The first match wins. */
const STORES: [RegExp, Installation][] = [
	[/^\/nix\/store\//, { by: "nix" }],
	// A version manager's Node has an npm prefix like any other.
	[/\/\.?mise\/installs\/(?!node\/)/, { by: "version-manager", manager: "mise" }],
	[/\/\.?asdf\/installs\/(?!nodejs\/)/, { by: "version-manager", manager: "asdf" }],
	[/\/tools\/image\/packages\//, { by: "version-manager", manager: "volta" }],
	[/\/Cellar\//, { by: "homebrew" }],
	[/\/global\/v?\d+\/(.+\/)?(\.pnpm|node_modules)\/|\/store\/v\d+\/links\//, { by: "pnpm" }],
	[/\/install\/global\/node_modules\//, { by: "bun" }],
	[/\/yarn\/(data\/)?global\/node_modules\//i, { by: "yarn" }],
];

export function installationOf(disk: Disk, host: Pick<Host, "path" | "script" | "appName">): Installation | undefined {
	const path = host.path.replaceAll("\\", "/");
	/** The start of the real path that the pattern's first group covers. */
	const folder = (pattern: RegExp): string | undefined => {
		const start = pattern.exec(path)?.[1];
		return start === undefined ? undefined : host.path.slice(0, start.length || 1);
	};
	const root = folder(/^(.*)\/releases\/[^/]+\//);
	if (root && disk.isFile(join(root, "managed-install.json"))) return { by: "installer", root };
	const store = STORES.find(([pattern]) => pattern.test(path));
	if (store) return store[1];
	if (!host.script) return { by: "binary" };

	const parent = folder(/^(.*?)\/node_modules\//);
	if (parent && disk.isFile(join(parent, "package.json"))) return { by: "project", folder: parent };
	// On Windows a prefix has no `lib`, and holds the shims itself.
	const hasShim = parent && disk.isFile(join(parent, `${host.appName}.cmd`));
	const prefix = hasShim ? parent : folder(/^(.*)\/lib\/node_modules\/(@[^/]+\/)?[^/]+$/);
	return prefix ? { by: "npm", prefix } : undefined;
}
