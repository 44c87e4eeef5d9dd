// Finds a pi: by version, by folder, by executable, or on the PATH.
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { CannotCheck } from "../../model/errors.ts";
import { type Host, OLD_PI_PACKAGE, PI_PACKAGE } from "../../model/host.ts";
import { cached, type Workspace } from "../../platform/cached.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside, upwards } from "../../platform/files.ts";
import { manifestIn } from "../../platform/packages.ts";
import { IDENTIFYING, NAME } from "../../platform/self.ts";
import { hostInFolder, identityOf } from "./describe.ts";
import { installationOf } from "./installation.ts";

const LARGEST_SHIM = 64 * 1024;
const RUNS_THE_GATE = /pi-contract-doctor(\.cmd|[\\/]dist[\\/]cli[\\/]main\.js)?["']?\s+run\b/;
/** The shims of pnpm, and of npm on Windows, name the script relative to their own folder. */
const SCRIPT_IN_SHIM = /["' ](\$basedir|%~?dp0%?)?((?:[\\/]|[A-Z]:)[^"'\n]*?\.[cm]?js)\b/g;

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
		if (host) return { ...host, downloaded: true, installation: undefined };
		throw new CannotCheck(`The cached copy of pi ${spec} is damaged.`, `Run \`${NAME} cache --clear\`.`);
	}
	const path = resolve(cwd, spec);
	let host: Host | undefined;
	if (disk.isFolder(path))
		host = [path, join(path, "node_modules", PI_PACKAGE), join(path, "node_modules", OLD_PI_PACKAGE)]
			.map((folder) => hostInFolder(disk, disk.real(folder)))
			.find(Boolean);
	else if (disk.isFile(path)) host = await hostOfExecutable(workspace, path);
	else if (basename(spec) === spec) host = await hostOnPath(workspace, cwd, spec);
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
	const script = disk.size(real) < LARGEST_SHIM ? disk.text(real) : "";
	if (real.endsWith(join("dist", "cli", "main.js")) || RUNS_THE_GATE.test(script)) return undefined;
	for (const [, ownFolder, path = ""] of script.matchAll(SCRIPT_IN_SHIM)) {
		const target = (ownFolder ? dirname(real) : "") + path;
		const shimmed = disk.isFile(target) && hostAround(disk, disk.real(target));
		if (shimmed) return { ...shimmed, command: [file] };
	}
	// A script, or a link to a version manager, stays the same when the pi behind it changes.
	const isPiItself = !script && basename(real) === basename(file);
	const { version, scripts } = await cached(workspace, ["identity", file], (own) => identify(own, file), {
		keep: (identity) => isPiItself && identity.scripts.length === 0,
	});
	if (!version) return undefined;
	const wrapped = scripts.map((started) => hostAround(disk, disk.real(started))).findLast(Boolean);
	if (wrapped) return { ...wrapped, command: [file] };
	// A release archive has pi's package.json beside the binary.
	const manifest = manifestIn(disk, dirname(real));
	const binary = { ...identityOf(manifest?.piConfig && manifest), version, path: real };
	return { ...binary, command: [file], installation: installationOf(disk, binary) };
}

/** Asks an executable for its version. Each Node that it starts on the way tells which script it runs. */
async function identify(disk: Disk, file: string): Promise<{ version?: string; scripts: string[] }> {
	disk.watch(file);
	const { run } = await import("../../platform/run.ts");
	const tell = `--import=data:text/javascript,console.error('script:'+process.argv[1])`;
	const env = { ...process.env, [IDENTIFYING]: "1", NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} ${tell}` };
	const { status, stdout, stderr } = await run(file, ["--version"], { seconds: 20, env });
	const output = status === 0 ? `${stdout}\n${stderr}` : "";
	return { version: /^\d+\.\d+\.\d+(-[\w.]+)?$/m.exec(output)?.[0], scripts: output.match(/(?<=^script:).+/gm) ?? [] };
}
