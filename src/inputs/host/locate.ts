// Finds a pi: by version, by folder, by executable, or on the PATH.
import { readFileSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { CannotCheck } from "../../model/errors.ts";
import { type Host, PI_PACKAGE } from "../../model/host.ts";
import { cached, type Workspace } from "../../platform/cached.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside, upwards } from "../../platform/files.ts";
import { manifestIn } from "../../platform/packages.ts";
import { IDENTIFYING, NAME } from "../../platform/self.ts";
import { hostInFolder, identityOf } from "./describe.ts";

const LARGEST_SHIM = 64 * 1024;

export function noPi(): CannotCheck {
	return new CannotCheck(
		"pi was not found on the PATH.",
		`Install it with \`npm install -g ${PI_PACKAGE}\`, or pass \`--pi latest\` to check against a downloaded copy.`,
	);
}

/** The pi that `--pi` names. */
export async function hostNamed(
	workspace: Workspace,
	spec: string,
	cwd: string,
	onProgress?: (line: string) => void,
): Promise<Host> {
	const { disk } = workspace;
	if (/^(latest|v?\d+\.\d+\.\d+(-[\w.]+)?)$/.test(spec)) {
		const { downloadLoadablePi } = await import("./download.ts");
		const host = hostInFolder(disk, await downloadLoadablePi(spec, onProgress));
		if (host) return { ...host, downloaded: true };
		throw new CannotCheck(`The cached copy of pi ${spec} is damaged.`, `Run \`${NAME} cache --clear\`.`);
	}
	const path = resolve(cwd, spec);
	const inFolder = (): Host | undefined =>
		hostInFolder(disk, disk.real(path)) ?? hostInFolder(disk, disk.real(join(path, "node_modules", PI_PACKAGE)));
	const host = disk.isFolder(path)
		? inFolder()
		: disk.isFile(path)
			? await hostOfExecutable(workspace, path)
			: basename(spec) === spec && (await hostOnPath(workspace, cwd, spec));
	if (host) return host;
	throw new CannotCheck(
		`--pi ${spec} is not a pi${disk.exists(path) ? "" : ": nothing is there"}.`,
		"Give a full version such as 1.12.0, `latest`, the folder that holds pi's package.json, or its executable.",
	);
}

/** The user's own pi. One in the project's node_modules is project code, even where npm has put it on the PATH. */
export async function hostOnPath(workspace: Workspace, cwd: string, command = "pi"): Promise<Host | undefined> {
	const projectModules = [...upwards(cwd)].map((folder) => join(folder, "node_modules"));
	const folders = (process.env.PATH ?? "")
		.split(delimiter)
		.filter((folder) => isAbsolute(folder) && !projectModules.some((modules) => isInside(modules, folder)));
	const names = process.platform === "win32" ? [`${command}.exe`, `${command}.cmd`] : [command];
	for (const file of folders.flatMap((folder) => names.map((name) => join(folder, name)))) {
		const host = workspace.disk.isFile(file) && (await hostOfExecutable(workspace, file));
		if (host) return host;
	}
	return undefined;
}

function hostAround(disk: Disk, script: string): Host | undefined {
	for (const folder of [...upwards(dirname(script))].slice(0, 4)) {
		const host = hostInFolder(disk, folder);
		if (host) return host;
	}
	return undefined;
}

/** Undefined for anything that is no pi, and for a wrapper that leads back to the doctor. */
async function hostOfExecutable(workspace: Workspace, file: string): Promise<Host | undefined> {
	const { disk } = workspace;
	const real = disk.real(file);
	const linked = /\.[cm]?js$/.test(real) && hostAround(disk, real);
	if (linked) return linked;
	const text = disk.size(real) < LARGEST_SHIM ? readFileSync(real, "latin1") : "";
	if (
		real.endsWith(join("dist", "cli", "main.js")) ||
		new RegExp(`${NAME}(\\.cmd|[\\\\/]dist[\\\\/]cli[\\\\/]main\\.js)?["']?\\s+run\\b`).test(text)
	)
		return undefined;
	// The shims of pnpm, and of npm on Windows, name the script relative to themselves.
	for (const [, relative, script = ""] of disk.size(real) < LARGEST_SHIM
		? disk.text(real).matchAll(/["' ](\$basedir|%~?dp0%?)?((?:[\\/]|[A-Z]:)[^"'\n]*?\.[cm]?js)\b/g)
		: []) {
		const path = (relative ? dirname(real) : "") + script;
		const shimmed = disk.isFile(path) && hostAround(disk, disk.real(path));
		if (shimmed) return { ...shimmed, command: [file] };
	}
	const version = await cached(workspace, ["version", file], (own) => versionOf(own, file), { keep: () => !text });
	// A release archive has pi's package.json beside the binary.
	const manifest = manifestIn(disk, dirname(real));
	return version ? { ...identityOf(manifest?.piConfig && manifest), version, path: real, command: [file] } : undefined;
}

async function versionOf(disk: Disk, file: string): Promise<string | undefined> {
	disk.watch(file);
	const { run } = await import("../../platform/run.ts");
	const { status, stdout, stderr } = await run(file, ["--version"], {
		seconds: 20,
		env: { ...process.env, [IDENTIFYING]: "1" },
	});
	return status === 0 ? /^\d+\.\d+\.\d+(-[\w.]+)?$/m.exec(`${stdout}\n${stderr}`.replaceAll("\r", ""))?.[0] : undefined;
}
