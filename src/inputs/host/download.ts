// Installs a pi release into the cache, once.
import { existsSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import lt from "semver/functions/lt.js";
import valid from "semver/functions/valid.js";
import { CannotCheck, messageOf } from "../../model/errors.ts";
import { directCommand, OLDEST_LOADABLE_PI, PI_PACKAGE } from "../../model/host.ts";
import { cacheFolder, makePrivateFolder } from "../../platform/cache.ts";
import { discard, trimReleases } from "../../platform/cache-limits.ts";
import { withScratchFolder } from "../../platform/cleanup.ts";
import { Disk } from "../../platform/disk.ts";
import { installInto, releasesOf, view } from "../../platform/npm.ts";
import { findPackage, manifestIn } from "../../platform/packages.ts";
import { run } from "../../platform/run.ts";
import { errorLineIn } from "../../util/stderr.ts";
import { scratchSurroundings } from "../probe/environment.ts";
import { hostInFolder, needsNewerNode } from "./describe.ts";

/** Every release has these siblings, in its own version. */
const IN_STEP = ["pi-ai", "pi-agent-core", "pi-tui"];
/** An empty file in a copy that was seen to start. */
const STARTED = "started";

/** The package folder of the release that a user asked for: a version, or `latest`. */
export async function downloadLoadablePi(spec: string, onProgress?: (line: string) => void): Promise<string> {
	const version = spec === "latest" ? await latestPi() : spec.replace(/^v/, "");
	if (!valid(version) || lt(version, OLDEST_LOADABLE_PI))
		throw new CannotCheck(`pi ${version} cannot be loaded.`, `Choose a release from ${OLDEST_LOADABLE_PI} on.`);
	return downloadPi(version, onProgress);
}

async function latestPi(): Promise<string> {
	const { latest } = await releasesOf(PI_PACKAGE);
	if (latest) return latest;
	throw new CannotCheck("Every pi release is too young for npm.", "Lower npm's `min-release-age`, or unset `before`.");
}

/** The package folder of a release. It appears whole or not at all. */
export async function downloadPi(
	version: string,
	onProgress?: (line: string) => void,
	name = PI_PACKAGE,
): Promise<string> {
	const root = join(cacheFolder(), "pi", version);
	const folder = join(root, "node_modules", name);
	if (isSound(root, folder, version)) {
		markUsed(root);
		return folder;
	}
	try {
		makePrivateFolder(dirname(root));
	} catch (error) {
		throw new CannotCheck(
			`Could not install pi ${version}: ${messageOf(error)}`,
			"Set XDG_CACHE_HOME to a folder that you can write to.",
		);
	}
	const overrides = Object.fromEntries((await siblingsOf(name, version)).map((sibling) => [sibling, version]));
	onProgress?.(`Installing pi ${version} into the cache (once, about 170 MB)…`);
	await withScratchFolder(async (staging) => {
		await installInto(staging, { [name]: version }, { overrides });
		await assertStarts(staging, name, version);
		if (!isSound(root, folder, version)) discard(root);
		try {
			renameSync(staging, root);
		} catch (error) {
			// Another run may have finished the same install first.
			if (!existsSync(root)) throw error;
		}
	}, dirname(root));
	trimReleases();
	onProgress?.(`Installed pi ${version}.`);
	return folder;
}

/** A copy that was never started, as on too old a Node, is judged by its siblings. */
function isSound(root: string, folder: string, version: string): boolean {
	const disk = new Disk();
	const host = hostInFolder(disk, folder);
	if (!host) return false;
	const siblings = IN_STEP.map((sibling) => findPackage(disk, folder, `${dirname(host.name)}/${sibling}`));
	return (
		existsSync(join(root, STARTED)) || siblings.every((path) => path && manifestIn(disk, path)?.version === version)
	);
}

/** Older releases give their sibling packages caret ranges, so a plain install would mix in later ones. */
async function siblingsOf(name: string, version: string): Promise<string[]> {
	const { dependencies = {} } = await view(`${name}@${version}`);
	const loose = Object.keys(dependencies).filter(
		(other) => dirname(other) === dirname(name) && dependencies[other] === `^${version}`,
	);
	const published = await Promise.all(loose.map((sibling) => view(sibling)));
	return loose.filter((_, index) => published[index]?.versions.includes(version));
}

async function assertStarts(root: string, name: string, version: string): Promise<void> {
	const host = hostInFolder(new Disk(), join(root, "node_modules", name));
	if (host && needsNewerNode(host)) return;
	const ran =
		host &&
		(await withScratchFolder((scratch) => {
			const [node, ...script] = directCommand(host);
			return run(node, [...script, "--version"], { ...scratchSurroundings(host, scratch), seconds: 120 });
		}));
	if (ran?.status === 0) return writeFileSync(join(root, STARTED), "");
	throw new CannotCheck(
		`pi ${version} does not start as npm installed it, so it was not kept: ${errorLineIn(ran?.stderr ?? "") ?? "it gave no reason"}`,
		"Choose another release, or give --pi the folder of an installed pi.",
	);
}

/** The cache drops the releases that were used longest ago. */
function markUsed(root: string): void {
	try {
		utimesSync(root, new Date(), new Date());
	} catch {
		// A read-only cache still serves what it holds.
	}
}
