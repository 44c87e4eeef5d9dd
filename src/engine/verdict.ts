// Runs the checks on the facts, and decides each extension's verdict and the whole report's.

import lte from "semver/functions/lte.js";
import { checkSetUp } from "../checks/index.ts";
import type { Charged } from "../checks/input.ts";
import { CODES } from "../model/codes/index.ts";
import { type Examined, failureModeOf, registrationsOf } from "../model/extension.ts";
import type { Verdict } from "../model/finding.ts";
import { type ChangeKind, type Fault, isError } from "../model/finding.ts";
import { type ExtensionReport, type Report, summaryOf } from "../model/report.ts";
import { relativePath } from "../platform/files.ts";
import { redact, withoutSecrets } from "../util/secrets.ts";
import type { Facts } from "./facts.ts";
import { toFindings } from "./findings.ts";
import { gapIn, unbuiltIn } from "./gaps.ts";
import type { CheckOptions } from "./options.ts";

const POINTS: Record<ChangeKind, number> = { removed: 100, renamed: 50, deprecated: 25, changed: 10 };

export interface Outcome {
	facts: Facts;
	faults: Charged[];
	report: Report;
}

export function faultsOf(faults: Charged[], extension: Examined | undefined): Fault[] {
	return faults.flatMap(([owner, fault]) => (owner === extension ? [fault] : []));
}

export function extensionsWith({ facts, faults }: Outcome, test: (fault: Fault) => boolean): Examined[] {
	return facts.extensions.filter((extension) => faultsOf(faults, extension).some(test));
}

export function judge(facts: Facts): Outcome {
	const { setting, extensions, host } = facts;
	const { options, cwd, workspace } = setting;
	for (const extension of extensions) extension.unchecked &&= redact(extension.unchecked);
	const checked = checkSetUp(facts);
	const faults = checked.faults.filter((charged) => isWanted(facts, charged));
	const reports = extensions.map((extension) => reportOn(extension, faultsOf(faults, extension), cwd));
	const findings = toFindings(faults, extensions, cwd, (file) => workspace.disk.size(file));
	const fails = faults.some((charged) => failsTheCheck(options, charged));
	const unchecked = extensions.filter(
		(extension, index) => extension.unchecked && reports[index]?.verdict !== "broken",
	);
	const error = facts.obstacle ?? (fails ? undefined : gapIn(facts, unchecked));
	const report: Report = {
		schemaVersion: 1,
		ok: !fails && !error,
		pi: { name: host.name, version: host.version, path: host.path },
		summary: summaryOf(reports, findings, checked.ignored),
		extensions: reports,
		findings,
		skipped: [
			...facts.skipped,
			...unbuiltIn(facts),
			...facts.discovery.settingsErrors.map((reason) => ({ check: "settings", reason })),
			...extensions.flatMap(({ id, unchecked: reason }) => (reason ? [{ check: id, reason }] : [])),
		],
		error,
	};
	// The gate words its refusals from the faults.
	const redacted = faults.map(
		([extension, fault]): Charged => [extension, { ...fault, message: redact(fault.message) }],
	);
	return { facts, faults: redacted, report: withoutSecrets(report) };
}

function isWanted({ setting, job }: Facts, [extension, fault]: Charged): boolean {
	// Someone who names a path wants to know about its code, not about contracts that it could have.
	if (fault.code === "uncontracted") return job.configured !== "none" && extension?.scope !== "path";
	const { since } = setting.options;
	// What this pi lacks stays a fault, however long ago it went.
	const date = !isError(fault) && CODES[fault.code].isDated ? fault.change?.version : undefined;
	return !(since && date && lte(date, since));
}

function failsTheCheck({ failOn, strict }: CheckOptions, [extension, fault]: Charged): boolean {
	const isSeriousEnough = isError(fault) || (failOn === "warning" && fault.severity === "warning");
	const mustWork = !!strict || !extension || failureModeOf(extension) !== "degrade";
	return isSeriousEnough && mustWork;
}

function verdictOn({ unchecked, loads }: Examined, serious: Fault[]): Verdict {
	if (serious.some(isError)) return "broken";
	if (unchecked) return "unchecked";
	if (serious.length > 0) return "at-risk";
	return loads ? "ok" : "unchecked";
}

function reportOn(extension: Examined, faults: Fault[], cwd: string): ExtensionReport {
	const { id, path, scope, contract, loads } = extension;
	const serious = faults.filter(({ severity }) => severity !== "note");
	const changes = new Map(
		serious.flatMap(({ symbol, change }) => (change ? [[`${symbol} ${change.version}`, POINTS[change.kind]]] : [])),
	);
	const { root: _root, ...info } = extension.package ?? { root: "" };
	const failureMode = failureModeOf(extension);
	return {
		id,
		entry: relativePath(cwd, path),
		scope,
		package: "name" in info ? info : undefined,
		contract:
			contract && failureMode
				? {
						failureMode,
						piRange: contract.piRange,
						contractVersion: contract.contractVersion,
						registry: relativePath(cwd, contract.registry.file),
					}
				: null,
		verdict: verdictOn(extension, serious),
		score: [...changes.values()].reduce((sum, points) => sum + points, 0),
		registrations: registrationsOf(extension),
		rehearsed: extension.rehearsed,
		loadMs: loads?.length ? loads.reduce((sum, { ms }) => sum + ms, 0) : null,
	};
}
