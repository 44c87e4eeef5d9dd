// Packages that are meant to hold extensions which pi does not find. pi passes over them without a word.
import { join, resolve } from "node:path";
import { type Entry, type IncompletePackage, packageIdentity } from "../../model/extension.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside } from "../../platform/files.ts";
import { manifestIn } from "../../platform/packages.ts";
import { indexIn, pathsIn } from "./conventions.ts";
import { isExtensionPackage } from "./own-package.ts";
import { packageOf } from "./package.ts";
import { looksLikeExtension } from "./recognise.ts";

const BUILD_SCRIPTS = ["build", "bundle", "compile", "prepare", "prepack", "prepublishOnly"];
const OTHER_RESOURCES = ["skills", "prompts", "themes"];

type Candidate = Pick<Entry, "scope" | "source"> & { packageRoot: string };

export function incompleteAmong(disk: Disk, candidates: Candidate[], entries: Entry[]): IncompletePackage[] {
	return candidates.flatMap(({ packageRoot: root, scope, source }) => {
		if (!manifestIn(disk, root)) return [];
		const identity = source && packageIdentity(source);
		// A project's copy of a package stands in for the user's.
		const isItsEntry = (entry: Entry): boolean =>
			isInside(root, entry.path) || (!!identity && identity === packageIdentity(entry.source ?? ""));
		const isEmpty = !entries.some(isItsEntry);
		const absent = absentEntries(disk, root).filter((entry) => isEmpty || !entry.includes("*"));
		if (isEmpty ? !isMeantToHoldExtensions(disk, root) : absent.length === 0) return [];
		const info = packageOf(disk, { path: root, enabled: true, scope, source, packageRoot: root });
		if (!info) return [];
		return [
			{
				package: info,
				scope,
				absent,
				isEmpty,
				isUnbuilt: scope === "path" && !info.installed && isUnbuilt(disk, root),
			},
		];
	});
}

/** Whether the entries that its manifest lists in vain are a build's output. */
export function isUnbuilt(disk: Disk, root: string): boolean {
	const absent = absentEntries(disk, root);
	if (absent.length === 0 || absent.some((entry) => entry.endsWith(".ts"))) return false;
	const { scripts } = disk.json<{ scripts?: Record<string, unknown> }>(join(root, "package.json")) ?? {};
	return BUILD_SCRIPTS.some((name) => scripts?.[name]);
}

/** A glob counts where the folder that it starts in is absent. */
function absentEntries(disk: Disk, root: string): string[] {
	const listed = pathsIn(manifestIn(disk, root)?.pi?.extensions);
	return listed.filter((entry) => !disk.exists(resolve(root, entry.replace(/[^/]*[*?{].*/, ""))));
}

function isMeantToHoldExtensions(disk: Disk, root: string): boolean {
	if (isExtensionPackage(disk, root)) return true;
	const { pi, keywords } =
		disk.json<{ pi?: Record<string, unknown>; keywords?: unknown }>(join(root, "package.json")) ?? {};
	if (pi?.extensions || OTHER_RESOURCES.some((kind) => pi?.[kind] || disk.isFolder(join(root, kind)))) return false;
	const index = indexIn(disk, root);
	return (Array.isArray(keywords) && keywords.includes("pi-package")) || (!!index && looksLikeExtension(disk, index));
}
