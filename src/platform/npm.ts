// Asks the user's own npm (10, 11 or 12), with their registry and credentials.
// It runs away from the project, whose .npmrc could otherwise choose the code that is downloaded and run.
import { writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import lte from "semver/functions/lte.js";
import prerelease from "semver/functions/prerelease.js";
import { CannotCheck } from "../model/errors.ts";
import { shorten } from "../util/text.ts";
import { withScratchFolder } from "./cleanup.ts";
import type { Manifest } from "./packages.ts";
import { run } from "./run.ts";

const DAY = 86_400_000;
const QUIET = ["--loglevel=error", "--no-audit", "--no-fund", "--no-update-notifier"];
const IMPATIENT = ["--fetch-retries=1", "--fetch-retry-mintimeout=500"];
/** With a package.json in the working folder, these keep npm there. `--prefix` would lose its global config file. */
const HERE = ["--global=false", "--location=project", "--workspaces=false"];

/** One version's manifest, with what the registry knows of the whole package. */
export interface Published extends Manifest {
	name: string;
	version: string;
	/** Oldest first. */
	versions: string[];
	"dist-tags": Record<string, string>;
	time?: Record<string, string>;
	deprecated?: string;
}

export interface Releases {
	/** Those that npm will install, oldest first. */
	versions: string[];
	/** What `NAME@latest` installs. */
	latest?: string;
	/** Those that the user's `min-release-age` or `before` holds back. */
	tooYoung: string[];
}

interface AgeLimits {
	before?: string | null;
	"min-release-age"?: number | string | null;
	"min-release-age-exclude"?: string | string[];
}

/** `spec` is a name, with a version, tag or range if wanted. A range gives its highest match. */
export async function view(spec: string): Promise<Published> {
	const failure = `Could not look up ${spec}`;
	// A single field is not asked for: npm 12 wraps some answers in an array, and that cannot be told from a list.
	const answer = await ask<Published | Published[]>(["view", "--", spec], failure);
	const matches = [answer ?? []].flat();
	const versions = [matches[0]?.versions ?? []].flat();
	const highest = matches.sort((a, b) => versions.indexOf(a.version) - versions.indexOf(b.version)).at(-1);
	if (!highest) throw npmFailed(failure, "it has no `latest` release");
	return { ...highest, versions };
}

let ageLimits: Promise<AgeLimits | undefined> | undefined;

export async function releasesOf(name: string): Promise<Releases> {
	ageLimits ??= ask<AgeLimits>(["config", "list"], "Could not read npm's settings");
	const [published, limits] = await Promise.all([view(name), ageLimits]);
	const cutOff = cutOffFor(name, limits ?? {});
	const tooYoung = published.versions.filter((version) => Date.parse(published.time?.[version] ?? "") > cutOff);
	const versions = published.versions.filter((version) => !tooYoung.includes(version));
	const tagged = published.version;
	const latest = versions.findLast((version) => version === tagged || (!prerelease(version) && lte(version, tagged)));
	return { versions, latest, tooYoung };
}

/** The time after which a release is too young to install. */
function cutOffFor(name: string, limits: AgeLimits): number {
	const exempt = [limits["min-release-age-exclude"] ?? []].flat();
	if (exempt.some((pattern) => posix.matchesGlob(name, pattern))) return Infinity;
	const days = Number(limits["min-release-age"]);
	return Math.min(limits.before ? Date.parse(limits.before) : Infinity, days ? Date.now() - days * DAY : Infinity);
}

/**
 * Installs into `folder`/node_modules, and runs no script. `folder` exists and is ours: its package.json is replaced.
 * npm 10 runs `prepare` for a git source whatever it is told, so give only versions, ranges, tags and tarballs.
 */
export async function installInto(
	folder: string,
	dependencies: Record<string, string>,
	{ overrides = {} as Record<string, string>, flags = [] as string[], env = process.env } = {},
): Promise<void> {
	writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies, overrides }));
	const specs = Object.entries(dependencies).map(([name, version]) => `${name}@${version}`);
	await npm(["install", "--ignore-scripts", ...flags], folder, `Could not install ${specs.join(", ")}`, env);
}

function ask<T>(args: string[], failure: string): Promise<T | undefined> {
	return withScratchFolder(async (folder) => {
		writeFileSync(join(folder, "package.json"), "{}");
		// Without a network, npm would answer from its cache: an old `latest`, then an install that takes minutes to fail.
		const json = await npm(["--json", "--cache", folder, ...args], folder, failure);
		return json.trim() ? JSON.parse(json) : undefined;
	});
}

/** npm's standard output. `cwd` holds a package.json. `failure` begins the error's message. */
export async function npm(args: string[], cwd: string, failure: string, env = process.env): Promise<string> {
	const { status, stdout, stderr } = await run("npm", [...QUIET, ...IMPATIENT, ...HERE, ...args], { cwd, env });
	if (status === 0) return stdout;
	const lines = stderr.replace(/^npm (error|ERR!) ?/gm, "").split("\n");
	throw npmFailed(failure, lines.slice(0, 3).join(" ").trim());
}

function npmFailed(failure: string, cause: string): CannotCheck {
	return new CannotCheck(
		`${failure}: ${shorten(cause, 300)}`,
		"Check the name and version, the network, and npm's `registry` and `min-release-age` settings.",
	);
}
