// Settles which pi to check against, and whether the project's code may run.
import { join, parse, resolve } from "node:path";
import lt from "semver/functions/lt.js";
import valid from "semver/functions/valid.js";
import { isExtensionPackage } from "../inputs/discovery/own-package.ts";
import { dependencyOf, hostInFolder, identityOf, needsNewerNode, nodeVersionOf } from "../inputs/host/describe.ts";
import { hostNamed, hostOnPath, noPi, ohMyPiIsUnsupported } from "../inputs/host/locate.ts";
import { agentDirOf, hasProjectExtensions, storedTrust } from "../inputs/host/trust.ts";
import { CannotCheck } from "../model/errors.ts";
import { FIRST_PI_WITH_TRUST, type Host, OH_MY_PI, OLDEST_LOADABLE_PI, type Trust } from "../model/host.ts";
import type { Workspace } from "../platform/cached.ts";
import { Disk } from "../platform/disk.ts";
import { upwards } from "../platform/files.ts";
import { NAME } from "../platform/self.ts";
import type { CheckOptions } from "./options.ts";

export interface SettingOptions extends CheckOptions {
	/** Accepts a pi that is too old to be loaded. `canRun` is false for it. */
	acceptsOldPi?: boolean;
	/** Takes the pi that typing `pi` would start, and never the project's dependency in its place. */
	asTyped?: boolean;
	/** pi is given `--offline`, which its extensions can see. */
	offline?: boolean;
}

export interface Setting {
	options: SettingOptions;
	workspace: Workspace;
	cwd: string;
	agentDir: string;
	host: Host;
	/** The pi that the user runs, where `host` is a downloaded one. It knows where their packages are. */
	installed?: Host;
	/** `none` where the folder has no extensions or settings of its own. */
	project: Trust | "none";
	/** pi's trust in the working folder, where that is a pi package and no path was given. */
	ownPackage?: Trust;
}

interface Located extends Omit<Setting, "project"> {
	trust: Trust;
	/** Why the stored trust cannot be read. */
	trustError?: unknown;
}

/** `standIn` is used where no pi is found. */
export async function locate(options: SettingOptions, standIn?: Host): Promise<Located> {
	const disk = new Disk();
	const workspace = { disk, useCache: options.cache !== false };
	const cwd = disk.real(resolve(options.cwd ?? "."));
	const named = options.pi ? await hostNamed(workspace, options.pi, cwd, options.onProgress) : undefined;
	// Trust is the answer of the user's own pi, never the target's.
	const needsOwn = !named || named.downloaded || options.approve === undefined;
	const { own, ownError } = needsOwn ? await ownPi(workspace, cwd) : {};
	const user = named?.downloaded ? (own ?? named) : (named ?? own);
	const agentDir = agentDirOf(user ?? identityOf(undefined), cwd, options.agentDir);
	const { trust, trustError } = trustIn(
		disk,
		cwd,
		agentDir,
		options.approve ?? (own && !hasTrust(own) ? true : undefined),
	);

	if (ownError && options.asTyped && !named) throw ownError;
	const dependency = dependencyOf(disk, cwd);
	const projects = trust === "trusted" && dependency ? hostInFolder(disk, dependency) : undefined;
	const typed = options.asTyped && own && projects ? await hostOnPath(workspace, cwd) : own;
	// A dependency that is too old to load is usually there for its types.
	const prefersTyped = options.asTyped || (projects && isTooOld(projects));
	const installed = prefersTyped ? (typed ?? projects) : (projects ?? typed);
	const host = named ?? installed ?? standIn;
	if (!host) throw ownError ?? (dependency && trust !== "trusted" ? onlyAnUntrustedPi() : noPi(disk, cwd));
	return {
		options,
		workspace,
		cwd,
		agentDir,
		host,
		installed: host.downloaded ? installed : undefined,
		trust,
		trustError,
	};
}

/** `given` overrides what pi has stored. */
function trustIn(disk: Disk, cwd: string, agentDir: string, given?: boolean): Pick<Located, "trust" | "trustError"> {
	if (given !== undefined) return { trust: given ? "trusted" : "refused" };
	try {
		return { trust: storedTrust(disk, agentDir, cwd) };
	} catch (trustError) {
		return { trust: "undecided", trustError };
	}
}

function onlyAnUntrustedPi(): CannotCheck {
	return new CannotCheck(
		"The only pi here is the project's own dependency, and the project is not trusted.",
		"Pass --approve to run it, or `--pi latest` to use a downloaded copy.",
	);
}

/** A broken pi on the PATH is an error only where no other is named. */
async function ownPi(workspace: Workspace, cwd: string): Promise<{ own?: Host; ownError?: unknown }> {
	// Volta's shim would run the project's own pi, before it is known whether the project is trusted.
	const hasItsOwn = [...upwards(cwd)].some((folder) => workspace.disk.exists(join(folder, "node_modules/.bin/pi")));
	return hostOnPath(workspace, cwd, "pi", hasItsOwn ? parse(cwd).root : cwd).then(
		(own) => ({ own }),
		(ownError) => ({ ownError }),
	);
}

export async function resolveSetting(options: SettingOptions, standIn?: Host): Promise<Setting> {
	const { trust, trustError, ...located } = await locate(options, standIn);
	const { host, workspace, cwd } = located;
	if (host.name === OH_MY_PI) throw ohMyPiIsUnsupported();
	if (trustError) throw trustError;
	if (!valid(host.version) || (isTooOld(host) && !options.acceptsOldPi)) {
		const { message, advice } = tooOld(host);
		throw new CannotCheck(message, advice);
	}
	return {
		...located,
		project: hasProjectExtensions(workspace.disk, host, cwd) ? trust : "none",
		ownPackage:
			!options.paths?.length && !options.onlyLoaded && isExtensionPackage(workspace.disk, cwd) ? trust : undefined,
	};
}

export function hasTrust(host: Host): boolean {
	return !valid(host.version) || !lt(host.version, FIRST_PI_WITH_TRUST);
}

export function isTooOld({ version }: Host): boolean {
	return !!valid(version) && lt(version, OLDEST_LOADABLE_PI);
}

export function canRun(host: Host): boolean {
	return host.path !== "" && !whyNotRun(host);
}

interface Obstacle {
	message: string;
	advice: string;
}

/** What keeps this pi from loading extensions here. */
export function whyNotRun(host: Host): Obstacle | undefined {
	if (isTooOld(host)) return tooOld(host);
	if (!needsNewerNode(host)) return undefined;
	return {
		message: `pi ${host.version} needs a newer Node (${host.nodeRange}), and this is v${nodeVersionOf(host)}, so only the static checks ran.`,
		advice: "Run the doctor on the Node that you run pi on.",
	};
}

function tooOld({ path, version }: Host): Obstacle {
	return {
		message: `${path} is pi ${version}, and the oldest that can be loaded is ${OLDEST_LOADABLE_PI}.`,
		advice: `Run \`${NAME} upgrade\` to move to a pi that works, or \`${NAME} compare latest\` to see what would break.`,
	};
}
