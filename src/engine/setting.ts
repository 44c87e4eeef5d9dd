// Settles which pi to check against, and whether the project's code may run.
import { resolve } from "node:path";
import lt from "semver/functions/lt.js";
import valid from "semver/functions/valid.js";
import { hostInFolder, identityOf } from "../inputs/host/describe.ts";
import { hostNamed, hostOnPath, noPi } from "../inputs/host/locate.ts";
import { agentDirOf, hasProjectExtensions, storedTrust } from "../inputs/host/trust.ts";
import { CannotCheck } from "../model/errors.ts";
import { FIRST_PI_WITH_TRUST, type Host, OLDEST_LOADABLE_PI, PI_PACKAGE, type Trust } from "../model/host.ts";
import type { Workspace } from "../platform/cached.ts";
import { Disk } from "../platform/disk.ts";
import { findPackage } from "../platform/packages.ts";
import type { CheckOptions } from "./options.ts";

export interface Setting {
	options: CheckOptions;
	workspace: Workspace;
	cwd: string;
	agentDir: string;
	host: Host;
	/** The pi that the user runs, where `host` is a downloaded one. It knows where their packages are. */
	installed?: Host;
	/** `none` where the folder has no extensions or settings of its own. */
	project: Trust | "none";
}

interface Located extends Omit<Setting, "project"> {
	trust: Trust;
	/** Why the stored trust cannot be read. */
	trustError?: unknown;
}

/** `standIn` is used where no pi is found. */
export async function locate(options: CheckOptions, standIn?: Host): Promise<Located> {
	const disk = new Disk();
	const workspace = { disk, useCache: options.cache !== false };
	const cwd = disk.real(resolve(options.cwd ?? "."));
	const named = options.pi ? await hostNamed(workspace, options.pi, cwd, options.onProgress) : undefined;
	// Trust is the answer of the user's own pi, never the target's.
	const own =
		named && !named.downloaded && options.approve !== undefined ? undefined : await hostOnPath(workspace, cwd);
	const agentDir = agentDirOf(named ?? own ?? identityOf(undefined), cwd, options.agentDir);
	const given = options.approve ?? (own && !hasTrust(own) ? true : undefined);
	let trust: Trust = "undecided";
	let trustError: unknown;
	try {
		if (given === undefined) trust = storedTrust(disk, agentDir, cwd);
		else trust = given ? "trusted" : "refused";
	} catch (error) {
		trustError = error;
	}

	const dependency = findPackage(disk, cwd, PI_PACKAGE);
	const installed = (trust === "trusted" && dependency && hostInFolder(disk, dependency)) || own;
	const host = named ?? installed ?? standIn;
	if (!host && dependency)
		throw new CannotCheck(
			"The only pi here is the project's own dependency, and the project is not trusted.",
			"Pass --approve to run it, or `--pi latest` to use a downloaded copy.",
		);
	if (!host) throw noPi();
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

export async function resolveSetting(options: CheckOptions, standIn?: Host): Promise<Setting> {
	const { trust, trustError, ...located } = await locate(options, standIn);
	const { host, workspace, cwd } = located;
	if (trustError) throw trustError;
	if (!valid(host.version) || lt(host.version, OLDEST_LOADABLE_PI)) {
		throw new CannotCheck(
			`${host.path} is pi ${host.version}, and the oldest that can be loaded is ${OLDEST_LOADABLE_PI}.`,
			"Upgrade pi, or pass `--pi latest` to see what an upgrade would break.",
		);
	}
	return { ...located, project: hasProjectExtensions(workspace.disk, host, cwd) ? trust : "none" };
}

export function hasTrust(host: Host): boolean {
	return !valid(host.version) || !lt(host.version, FIRST_PI_WITH_TRUST);
}

/** pi's `engines.node` is a plain lower bound. */
export function canRun(host: Host): boolean {
	const oldestNode = valid(/\d+\.\d+\.\d+/.exec(host.nodeRange ?? "")?.[0] ?? "");
	return host.path !== "" && (!oldestNode || !lt(process.versions.node, oldestNode));
}
