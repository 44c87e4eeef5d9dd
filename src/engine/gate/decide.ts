// Checks the set-up, and decides whether pi starts and with which extensions.
import { resolve } from "node:path";
import { expandHome } from "../../inputs/host/trust.ts";
import { type Examined, enabledPaths, failureModeOf } from "../../model/extension.ts";
import { type Fault, isError, leavesOut, stopsPi } from "../../model/finding.ts";
import { oneLine, shorten } from "../../model/text.ts";
import type { CacheEntry } from "../../platform/cache.ts";
import { isInside } from "../../platform/files.ts";
import { NAME } from "../../platform/self.ts";
import { outcomeOf } from "../check.ts";
import { registryAt, registryFile } from "../registries.ts";
import { hasTrust, type Setting, settle } from "../setting.ts";
import { faultsOf, type Outcome } from "../verdict.ts";
import type { PiArguments } from "./arguments.ts";
import type { LaunchOptions, Permit, Refusal } from "./plan.ts";

export async function decide(
	options: LaunchOptions,
	args: PiArguments,
	pass: CacheEntry<Permit>,
): Promise<Permit | Refusal> {
	const agentDir = args.named("--agent-dir").at(-1)?.value;
	let approve = args.approve ?? options.approve;
	let setting = await settle({ ...options, agentDir, approve });
	const mustAsk = setting.project === "undecided" && (await hasCoreContract(setting));
	if (mustAsk) {
		const message = "This project has a core extension, and pi does not trust the project yet.";
		approve = await options.ask?.(`${message} Trusting it lets its code run.\nTrust ${setting.cwd} for this run?`);
		if (approve === undefined)
			return { start: false, message, advice: "Pass --approve or --no-approve, or save a decision with /trust in pi." };
		setting = await settle({ ...options, agentDir, approve });
	}
	const { host, project, cwd, workspace } = setting;
	// pi reports a missing -e path itself.
	const named = new Map(
		args.extensionPaths
			.map((value) => [value, resolve(cwd, expandHome(value))] as const)
			.filter(([, path]) => workspace.disk.exists(path)),
	);
	const outcome = await outcomeOf(
		{ ...setting, installed: undefined },
		{ paths: [...named.values()], configured: project === "trusted" ? "all" : "user", runsCode: true, isolated: false },
	);
	const { facts, faults } = outcome;
	if (facts.obstacle) return { start: false, ...facts.obstacle };

	const having = (test: (fault: Fault) => boolean): Examined[] =>
		facts.extensions.filter((extension) => faultsOf(faults, extension).some(test));
	const brokenCore = facts.extensions.filter(
		(extension) => failureModeOf(extension) === "fatal" && (extension.unchecked || having(isError).includes(extension)),
	);
	if (brokenCore.length > 0 || faultsOf(faults, undefined).some(isError)) return refusal(outcome, brokenCore);
	const strays = having(stopsPi).filter(({ contract }) => !contract);
	if (strays.length > 0 && !options.skipBroken) {
		const causes = strays.map(
			(extension) =>
				`${extension.id} would stop pi. ${shorten(oneLine(faultsOf(faults, extension).find(stopsPi)?.message ?? ""), 300)}`,
		);
		if (!(await options.ask?.(`${causes.join("\n")}\nStart without ${idsOf(strays)}?`))) {
			return {
				...only(outcome, strays),
				message: `${idsOf(strays)} would stop pi.`,
				advice: "Repair it, or pass --skip-broken to start without it.",
			};
		}
	}

	const leftOut = having(leavesOut);
	const dropped = leftOut.flatMap(enabledPaths);
	const survivors = facts.discovery.entries.filter(({ path, enabled }) => enabled && !dropped.includes(path));
	const droppedPaths = [...named]
		.filter(([, path]) => dropped.some((entry) => isInside(path, entry)))
		.map(([value]) => value);
	const isStillNamed = (entry: string): boolean =>
		[...named].some(([value, path]) => !droppedPaths.includes(value) && isInside(path, entry));
	// A pi from before trust would load a project that the user's own pi does not trust.
	const mustList = dropped.length > 0 || (!hasTrust(host) && project !== "trusted" && project !== "none");
	const listed = [
		...survivors.map(({ path }) => path).filter((path) => !isStillNamed(path)),
		...facts.discovery.builtIns,
	];
	const permit: Permit = {
		command: host.command,
		added: [
			...(approve !== undefined && args.approve === undefined && hasTrust(host)
				? [approve ? "--approve" : "--no-approve"]
				: []),
			...(mustList ? ["-ne", ...listed.flatMap((path) => ["-e", path])] : []),
		],
		droppedPaths,
		droppedFlags: flagsOf(leftOut).filter(
			(flag) => !flagsOf(facts.extensions.filter((extension) => !leftOut.includes(extension))).includes(flag),
		),
		extensions: survivors.map(({ path }) => path),
		leftOut: leftOut.map(({ id }) => id),
		notice: noticeOf(outcome, leftOut, having(isError), mustList && project === "undecided"),
	};
	// A failure is always tried again, and an answer holds for one run.
	const isPass =
		!having((fault) => isError(fault) && leavesOut(fault)).length && !mustAsk && facts.missingPackages.length === 0;
	if (isPass) pass.write({ value: permit, stamps: workspace.disk.stamps });
	return permit;
}

async function hasCoreContract(setting: Setting): Promise<boolean> {
	const [registry] = await registryAt(setting, registryFile(setting, "project"), "project");
	return !!registry?.contracts.some(({ failureMode }) => failureMode === "fatal");
}

function idsOf(extensions: Examined[]): string {
	return extensions.map(({ id }) => id).join(", ");
}

function flagsOf(extensions: Examined[]): string[] {
	const capabilities = extensions.flatMap(({ contract, sources, loads = [] }) => [
		...(contract?.provides ?? []),
		...sources.flatMap(({ registrations }) => registrations.map(({ capability }) => capability)),
		...loads.flatMap(({ registrations }) => registrations),
	]);
	return capabilities
		.filter((capability) => capability.startsWith("flag:"))
		.map((capability) => capability.slice("flag:".length));
}

/** A refusal whose report keeps the errors of these extensions, of the set-up, and of whatever they require. */
function only({ report }: Outcome, extensions: Examined[]): Pick<Refusal, "start" | "report"> {
	const ids = new Set<string | null>([null, ...extensions.map(({ id }) => id)]);
	const needsOthers = report.findings.some(({ code, extension }) => code === "requirement-unmet" && ids.has(extension));
	return {
		start: false,
		report: {
			...report,
			findings: report.findings.filter(
				(finding) => isError(finding) && (ids.has(finding.extension) || (needsOthers && leavesOut(finding))),
			),
		},
	};
}

function refusal(outcome: Outcome, brokenCore: Examined[]): Refusal {
	const unchecked = brokenCore.find((extension) => extension.unchecked);
	const [settingsError] = outcome.facts.discovery.settingsErrors;
	const cause =
		brokenCore.length === 0
			? "The contracts do not hold."
			: `The core extension${brokenCore.length > 1 ? `s ${idsOf(brokenCore)} are` : ` ${idsOf(brokenCore)} is`} ${unchecked ? `unchecked. ${unchecked.unchecked}` : "broken."}`;
	return {
		...only(outcome, brokenCore),
		message: settingsError ? `${cause} pi cannot read ${settingsError}` : cause,
		advice: "Repair it, then start again.",
	};
}

function noticeOf(
	{ faults }: Outcome,
	leftOut: Examined[],
	withErrors: Examined[],
	skipsProject: boolean,
): string | undefined {
	const missing = leftOut.map((extension) => `${extension.id} (${faultsOf(faults, extension).find(leavesOut)?.code})`);
	const faulty = withErrors.filter((extension) => !leftOut.includes(extension));
	const parts = [
		missing.length > 0 && `Started without ${missing.join(", ")}.`,
		skipsProject && "This project's extensions are not loaded either, because it is not trusted yet.",
		faulty.length > 0 && `${idsOf(faulty)} ${faulty.length > 1 ? "have" : "has"} errors on this pi.`,
	].filter(Boolean);
	return parts.length > 0 ? oneLine(`${parts.join(" ")} Run ${NAME} for details.`) : undefined;
}
