// Tells how the user's pi can be replaced, or why the user must do that.
import { accessSync, constants } from "node:fs";
import { dirname, join } from "node:path";
import type { Setting } from "../../engine/setting.ts";
import { hostInFolder } from "../../inputs/host/describe.ts";
import { hostOnPath } from "../../inputs/host/locate.ts";
import { readSettings } from "../../inputs/settings.ts";
import { type Host, OLD_PI_PACKAGE, PI_PACKAGE } from "../../model/host.ts";
import { Disk } from "../../platform/disk.ts";
import type { PiInstaller } from "./steps/step.ts";

type ByCommand = Extract<PiInstaller, { by: "command" }>;

/** Why the doctor does not install it, with the command that does where one is known. */
export interface ByHand {
	by: "hand";
	reason: string;
	command?: ByCommand;
}

const SPEC = "{installSpec}";

const GLOBAL: Record<"pnpm" | "yarn" | "bun", ByCommand> = {
	pnpm: { by: "command", install: ["pnpm", "add", "-g", "--ignore-scripts", SPEC], remove: ["pnpm", "remove", "-g"] },
	yarn: {
		by: "command",
		install: ["yarn", "global", "add", "--ignore-scripts", SPEC],
		remove: ["yarn", "global", "remove"],
	},
	bun: { by: "command", install: ["bun", "add", "-g", "--ignore-scripts", SPEC], remove: ["bun", "remove", "-g"] },
};

const VERSION_MANAGERS = {
	mise: ["mise", "use", "-g", "pi@{version}"],
	volta: ["volta", "install", SPEC],
	asdf: ["asdf", "install", "pi", "{version}"],
};

export function isPiItself({ name }: Host): boolean {
	return name === PI_PACKAGE || name === OLD_PI_PACKAGE;
}

export function installerOf({ host, agentDir }: Setting): PiInstaller | ByHand {
	const byHand = (reason: string, install?: string[]): ByHand => ({
		by: "hand",
		reason,
		command: install && { by: "command", install },
	});
	if (host.downloaded) return byHand("This pi is a copy in the doctor's cache.");
	const { npmCommand, selfUpdateCommand } = readSettings(join(agentDir, "settings.json"));
	const configured = process.env.PI_SELF_UPDATE_COMMAND?.match(/\S+/g) ?? selfUpdateCommand ?? [];
	if (configured.some((word) => /\{(version|installSpec)\}/.test(word))) return { by: "command", install: configured };
	if (configured.length > 0)
		return byHand(
			"Your selfUpdateCommand has no {version} or {installSpec}, so it cannot choose a release.",
			configured,
		);
	if (!isPiItself(host)) return byHand(`${host.name} is a fork of pi.`);

	const { installation } = host;
	switch (installation?.by) {
		case "installer":
			return installation;
		case "npm":
			return withNpm(host, npmCommand?.length ? npmCommand : ["npm"], installation.prefix);
		case "pnpm":
		case "yarn":
		case "bun":
			return GLOBAL[installation.by];
		case "version-manager":
			return byHand(`${installation.manager} manages this pi.`, VERSION_MANAGERS[installation.manager]);
		case "project":
			return byHand("This pi is a project's dependency.", ["npm", "install", "--prefix", installation.folder, SPEC]);
		case "nix":
			return byHand("Nix manages this pi, and your Nix configuration decides its release.");
		case "homebrew":
			return byHand("Homebrew manages this pi, and cannot install a chosen release.");
		case "binary":
			return byHand("This pi is a standalone binary. Get it from https://github.com/earendil-works/pi/releases.");
		default:
			return byHand("It is not known how this pi was installed.");
	}
}

function withNpm({ path }: Host, configured: string[], prefix: string): ByCommand | ByHand {
	// A setting that names another package manager is for pi's packages, and npm still owns pi.
	const npm = configured.some((word) => /(^|[\\/])(pnpm|bun|yarn)(\.\w+)?$/.test(word)) ? ["npm"] : configured;
	const here = ["-g", "--prefix", prefix];
	const command: ByCommand = {
		by: "command",
		install: [...npm, "install", ...here, "--ignore-scripts", SPEC],
		remove: [...npm, "uninstall", ...here],
		modules: dirname(dirname(path)),
	};
	try {
		accessSync(dirname(path), constants.W_OK);
		return command;
	} catch {
		return { by: "hand", reason: `You cannot write to ${dirname(path)}.`, command };
	}
}

/** The pi that `installer` has put in place. Where that is the one on the PATH, it starts through its launcher. */
export async function installedBy(installer: PiInstaller | undefined, cwd: string): Promise<Host | undefined> {
	const disk = new Disk();
	const typed = await hostOnPath({ disk, useCache: false }, cwd);
	const modules = installer?.by === "installer" ? currentModules(disk, installer.root) : installer?.modules;
	if (!modules) return typed;
	const placed = [PI_PACKAGE, OLD_PI_PACKAGE].map((name) => hostInFolder(disk, disk.real(join(modules, name))));
	const host = placed.find(Boolean);
	return typed?.path === host?.path ? typed : host;
}

function currentModules(disk: Disk, root: string): string {
	return join(root, "releases", disk.text(join(root, "current-version")).trim(), "node_modules");
}
