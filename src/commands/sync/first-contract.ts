// What goes into the first contract of an extension, or of all the entries of one installed package.
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import gte from "semver/functions/gte.js";
import lt from "semver/functions/lt.js";
import { faultsAcross } from "../../engine/across-releases.ts";
import type { Facts } from "../../engine/facts.ts";
import type { Setting } from "../../engine/setting.ts";
import { entriesAt, isPackage } from "../../inputs/discovery/conventions.ts";
import { shippedHistory } from "../../inputs/surface/target.ts";
import { type Contract, comesWithATool, type FailureMode, REGISTRY_FILE, TOOL_CALL } from "../../model/contract.ts";
import { CannotCheck } from "../../model/errors.ts";
import { type Examined, registrationsOf, type SourceFacts } from "../../model/extension.ts";
import { type Fault, isError } from "../../model/finding.ts";
import { OLDEST_LOADABLE_PI, PI_PACKAGE } from "../../model/host.ts";
import { isPackageSource } from "../../model/package-source.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside, relativePath, upwards } from "../../platform/files.ts";
import { manifestIn, packageAround } from "../../platform/packages.ts";
import { NAME } from "../../platform/self.ts";

export interface Draft {
	group: Examined[];
	/** Without `provides` and `uses`, and with an id that may be taken. */
	contract: Contract;
	/** The failure mode, with the reason for it. */
	mode: string;
}

export const OUTSIDE = "it lies outside the project, and a shared registry must not hold a path on this machine";

/** Undefined where the registry `file` must not name it. */
export async function draftFor(facts: Facts, group: Examined[], file: string): Promise<Draft | undefined> {
	const [first] = group as [Examined];
	const source = first.package?.source;
	if (!source && first.scope === "project" && !isInside(repositoryOf(facts.setting), first.path)) return undefined;
	const [failureMode, mode] = failureModeFor(facts.setting.workspace.disk, group);
	const contract = {
		id: source ? (first.package?.name ?? first.id) : first.id,
		...(source ? { package: source } : { entry: relativePath(dirname(file), first.path) }),
		contractVersion: 1,
		piRange: `>=${await lowestPi(facts, group)}`,
		failureMode,
		requires: [],
	};
	return { group, contract, mode };
}

export function refusePackageSources(paths: string[] = []): void {
	const source = paths.find(isPackageSource);
	if (source)
		throw new CannotCheck(
			`${source} is not installed here, so it has no place for a contract.`,
			"Install it with pi, then run this again without a path. `sync --user` covers your own packages.",
		);
}

/** Where a check will look for the registry of this path. */
export function registryFor({ cwd, host, workspace: { disk } }: Setting, given: string): string {
	const path = resolve(cwd, given);
	if (disk.isFile(path)) return join(dirname(path), REGISTRY_FILE);
	const ofProject = join(path, host.configDir, "extensions");
	const [entry] = entriesAt(disk, path, host.configDir);
	const isProject = !isPackage(disk, path) && !!entry && isInside(ofProject, entry);
	return join(isProject ? ofProject : path, REGISTRY_FILE);
}

/** By its files, as it may be listed by its path and not as a package. */
function isTheDoctors(disk: Disk, { path }: Examined): boolean {
	const real = disk.real(path);
	const root = packageAround(disk, real);
	if (!root || manifestIn(disk, root)?.name !== NAME) return false;
	return real === root || !!manifestIn(disk, root)?.pi?.extensions?.some((entry) => join(root, entry) === real);
}

function repositoryOf({ cwd, workspace }: Setting): string {
	return [...upwards(cwd)].find((outer) => outer !== homedir() && workspace.disk.exists(join(outer, ".git"))) ?? cwd;
}

function failureModeFor(disk: Disk, group: Examined[]): [FailureMode, inWords: string] {
	// The doctor's handlers do block tools, but pi is no less safe without them.
	const verdicts = group.filter((extension) => !isTheDoctors(disk, extension)).flatMap(blocksTools);
	if (verdicts.includes("yes")) return ["fatal", "fatal because it can block tool calls"];
	if (!verdicts.includes("unknown")) return ["degrade", "degrade"];
	return ["degrade", "degrade. Its tool_call handler could not be judged: make it fatal if it is a guard"];
}

function blocksTools(extension: Examined): SourceFacts["blocksTools"][] {
	const isObserved = registrationsOf(extension).includes(TOOL_CALL);
	const handlers = extension.sources
		.flatMap(({ registrations }) => registrations)
		.filter(({ capability }) => capability === TOOL_CALL);
	if (handlers.length === 0 && isObserved) return ["unknown"];
	const verdicts = extension.sources.map((source) => source.blocksTools);
	const mayGuardOthersOnly = !isObserved && handlers.every(comesWithATool);
	return verdicts.map((verdict) => (verdict === "yes" && mayGuardOthersOnly ? "unknown" : verdict));
}

/** Going back from this pi, the last release on which the source has no error that it does not have here. */
async function lowestPi({ host, setting }: Facts, group: Examined[]): Promise<string> {
	// A fork numbers its releases in its own way.
	if (host.name !== PI_PACKAGE) return host.version;
	const known = shippedHistory()
		.releases.map(({ version }) => version)
		.filter((version) => gte(version, OLDEST_LOADABLE_PI));
	const present = group.flatMap(({ sources }) => sources.flatMap(({ faults }) => faults.filter(isError)));
	const isNewError = (fault: Fault): boolean =>
		isError(fault) && !present.some(({ code, symbol }) => code === fault.code && symbol === fault.symbol);
	const timelines: Fault[][][] = [];
	for (const extension of group) timelines.push(await faultsAcross(setting.workspace, extension, known));
	const older = known.filter((version) => lt(version, host.version));
	const lastBroken = older.findLastIndex((_, index) => timelines.some((faults) => faults[index]?.some(isNewError)));
	return older[lastBroken + 1] ?? host.version;
}
