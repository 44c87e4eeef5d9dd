// Finds a pi: by version, by folder, by executable, or on the PATH.
import { accessSync, constants } from "node:fs";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import { CannotCheck } from "../../model/errors.ts";
import { type Host, OH_MY_PI, OLD_PI_PACKAGE, PI_PACKAGE } from "../../model/host.ts";
import type { Workspace } from "../../platform/cached.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside, upwards } from "../../platform/files.ts";
import { NAME } from "../../platform/self.ts";
import { hostInFolder } from "./describe.ts";
import { hostOfExecutable } from "./executable.ts";

const OH_MY_PI_COMMAND = "omp";
const USE_A_DOWNLOAD = "pass `--pi latest` to check against a downloaded copy of pi.";

/** Why `hostOnPath` found nothing. */
export function noPi(disk: Disk, cwd: string): CannotCheck {
	if (!executablesOnPath(disk, cwd, OH_MY_PI_COMMAND).next().done) return ohMyPiIsUnsupported();
	return new CannotCheck(
		"pi was not found on the PATH.",
		`Install it with \`npm install -g ${PI_PACKAGE}\`, or ${USE_A_DOWNLOAD}`,
	);
}

export function ohMyPiIsUnsupported(): CannotCheck {
	return new CannotCheck(
		"oh-my-pi is not supported: it has its own extension loader, API and release numbers.",
		`To see whether your extensions work on pi itself, ${USE_A_DOWNLOAD}`,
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
		host = [path, ...[PI_PACKAGE, OLD_PI_PACKAGE, OH_MY_PI].map((name) => join(path, "node_modules", name))]
			.map((folder) => hostInFolder(disk, disk.real(folder)))
			.find(Boolean);
	else if (disk.isFile(path)) host = await hostOfExecutable(workspace, path, cwd);
	else if (basename(spec) === spec) host = await hostOnPath(workspace, cwd, spec);
	if (host ? host.name === OH_MY_PI : basename(spec, ".exe") === OH_MY_PI_COMMAND) throw ohMyPiIsUnsupported();
	if (host) return host;
	throw new CannotCheck(
		`--pi ${spec} is not a pi${disk.exists(path) ? "" : ": nothing is there"}.`,
		"Give a full version such as 1.12.0, `latest`, the folder that holds pi's package.json, or its executable.",
	);
}

/** The pi that typing `command` in `cwd` starts. With `askIn`, a launcher chooses as it would in that folder. */
export async function hostOnPath(
	workspace: Workspace,
	cwd: string,
	command = "pi",
	askIn = cwd,
): Promise<Host | undefined> {
	for (const file of executablesOnPath(workspace.disk, cwd, command)) {
		const host = await hostOfExecutable(workspace, file, askIn);
		if (host) return host;
	}
	return undefined;
}

function isProjectCode(cwd: string, path: string): boolean {
	return [...upwards(cwd)].some((folder) => isInside(join(folder, "node_modules"), path));
}

/** One in the project's node_modules is project code, even where npm has put it on the PATH. */
function* executablesOnPath(disk: Disk, cwd: string, command: string): Generator<string> {
	const folders = (process.env.PATH ?? "")
		.split(delimiter)
		.filter((folder) => isAbsolute(folder) && !isProjectCode(cwd, folder));
	const names = process.platform === "win32" ? [`${command}.exe`, `${command}.cmd`] : [command];
	for (const file of folders.flatMap((folder) => names.map((name) => join(folder, name))))
		if (disk.isFile(file) && mayRun(file)) yield file;
}

function mayRun(file: string): boolean {
	try {
		accessSync(file, constants.X_OK);
		return true;
	} catch {
		return false;
	}
}
