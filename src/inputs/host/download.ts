// Installs a pi release into the cache, once.
import { existsSync, renameSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import lt from "semver/functions/lt.js";
import valid from "semver/functions/valid.js";
import { CannotCheck, messageOf } from "../../model/errors.ts";
import { OLDEST_LOADABLE_PI, PI_PACKAGE } from "../../model/host.ts";
import { cacheFolder, makePrivateFolder } from "../../platform/cache.ts";
import { trimReleases } from "../../platform/cache-limits.ts";
import { withScratchFolder } from "../../platform/cleanup.ts";
import { installInto, releasesOf, view } from "../../platform/npm.ts";

/** One field of a published package. */
export async function viewPackage<T>(spec: string, field: string): Promise<T | undefined> {
	const published = await view(spec);
	return field.split(".").reduce<unknown>((value, key) => Object(value)[key], published) as T | undefined;
}

/** The package folder of the release that a user asked for: a version, or `latest`. */
export async function downloadLoadablePi(spec: string, onProgress?: (line: string) => void): Promise<string> {
	const version = spec === "latest" ? ((await releasesOf(PI_PACKAGE)).latest ?? spec) : spec.replace(/^v/, "");
	if (!valid(version) || lt(version, OLDEST_LOADABLE_PI))
		throw new CannotCheck(`pi ${version} cannot be loaded.`, `Choose a release from ${OLDEST_LOADABLE_PI} on.`);
	return downloadPi(version, onProgress);
}

/** The package folder of a release. It appears whole or not at all. */
export async function downloadPi(
	version: string,
	onProgress?: (line: string) => void,
	name = PI_PACKAGE,
): Promise<string> {
	const root = join(cacheFolder(), "pi", version);
	const folder = join(root, "node_modules", name);
	if (existsSync(root)) {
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

/** Older releases give their sibling packages caret ranges, so a plain install would mix in later ones. */
async function siblingsOf(name: string, version: string): Promise<string[]> {
	const { dependencies = {} } = await view(`${name}@${version}`);
	const loose = Object.keys(dependencies).filter(
		(other) => dirname(other) === dirname(name) && dependencies[other] === `^${version}`,
	);
	const published = await Promise.all(loose.map((sibling) => view(sibling)));
	return loose.filter((_, index) => published[index]?.versions.includes(version));
}

/** The cache drops the releases that were used longest ago. */
function markUsed(root: string): void {
	try {
		utimesSync(root, new Date(), new Date());
	} catch {
		// A read-only cache still serves what it holds.
	}
}
