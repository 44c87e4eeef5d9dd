// The packages that an upgrade can move: those from npm or git, and the repaired copies that stand in for them.
import { dirname, join } from "node:path";
import valid from "semver/functions/valid.js";
import type { Facts } from "../../engine/facts.ts";
import type { Setting } from "../../engine/setting.ts";
import { headOf } from "../../inputs/published/git.ts";
import type { Catalogue, Release } from "../../inputs/published/releases.ts";
import { type PackageEntry, readSettings, sourceOf } from "../../inputs/settings.ts";
import { type Entry, type Examined, packageIdentity, type Scope } from "../../model/extension.ts";
import { type GitSource, type NpmSource, parseSource, pinnedSource } from "../../model/package-source.ts";
import { groupBy } from "../../util/lists.ts";
import type { UpgradeRecord } from "./record.ts";
import type { PackageStep } from "./steps/step.ts";

export interface ManagedPackage {
	name: string;
	root: string;
	scope: Scope;
	/** Its entry in the settings, and the file that has it. */
	entry: PackageEntry;
	file: string;
	/** The source that the user wrote. A pin or a copy of ours may be in the entry instead. */
	written: string;
	origin: NpmSource | GitSource;
	held?: "pin" | "copy";
	version?: string;
	/** The installed version or commit. */
	id?: string;
}

export function settingsFile({ cwd, host, agentDir }: Setting, scope: Scope): string {
	return join(scope === "project" ? join(cwd, host.configDir) : agentDir, "settings.json");
}

export function isIn(root: string, { entries }: Examined): boolean {
	return entries.some(({ packageRoot }) => packageRoot === root);
}

export async function managedPackages(facts: Facts, record: UpgradeRecord): Promise<ManagedPackage[]> {
	const inPackages = facts.extensions.filter(({ entries }) => entries[0]?.packageRoot);
	const found = [...groupBy(inPackages, ({ entries }) => entries[0]?.packageRoot as string)].map(
		async ([root, [first]]): Promise<ManagedPackage[]> => {
			const listed = listingOf(facts.setting, first?.entries[0] as Entry);
			if (!listed) return [];
			const source = sourceOf(listed.entry);
			const standsFor = record.standsFor(listed.file, source);
			const written = standsFor ?? source;
			const origin = parseSource(written);
			if (!origin || origin.kind === "tarball") return [];
			const held = standsFor === undefined ? undefined : packageIdentity(source) ? "pin" : "copy";
			const { name = source, version } = first?.package ?? {};
			const id = held === "copy" ? undefined : origin.kind === "npm" ? version : await headOf(root);
			return [{ ...listed, name, root, written, origin, held, version, id }];
		},
	);
	return (await Promise.all(found)).flat();
}

/** A project's entry with `autoload: false` only filters the user's, which decides the release. */
function listingOf(
	setting: Setting,
	{ source = "", scope }: Entry,
): Pick<ManagedPackage, "entry" | "file" | "scope"> | undefined {
	const find = (where: Scope, test: (listed: string) => boolean): ReturnType<typeof listingOf> => {
		const file = settingsFile(setting, where);
		const entry = readSettings(file).packages?.find((other) => test(sourceOf(other)));
		return entry === undefined ? undefined : { entry, file, scope: where };
	};
	const own = find(scope, (listed) => listed === source);
	const isDelta = typeof own?.entry === "object" && own.entry.autoload === false && scope === "project";
	return (isDelta && find("user", (listed) => packageIdentity(listed) === packageIdentity(source))) || own;
}

/** Whether the user's own source names one release. A branch, a range and a tag of npm's do not. */
export function isPinnedByUser({ origin }: ManagedPackage, { followed }: Catalogue): boolean {
	return origin.kind === "npm" ? !!valid(origin.wanted) : !followed;
}

/** A pin moves. An unpinned source stays as it is where it leads to that release, and is pinned elsewhere. */
export function stepTo(managed: ManagedPackage, release: Release, catalogue: Catalogue): PackageStep {
	const { name, file, entry, origin, written, id, root, scope, held } = managed;
	const install = pinnedSource(origin, release.name);
	const isFollowed = release.id === catalogue.followed?.id;
	const folder = origin.kind === "npm" ? join(dirname(file), "npm/node_modules", origin.name) : cloneOf(file, written);
	return {
		kind: "package",
		name,
		file,
		from: sourceOf(entry),
		to: isFollowed ? written : install,
		standsFor: isFollowed || isPinnedByUser(managed, catalogue) ? undefined : written,
		isLocal: scope === "project",
		install,
		reinstall: id && pinnedSource(origin, id),
		newId: release.id,
		oldId: id,
		folders: held === "copy" ? [folder] : origin.kind === "git" ? [root] : [folder, root],
	};
}

/** pi names a clone's folder after the host, without its port, and the path. */
function cloneOf(file: string, source: string): string {
	const place = packageIdentity(source)?.slice("git:".length) ?? "";
	return join(dirname(file), "git", place.replace(/^([^/:]+):\d+/, "$1"));
}
