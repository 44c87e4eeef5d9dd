// The releases of a package: its versions on npm, or its version tags in git.
import { readFileSync } from "node:fs";
import { posix, resolve } from "node:path";
import lte from "semver/functions/lte.js";
import prerelease from "semver/functions/prerelease.js";
import rcompare from "semver/functions/rcompare.js";
import valid from "semver/functions/valid.js";
import maxSatisfying from "semver/ranges/max-satisfying.js";
import validRange from "semver/ranges/valid.js";
import { CannotCheck } from "../../model/errors.ts";
import type { GitSource, NpmSource, PackageSource } from "../../model/package-source.ts";
import { digest } from "../../platform/cache.ts";
import { releasesOf, view } from "../../platform/npm.ts";
import { commitOf, refsOf } from "./git.ts";

/** One state of a package's files. */
export interface Release {
	source: PackageSource;
	/** What follows the `@` in a pin: a version, a tag or a commit. */
	name: string;
	/** What identifies the files: a version, a commit or a digest. */
	id: string;
}

export interface Catalogue {
	/** Newest first. Prereleases are left out. */
	releases: Release[];
	/** What `pi update` would install for this source. */
	followed?: Release;
}

const NPM_NAME = /^(@\w[\w.~-]*\/)?\w[\w.~-]*$/;

/** The release that a source names today. */
export async function releaseNamed(source: PackageSource, cwd: string): Promise<Release> {
	if (source.kind === "tarball") return tarballAt(source.location, cwd);
	if (source.kind === "git") {
		const commit = await commitOf(source.url, source.wanted);
		return { source, name: source.wanted ?? commit, id: commit };
	}
	checkName(source);
	const release = valid(source.wanted) ? versionOf(source, valid(source.wanted) as string) : undefined;
	const named = release ?? (await catalogueOf(source)).followed;
	if (named) return named;
	throw new CannotCheck(
		`npm offers no release of ${source.name} that matches "${source.wanted ?? "latest"}".`,
		`\`npm view ${source.name} versions\` lists them.`,
	);
}

export function catalogueOf(source: NpmSource | GitSource): Promise<Catalogue> {
	return source.kind === "npm" ? npmCatalogue(source) : gitCatalogue(source);
}

async function npmCatalogue(source: NpmSource): Promise<Catalogue> {
	checkName(source);
	const { name, wanted = "latest" } = source;
	const { versions, latest } = await releasesOf(name);
	const offered = versions.filter((version) => !prerelease(version) && (!latest || lte(version, latest)));
	const tagged = async (): Promise<string | undefined> =>
		wanted === "latest" ? latest : (await view(name))["dist-tags"][wanted];
	const followed = validRange(wanted) ? maxSatisfying(versions, wanted) : await tagged();
	return {
		releases: offered.sort(rcompare).map((version) => versionOf(source, version)),
		followed: followed ? versionOf(source, followed) : undefined,
	};
}

/** The branch that the source follows counts as its newest release. */
async function gitCatalogue(source: GitSource): Promise<Catalogue> {
	const refs = await refsOf(source.url);
	const tags = [...refs]
		.map(([ref, id]): Release => ({ source, name: ref.replace("refs/tags/", ""), id }))
		.filter(({ name }) => valid(name) && !prerelease(name))
		.sort((a, b) => rcompare(a.name, b.name));
	const tip = refs.get(source.wanted ? `refs/heads/${source.wanted}` : "HEAD");
	const followed = tip ? { source, name: tip, id: tip } : undefined;
	return { releases: [...(followed ? [followed] : []), ...tags.filter(({ id }) => id !== tip)], followed };
}

function versionOf(source: NpmSource, version: string): Release {
	return { source, name: version, id: version };
}

function checkName({ name }: NpmSource): void {
	if (!NPM_NAME.test(name))
		throw new CannotCheck(`"${name}" is not the name of an npm package.`, "Write npm:NAME or npm:NAME@VERSION.");
}

function tarballAt(location: string, cwd: string): Release {
	const name = posix.basename(location);
	// What a URL serves can change at any time.
	if (/^https?:\/\//.test(location)) return { source: { kind: "tarball", location }, name, id: String(Date.now()) };
	const file = resolve(cwd, location);
	return { source: { kind: "tarball", location: file }, name, id: digest(readFileSync(file)) };
}
