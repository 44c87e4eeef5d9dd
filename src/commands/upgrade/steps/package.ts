// Moves a package to another release, with pi's own `install`.
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasTrust } from "../../../engine/setting.ts";
import { hasEdits, headOf } from "../../../inputs/published/git.ts";
import { listsSource, replaceSource } from "../../../inputs/settings.ts";
import { CannotCheck } from "../../../model/errors.ts";
import { agentDirVariable } from "../../../model/host.ts";
import { Disk } from "../../../platform/disk.ts";
import { manifestIn } from "../../../platform/packages.ts";
import { redact } from "../../../util/secrets.ts";
import { oneLine } from "../../../util/text.ts";
import { clearMovedAside, runInstaller } from "./programs.ts";
import { type PackageStep, type Site, type StepKind, wasKilled } from "./step.ts";

export const packageStep: StepKind<PackageStep> = {
	describe: ({ name, from, reinstall }) => reinstall ?? `${name}, as its repaired copy ${from}`,
	async apply(step, site) {
		if (step.newId !== step.oldId) await install(step, step.install, step.newId, site);
		await replaceSource(step.file, sourcesOf(step), step.to);
	},
	async isEditedSince(step, _site, ending) {
		if (!listsSource(step.file, sourcesOf(step))) return true;
		if (ending !== "done") return false;
		const id = await installedId(step);
		const hasMovedOn = id !== undefined && id !== step.newId && id !== step.oldId;
		// pi resets a clone to the commit that it installs.
		return hasMovedOn || (!isFromNpm(step) && (await hasEdits(step.folders[0] ?? "")));
	},
	async revert(step, site, ending) {
		const { reinstall, oldId, newId } = step;
		const isMidway = wasKilled(ending) && newId !== oldId;
		const hadLeftovers = isMidway && clearLeftovers(step);
		const isIntact = !hadLeftovers && ending !== "reverting" && (await installedId(step)) === oldId;
		if (reinstall && oldId && newId !== oldId && !isIntact) {
			// npm would take a half-written package for a whole one.
			if (isMidway && isFromNpm(step)) rmSync(step.folders[0] ?? "", { recursive: true, force: true });
			await install(step, reinstall, oldId, site);
		}
		await replaceSource(step.file, sourcesOf(step), step.from);
	},
};

export function piInstallArguments(source: string, isLocal: boolean): string[] {
	return ["install", source, ...(isLocal ? ["-l"] : [])];
}

/** Every source that the entry has at some moment of the step. */
function sourcesOf({ from, to, install, reinstall }: PackageStep): string[] {
	return [from, to, install, ...(reinstall ? [reinstall] : [])];
}

function isFromNpm({ install }: PackageStep): boolean {
	return install.startsWith("npm:");
}

async function installedId(step: PackageStep): Promise<string | undefined> {
	const folder = step.folders.find((candidate) => existsSync(candidate));
	if (!folder) return undefined;
	return isFromNpm(step) ? manifestIn(new Disk(), folder)?.version : headOf(folder);
}

async function install(step: PackageStep, source: string, id: string, site: Site): Promise<void> {
	const pi = await site.findPi();
	if (!pi) throw new CannotCheck(`There is no pi to install ${source} with.`, "Install pi, then try again.");
	site.onProgress?.(`Installing ${redact(oneLine(source))}…`);
	// pi would add a second entry beside a local copy, and an older pi would keep the old source.
	await replaceSource(step.file, sourcesOf(step), source);
	const args = piInstallArguments(source, step.isLocal);
	const trust = hasTrust(pi) ? [site.isTrusted ? "--approve" : "--no-approve"] : [];
	const env = { ...process.env, [agentDirVariable(pi)]: site.agentDir };
	await runInstaller([...pi.command, ...args, ...trust], { cwd: site.cwd, env }, [pi.appName, ...args]);
	const installed = await installedId(step);
	if (installed !== id)
		throw new CannotCheck(`pi installed ${installed ?? "nothing"} for ${source}.`, "Check pi's `npmCommand` setting.");
}

/** Returns whether npm was stopped in the middle of its work. */
function clearLeftovers(step: PackageStep): boolean {
	if (isFromNpm(step)) return clearMovedAside(join(dirname(step.file), "npm/node_modules"));
	const [clone = ""] = step.folders;
	rmSync(join(clone, ".git/index.lock"), { force: true });
	return clearMovedAside(join(clone, "node_modules"));
}
