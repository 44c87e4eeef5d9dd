// Gets the programs that development needs from conda-forge, into the ignored .tools folder.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs a set-up step with all its output on stderr, and stops the script if it fails. */
export function run(command, args) {
	const shell = process.platform === "win32" && command === "npm";
	if (spawnSync(command, args, { cwd: root, shell, stdio: ["ignore", 2, 2] }).status === 0) return;
	console.error(`Set-up failed: ${command} ${args.join(" ")}`);
	process.exit(2);
}

/** The path of `program`, which the conda-forge package `spec` provides. */
export function useCondaProgram(program, spec, why) {
	const prefix = join(root, ".tools", program);
	const path = process.platform === "win32" ? join(prefix, `${program}.exe`) : join(prefix, "bin", program);
	if (existsSync(path)) return path;
	if (spawnSync("micromamba", ["--version"]).status !== 0) {
		console.error(`${why} Install it, or install micromamba so that the set-up can get ${spec} from conda-forge.`);
		process.exit(2);
	}
	console.error(`${why} Getting ${spec} from conda-forge.`);
	run("micromamba", [
		"create",
		"--quiet",
		"--yes",
		"--prefix",
		prefix,
		"--override-channels",
		"-c",
		"conda-forge",
		spec,
	]);
	return path;
}
