// Runs the doctor's executable in a child process, so that no check can block or crash the session.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { IN_SESSION } from "../engine/options.ts";
import { expandHome } from "../inputs/host/trust.ts";
import { CannotCheck } from "../model/errors.ts";
import { isError } from "../model/finding.ts";
import { type ExtensionReport, type Report, summaryOf } from "../model/report.ts";
import { NAME, ownFile } from "../platform/self.ts";
import { didYouMean } from "../util/spelling.ts";
import { shorten } from "../util/text.ts";
import type { Request } from "./arguments.ts";
import { runProgram } from "./program.ts";
import { locationOf, nodeExecutable, type RunningPi } from "./running-pi.ts";

interface Run {
	cwd: string;
	signal?: AbortSignal;
	onErrorLine?: (line: string) => void;
}

/** The report is about the named extensions alone. It runs the project's code: call it in a trusted project only. */
export async function runCheck(request: Request, running: RunningPi, run: Run): Promise<Report> {
	const { extensions: names, since, pi = locationOf(running) } = request;
	const pathOf = (name: string): string => resolve(run.cwd, expandHome(name));
	// A bare word is an id, even where a folder has the same name.
	const arePaths = names.every((name) => /[\\/.]/.test(name) && existsSync(pathOf(name)));
	const options = ["--approve", `--pi=${pi}`, ...(since === undefined ? [] : [`--since=${since}`])];
	const report = await runDoctor([...options, ...(arePaths ? names.map(pathOf) : [])], run);
	if (arePaths) return report;

	const isNamed = ({ id, entry, package: info }: ExtensionReport, name: string): boolean =>
		[id, info?.name, info?.source].includes(name) || pathOf(entry) === pathOf(name);
	const unknown = names.find((name) => !report.extensions.some((extension) => isNamed(extension, name)));
	if (unknown !== undefined) {
		const ids = report.extensions.map(({ id }) => id);
		throw new CannotCheck(
			`No extension here is called "${unknown}".`,
			didYouMean(unknown, ids) ?? `Give an extension's path, or one of: ${shorten(ids.join(", "), 500)}`,
		);
	}
	const others = report.extensions.filter((extension) => !names.some((name) => isNamed(extension, name)));
	return without(report, new Set(others.map(({ id }) => id)));
}

/** The others were checked too, because an extension can clash with them or require them. */
function without(report: Report, ids: Set<string>): Report {
	const extensions = report.extensions.filter(({ id }) => !ids.has(id));
	const findings = report.findings.filter(({ extension }) => extension !== null && !ids.has(extension));
	const error = extensions.some(({ verdict }) => verdict === "unchecked") ? report.error : undefined;
	return {
		...report,
		ok: !error && (report.ok || !findings.some(isError)),
		summary: summaryOf(extensions, findings, 0),
		extensions,
		findings,
		skipped: report.skipped.filter(({ check }) => !ids.has(check)),
		error,
	};
}

/** For completion. It runs no extension code, so it needs no trust. */
export async function listIds(running: RunningPi, cwd: string): Promise<string[]> {
	const report = await runDoctor(["--static", `--pi=${locationOf(running)}`], { cwd }).catch(() => undefined);
	return report?.extensions.map(({ id }) => id) ?? [];
}

async function runDoctor(args: string[], run: Run): Promise<Report> {
	const command = [ownFile("dist/cli/main.js"), "doctor", "--json", ...args];
	const env = { ...process.env, [IN_SESSION]: "1" };
	const { stdout, complaint, isMissing } = await runProgram(nodeExecutable(), command, { ...run, env });
	run.signal?.throwIfAborted();
	if (isMissing)
		throw new CannotCheck("The check needs Node, and none is on the PATH.", "Install Node 22.19 or later.");
	let report: Report;
	try {
		report = JSON.parse(stdout);
	} catch {
		throw new CannotCheck(
			`The check ended without a report: ${shorten(complaint, 1000)}`,
			`Run \`${NAME}\` in a terminal to see all of its output.`,
		);
	}
	if (!report.pi && report.error) throw new CannotCheck(report.error.message, report.error.advice);
	return report;
}
