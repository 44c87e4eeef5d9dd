// Finds the pi behind an executable: a link to its script, a binary, or a launcher that starts either.
import { readFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { CannotCheck } from "../../model/errors.ts";
import type { Host } from "../../model/host.ts";
import { cached, type Workspace } from "../../platform/cached.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside, upwards } from "../../platform/files.ts";
import { type Answer, ask, destinationOf, type Question, SPY, type Started } from "../../platform/launcher.ts";
import { manifestIn } from "../../platform/packages.ts";
import { ownFile } from "../../platform/self.ts";
import { questionKey } from "../../platform/stamps.ts";
import { oneLine, shorten } from "../../util/text.ts";
import { hostInFolder, identityOf } from "./describe.ts";
import { installationOf } from "./installation.ts";

const LARGEST_SHIM = 64 * 1024;
const RUNS_THE_GATE = /pi-contract-doctor(\.cmd|[\\/]dist[\\/]cli[\\/]main\.js)?["']?\s+run\b/;
/** The shims of pnpm, and of npm on Windows, name the script relative to their own folder. */
const SCRIPT_IN_SHIM = /["' ](\$basedir|%~?dp0%?)?((?:[\\/]|[A-Z]:)[^"'\n]*?\.[cm]?js)\b/g;

interface Executable {
	real: string;
	/** Empty for a binary. */
	text: string;
	command: Host["command"];
}

/**
 * Undefined for anything that is no pi, and for a wrapper that leads back to the doctor.
 * A launcher is asked in `cwd`, and it is an error if it fails.
 */
export async function hostOfExecutable(workspace: Workspace, file: string, cwd: string): Promise<Host | undefined> {
	const { disk } = workspace;
	const real = disk.real(file);
	const linked = /\.[cm]?js$/.test(real) ? hostAround(disk, real) : undefined;
	if (linked && !namesItsRuntime(real)) return linked;
	const executable = executableAt(disk, file);
	if (!linked && (isTheDoctor(real) || RUNS_THE_GATE.test(executable.text))) return undefined;

	const named = linked ?? hostNamedIn(disk, executable);
	const { question, answer } = findWayThrough(executable, cwd);
	const host = await hostBehind(workspace, executable, answer, cwd);
	if (!host && !named) assertDidNotFail(disk, file, answer);
	if (!host) return named;
	if (host.path !== named?.path && !isSettledByFiles(disk, executable, host))
		disk.adopt({ [questionKey(question)]: destinationOf(answer) });
	return { ...host, command: executable.command };
}

function isTheDoctor(script: string): boolean {
	return script.endsWith(join("dist", "cli", "main.js"));
}

/** The next pi on the PATH must not stand in for one that is broken. The doctor itself fails when it is asked. */
function assertDidNotFail(disk: Disk, file: string, { succeeded, output, started }: Answer): void {
	if (succeeded || !output || started.some(({ script }) => script && isTheDoctor(disk.real(script)))) return;
	throw new CannotCheck(
		`${file} --version fails: ${shorten(oneLine(output), 300)}`,
		"Make that command work in this folder, or choose another pi with --pi.",
	);
}

/** Homebrew and Nix write their own Node into the `#!` line. */
function namesItsRuntime(script: string): boolean {
	const line = /^#!.*/.exec(readFileSync(script, "latin1"))?.[0];
	return !!line && !/\benv\b.*\bnode\b/.test(line) && process.platform !== "win32";
}

function executableAt(disk: Disk, file: string): Executable {
	const real = disk.real(file);
	const contents = disk.size(real) < LARGEST_SHIM ? readFileSync(real, "utf8") : "";
	const text = contents.includes("\0") ? "" : contents;
	// The system refuses a script without `#!`, and a shell then runs it itself.
	const needsShell = text && !text.startsWith("#!") && process.platform !== "win32";
	return { real, text, command: needsShell ? ["/bin/sh", file] : [file] };
}

function hostAround(disk: Disk, script: string): Host | undefined {
	for (const folder of [...upwards(dirname(script))].slice(0, 4)) {
		const host = hostInFolder(disk, folder);
		if (host) return host;
	}
	return undefined;
}

/** The one pi whose script a shim spells out. */
function hostNamedIn(disk: Disk, { real, text }: Executable): Host | undefined {
	const scripts = [...text.matchAll(SCRIPT_IN_SHIM)].map(([, own, path = ""]) => (own ? dirname(real) : "") + path);
	const hosts = scripts.flatMap((script) => (disk.isFile(script) && hostAround(disk, disk.real(script))) || []);
	return hosts.every(({ path }) => path === hosts[0]?.path) ? hosts[0] : undefined;
}

function findWayThrough({ command }: Executable, cwd: string): { question: Question; answer: Answer } {
	const put = (...args: string[]): { question: Question; answer: Answer } => {
		const question: Question = { command: [...command, ...args], cwd };
		return { question, answer: ask(question) };
	};
	const plain = put("--version");
	const dropsThePreload = plain.answer.started.length === 0 && versionIn(plain.answer);
	const asExtension = dropsThePreload ? put("--offline", "-ne", "-e", ownFile(SPY), "--help") : undefined;
	return asExtension?.answer.started.length ? asExtension : plain;
}

async function hostBehind(
	workspace: Workspace,
	executable: Executable,
	answer: Answer,
	cwd: string,
): Promise<Host | undefined> {
	const { disk } = workspace;
	for (const started of answer.started.toReversed()) {
		const { runtime, nodeVersion, script, args } = started;
		const scripted = script ? hostAround(disk, disk.real(script)) : undefined;
		const host = scripted ?? (script || nodeVersion ? undefined : await binaryAt(workspace, runtime, executable, cwd));
		if (!host) continue;
		watchRuntime(disk, started);
		const variables = new Map(Object.entries(started.env as Record<string, string>));
		const keepsOptions = !args.includes(ownFile(SPY));
		return { ...host, variables, runtime: scripted && { path: runtime, nodeVersion, keepsOptions } };
	}
	// It would not show its way, so it stands for a binary itself. A shim is told apart only by the name of its link.
	return versionIn(answer) ? binaryAt(workspace, executable.command.at(-1) as string, executable, cwd) : undefined;
}

async function binaryAt(
	workspace: Workspace,
	path: string,
	{ command }: Executable,
	cwd: string,
): Promise<Host | undefined> {
	const { disk } = workspace;
	// A release archive has pi's package.json beside the binary.
	const beside = (own: Disk): ReturnType<typeof manifestIn> => manifestIn(own, dirname(own.real(path)));
	const isBinary = !executableAt(disk, path).text && basename(disk.real(path)) === basename(path);
	const read = (own: Disk): string | undefined => {
		beside(own);
		return versionIn(ask({ command: [...command, "--version"], cwd }, false));
	};
	const version = await cached(workspace, ["version", path], read, { keep: (found) => isBinary && !!found });
	if (!version) return undefined;
	const manifest = beside(disk);
	const binary = { ...identityOf(manifest?.piConfig && manifest), version, path };
	return { ...binary, command: [path], installation: installationOf(disk, binary) };
}

function versionIn({ output, succeeded }: Answer): string | undefined {
	return succeeded ? /^\d+\.\d+\.\d+(-[\w.]+)?$/m.exec(output)?.[0] : undefined;
}

/** A launcher's own Node is often a link in a folder that it adds to the PATH. */
function watchRuntime(disk: Disk, { runtime, env }: Started): void {
	disk.watch(runtime);
	const inherited = (process.env.PATH ?? "").split(delimiter);
	for (const folder of env.PATH?.split(delimiter) ?? [])
		if (!inherited.includes(folder)) disk.watch(join(folder, basename(runtime)));
}

/**
 * Whether the launcher can lead elsewhere only after a change to a file that is watched from here on.
 * Any other, such as a version manager's, is asked again before each use of a remembered result.
 */
function isSettledByFiles(disk: Disk, { real, text }: Executable, { path, installation }: Host): boolean {
	if (installation?.by === "installer" && isInside(dirname(installation.root), real))
		return disk.isFile(join(installation.root, "current-version"));
	const isPiItself = !text && path === real;
	return isPiItself || (installation?.by === "nix" && isInside("/nix/store", real));
}
