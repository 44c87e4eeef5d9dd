// The costly half of a plan: checks the set-up on both pis, and finds releases for the packages that need one.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import lt from "semver/functions/lt.js";
import valid from "semver/functions/valid.js";
import type { CheckOptions } from "../../engine/options.ts";
import { outcomeOf } from "../../engine/pipeline.ts";
import { resolveSetting, type Setting } from "../../engine/setting.ts";
import type { Outcome } from "../../engine/verdict.ts";
import { CannotCheck } from "../../model/errors.ts";
import { type Host, PI_PACKAGE } from "../../model/host.ts";
import { releasesOf } from "../../platform/npm.ts";
import { checkAfter, checkBefore, destination } from "../move.ts";
import { chooseReleases, type Move, type Selection } from "./choose.ts";
import { isPiItself } from "./installer.ts";
import { type ManagedPackage, managedPackages } from "./packages.ts";
import { UpgradeRecord } from "./record.ts";

export interface Survey extends Move, Selection {
	packages: ManagedPackage[];
}

/** The pi that typing `pi` starts, and what it loads here. */
export async function settingToMove(options: CheckOptions): Promise<Setting> {
	const setting = await resolveSetting({ ...options, paths: [], acceptsOldPi: true, asTyped: true });
	return { ...setting, ownPackage: undefined, project: setting.project === "refused" ? "none" : setting.project };
}

/** `spec` is a version, `latest`, `current` or a folder. A move that leads nowhere gives the current pi itself. */
export async function targetOf(setting: Setting, spec = "latest"): Promise<Host> {
	const { host } = setting;
	if (spec === "latest" && !isPiItself(host))
		throw new CannotCheck(
			`${host.name} is a fork, and pi's releases are not its own.`,
			"Pass --to current, or --to <folder>.",
		);
	if (!/^(latest|current)$/.test(spec) && !valid(spec) && !existsSync(resolve(setting.cwd, spec)))
		throw new CannotCheck(`--to ${spec} names no pi.`, "Give a full version such as 1.12.0, `latest` or `current`.");
	const wanted = spec === "latest" ? await latestFor(host) : spec;
	if (wanted === "current" || wanted.replace(/^v/, "") === host.version) return host;
	const to = await destination(setting, wanted);
	return to.version === host.version ? host : to;
}

async function latestFor({ version }: Host): Promise<string> {
	const { latest = version } = await releasesOf(PI_PACKAGE);
	return lt(latest, version) ? version : latest;
}

export async function checkMove(setting: Setting, to: Host): Promise<Move> {
	const { host, options } = setting;
	options.onProgress?.(`Checking the set-up on pi ${host.version}…`);
	if (to === host) {
		// Where pi stays, the user's own home shows best what is broken.
		const real = assertChecked(await outcomeOf(setting));
		return { before: real, to, unchanged: real };
	}
	const before = assertChecked(await checkBefore(setting, to));
	options.onProgress?.(`Checking it on pi ${to.version}…`);
	return { before, to, unchanged: assertChecked(await checkAfter(before, to)) };
}

export function assertChecked(outcome: Outcome): Outcome {
	const { obstacle, discovery, host } = outcome.facts;
	if (obstacle) throw new CannotCheck(obstacle.message, obstacle.advice);
	const [unreadable] = discovery.settingsErrors;
	if (unreadable)
		throw new CannotCheck(
			`pi ${host.version} cannot read ${unreadable}`,
			"Correct the file. It must be plain JSON. Until then, the packages that it lists are not known.",
		);
	return outcome;
}

export async function survey(move: Move, mostReleases?: number): Promise<Survey> {
	const { facts } = move.before;
	const packages = await managedPackages(facts, new UpgradeRecord(facts.setting.agentDir));
	return { ...move, packages, ...(await chooseReleases(move, packages, mostReleases)) };
}
