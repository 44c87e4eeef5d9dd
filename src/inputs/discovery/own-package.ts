// Tells a pi package's folder from any other project's.
import { join } from "node:path";
import type { Disk } from "../../platform/disk.ts";

interface PiManifest {
	keywords?: unknown;
	pi?: { extensions?: unknown };
}

/** Whether the folder's package.json says that it is a pi package with extensions. */
export function isExtensionPackage(disk: Disk, folder: string): boolean {
	const { pi, keywords } = disk.json<PiManifest>(join(folder, "package.json")) ?? {};
	if (Array.isArray(pi?.extensions)) return pi.extensions.length > 0;
	const isTagged = (keyword: string): boolean => Array.isArray(keywords) && keywords.includes(keyword);
	return isTagged("pi-extension") || ((!!pi || isTagged("pi-package")) && disk.isFolder(join(folder, "extensions")));
}
