// Checks the set-up, and decides whether pi starts and with which extensions.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { outcomeOf } from "../../engine/pipeline.ts";
import { registryAt, registryFile } from "../../engine/registries.ts";
import { resolveSetting, type Setting } from "../../engine/setting.ts";
import { expandHome } from "../../inputs/host/trust.ts";
import { watchLibraries } from "../../inputs/sources/libraries.ts";
import { type Fault, isError, leavesOut } from "../../model/finding.ts";
import type { CacheEntry } from "../../platform/cache.ts";
import type { PiArguments } from "./arguments.ts";
import type { LaunchOptions, Permit, Refusal } from "./launch.ts";
import { permitFor } from "./permit.ts";
import { refuseBrokenCore, refuseStrays } from "./refusals.ts";

export async function decide(
	options: LaunchOptions,
	args: PiArguments,
	pass: CacheEntry<Permit>,
): Promise<Permit | Refusal> {
	const settingWith = (approve?: boolean): Promise<Setting> =>
		resolveSetting({ ...options, asTyped: true, offline: args.has("--offline"), agentDir: args.agentDir, approve });
	let setting = await settingWith(args.approve ?? options.approve);
	const mustAsk = setting.project === "undecided" && (await hasCoreContract(setting));
	if (mustAsk) {
		const message = "This project has a core extension, and pi does not trust the project yet.";
		const answer = await options.ask?.(`${message} Trusting it lets its code run.\nTrust ${setting.cwd} for this run?`);
		if (answer === undefined)
			return {
				start: false,
				message,
				advice: "Pass --approve or --no-approve after --, or save a decision with /trust in pi.",
			};
		setting = await settingWith(answer);
	}

	const named = namedPaths(setting, args);
	const configured = setting.project === "trusted" ? "all" : "user";
	const outcome = await outcomeOf(
		{ ...setting, installed: undefined },
		{ paths: [...named.values()], configured, runsCode: true, isolated: false, isStart: true },
	);
	const refusal = refuseBrokenCore(outcome) ?? (await refuseStrays(outcome, options));
	if (refusal) return refusal;

	const permit = permitFor(outcome, args, named);
	// A failure is always tried again, and an answer holds for one run.
	const hasFailure = outcome.faults.some(([, fault]) => isFailure(fault));
	const { extensions, missingPackages } = outcome.facts;
	if (hasFailure || mustAsk || missingPackages.length > 0) return permit;
	const { disk } = setting.workspace;
	watchLibraries(
		disk,
		extensions.flatMap(({ sources }) => sources.flatMap(({ libraries }) => libraries)),
	);
	pass.write({ value: permit, stamps: disk.stamps });
	return permit;
}

/** What a load showed may come from the surroundings, such as a service that is down. */
function isFailure(fault: Fault): boolean {
	return isError(fault) && (leavesOut(fault) || fault.evidence === "observed");
}

/** The path of each `-e` value. pi reports a missing one itself. */
function namedPaths({ cwd, workspace }: Setting, args: PiArguments): Map<string, string> {
	const pairs = args.extensionPaths.map(
		(value) => [value, resolve(cwd, value.startsWith("file://") ? fileURLToPath(value) : expandHome(value))] as const,
	);
	return new Map(pairs.filter(([, path]) => workspace.disk.exists(path)));
}

async function hasCoreContract(setting: Setting): Promise<boolean> {
	const [registry] = await registryAt(setting, registryFile(setting, "project"), "project");
	return !!registry?.contracts.some(({ failureMode }) => failureMode === "fatal");
}
