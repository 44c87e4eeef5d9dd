// Replaces pi, in the way that it was installed.
import { existsSync, lstatSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { CannotCheck } from "../../../model/errors.ts";
import { activateRelease } from "./managed.ts";
import { clearMovedAside, runInstaller } from "./programs.ts";
import { type PiInstaller, type PiRelease, type PiStep, type Site, type StepKind, wasKilled } from "./step.ts";

type ByCommand = Extract<PiInstaller, { by: "command" }>;

export const piStep: StepKind<PiStep> = {
	describe: ({ from }) => `pi ${from.version}`,
	apply: ({ from, to, installer }, site) => replacePi(installer, from, to, site),
	async isEditedSince({ from, to }, site, ending) {
		const version = (await site.findPi())?.version;
		return ending === "done" && version !== undefined && version !== from.version && version !== to.version;
	},
	async revert({ from, to, installer }, site, ending) {
		// Only npm works in place. The other package managers swap in a finished folder.
		const modules = wasKilled(ending) && installer.by === "command" ? installer.modules : undefined;
		const folders = modules ? [from, to].map(({ name }) => join(modules, name)) : [];
		const hadLeftovers = folders.filter((folder) => clearMovedAside(dirname(folder), basename(folder))).length > 0;
		if (!hadLeftovers && ending !== "reverting" && (await site.findPi())?.version === from.version) return;
		// npm would take a half-written pi for a whole one.
		for (const folder of folders) rmSync(folder, { recursive: true, force: true });
		if (modules) clearDeadLink(join(modules, "../../bin/pi"));
		await replacePi(installer, to, from, site);
	},
};

/** A release under another package name needs the old one gone, because both own the `pi` command. */
export function commandsFor({ install, remove }: ByCommand, from: PiRelease, to: PiRelease): string[][] {
	const values = { packageName: to.name, version: to.version, installSpec: `${to.name}@${to.version}` };
	const filled = install.map((word) =>
		word.replace(/\{(packageName|version|installSpec)\}/g, (_, name: keyof typeof values) => values[name]),
	);
	return remove && from.name !== to.name ? [[...remove, from.name], filled] : [filled];
}

async function replacePi(installer: PiInstaller, from: PiRelease, to: PiRelease, site: Site): Promise<void> {
	site.onProgress?.(`Installing pi ${to.version}…`);
	if (installer.by === "installer") await activateRelease(installer.root, to, site);
	else {
		const [install = [], remove] = commandsFor(installer, from, to).reverse();
		// After a kill it may be gone already. If it is really in the way, the install says so.
		if (remove) await runInstaller(remove, { cwd: homedir() }).catch(() => {});
		await runInstaller(install, { cwd: homedir() });
	}
	const found = (await site.findPi())?.version;
	if (found !== to.version)
		throw new CannotCheck(
			`After the install, pi is ${found ?? "not found"} and not ${to.version}.`,
			"Check which pi is first on the PATH.",
		);
}

/** npm refuses to overwrite a link that no package owns. */
function clearDeadLink(link: string): void {
	if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() && !existsSync(link)) rmSync(link);
	clearMovedAside(dirname(link), basename(link));
}
