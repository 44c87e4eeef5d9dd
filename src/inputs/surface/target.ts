// Gathers all that is known of one pi: its surface, its changelog and the shipped history.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import compare from "semver/functions/compare.js";
import valid from "semver/functions/valid.js";
import type { Host } from "../../model/host.ts";
import type { Skipped } from "../../model/report.ts";
import { type ChangelogEntry, GUESSED, type History, MODULES, type Surface, type Target } from "../../model/surface.ts";
import { releaseIndex, surfaceAt } from "../../pi/history.ts";
import { cached, type Workspace } from "../../platform/cached.ts";
import type { Disk } from "../../platform/disk.ts";
import { ownFile } from "../../platform/self.ts";
import { bisect } from "../../util/lists.ts";
import { splitSections } from "../changelog/sections.ts";
import { codeDigest, hasTypeFiles } from "./install.ts";

let shipped: History | undefined;

export function shippedHistory(): History {
	shipped ??= JSON.parse(readFileSync(ownFile("data/history.json"), "utf8")) as History;
	return shipped;
}

/** What sets one install apart from the shipped history. For an unchanged known release that is nothing. */
export interface Install {
	/** Changes whenever the surface or the changelog can have. */
	id: string;
	version: string;
	surface?: Surface;
	newEntries: ChangelogEntry[];
	skipped: Skipped[];
}

/** A known release, without its files. */
export function shippedInstall(version: string): Install {
	return { id: `shipped ${version}`, version, newEntries: [], skipped: [] };
}

export function readInstall(workspace: Workspace, host: Host, canRun: boolean): Promise<Install> {
	return cached(workspace, ["install", host.path, host.version], async (disk) => {
		const history = shippedHistory();
		const index = releaseIndex(history, host.version);
		const code = host.script ? codeDigest(disk, host) : disk.watch(host.path);
		const skipped: Skipped[] = [];
		const newEntries = await readChangelog(disk, host, history, skipped);
		const install = {
			id: JSON.stringify([host.version, code, newEntries]),
			version: host.version,
			newEntries,
			skipped,
		};
		const nearest = history.releases[index];
		if (nearest?.code === code && nearest.version === host.version) return install;
		const isOtherRelease = nearest?.version !== host.version;
		if (!canRun) {
			skipped.push({
				check: "surface",
				reason: `It cannot run here, so its API is taken from pi ${nearest?.version}.`,
			});
			return isOtherRelease ? { ...install, surface: withGuesses(surfaceAt(history, index), []) } : install;
		}
		const { deriveSurface } = await import("./derive.ts");
		const specifiers = Object.keys(history.types[MODULES] ?? {});
		const { surface, seen } = await deriveSurface(disk, host, surfaceAt(history, index), specifiers);
		if (!isOtherRelease || hasTypeFiles(disk, host)) return { ...install, surface };
		skipped.push({
			check: "surface",
			reason: `It has no type files, so what only they tell is taken from pi ${nearest?.version}.`,
		});
		return { ...install, surface: withGuesses(surface, seen) };
	});
}

/** Marks every type as another release's, but for those that this pi has shown itself. */
function withGuesses(surface: Surface, seen: string[]): Surface {
	const guessed = Object.keys(surface).filter((type) => !seen.includes(type));
	return { ...surface, [GUESSED]: Object.fromEntries(guessed.map((type) => [type, {}])) };
}

export function targetOf({ version, surface, newEntries }: Install): Target {
	const history = shippedHistory();
	const isReparsed = (entry: ChangelogEntry): boolean => newEntries.some((other) => other.version === entry.version);
	const entries = [...history.changelog.filter((entry) => !isReparsed(entry)), ...newEntries];
	if (newEntries.length > 0) entries.sort((a, b) => compare(a.version, b.version));
	const changelog = entries.slice(
		0,
		bisect(entries, (entry) => compare(entry.version, version) <= 0),
	);
	return { version, surface: surface ?? surfaceAt(history, releaseIndex(history, version)), changelog, history };
}

/** Parses the sections that the shipped history has not seen in this form. */
async function readChangelog(disk: Disk, host: Host, history: History, skipped: Skipped[]): Promise<ChangelogEntry[]> {
	const file = join(host.script ? host.path : dirname(host.path), "CHANGELOG.md");
	const sections = disk.isFile(file) ? splitSections(disk.text(file)).filter((section) => valid(section.version)) : [];
	if (sections.length === 0 && host.script) {
		const newest = history.releases.at(-1)?.version;
		skipped.push({
			check: "changelog",
			reason: `This pi has no readable CHANGELOG.md. The shipped entries, up to ${newest}, are used.`,
		});
	}
	const known = new Set(history.parsedSections);
	const unknown = sections.filter((section) => !known.has(section.digest) && compare(section.version, "0.50.0") >= 0);
	return unknown.length === 0 ? [] : unknown.flatMap((await import("../changelog/parse.ts")).parseSection);
}
