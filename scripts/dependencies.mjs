// Gives the build its dependencies where npm has not: `npm pack` and `npm install -g .` in a fresh clone, and
// `npm install -g GIT-URL`.
import { copyFileSync, cpSync, existsSync, mkdirSync, realpathSync, rmSync, unlinkSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { root, run } from "./tools.mjs";

/** The folder from which the build's tools resolve. */
export function ensureDependencies() {
	if (process.env.npm_config_global === "true" && basename(root).startsWith("git-clone")) return forGlobalGitInstall();
	if (!["typescript", "esbuild", "ajv"].every(resolves)) install(root);
	return root;
}

function resolves(name) {
	try {
		return !!import.meta.resolve(`${name}/package.json`);
	} catch {
		return false;
	}
}

function install(folder) {
	// These undo what the npm that runs this script has put in the environment.
	const plainly = ["--global=false", "--location=project", "--dry-run=false"];
	const prefix = `--prefix=${relative(root, folder) || "."}`;
	run("npm", ["ci", ...plainly, prefix, "--omit=dev", "--omit=peer", "--ignore-scripts", "--no-audit", "--no-fund"]);
	// Without this record, `npm test` knows that the dev dependencies are still to come.
	rmSync(join(folder, "node_modules/.package-lock.json"), { force: true });
}

/**
 * npm clones the repository and runs a second npm there to get the dependencies. That one inherits -g, so it installs
 * nothing and links the global package to the clone, which is about to be deleted. The first npm may still be unpacking
 * through that link, so the clone's own node_modules is left alone.
 */
function forGlobalGitInstall() {
	const folder = join(root, ".tools/dependencies");
	if (!existsSync(folder)) {
		mkdirSync(folder, { recursive: true });
		for (const file of ["package.json", "package-lock.json"]) copyFileSync(join(root, file), join(folder, file));
		install(folder);
	}
	// Both run this script. The second npm has this variable, and still needs its link.
	if (!process.env._PACOTE_NO_PREPARE_) replaceLink(join(folder, "node_modules"));
	return folder;
}

/** The link took the place of the folder into which the first npm had put the dependencies. */
function replaceLink(dependencies) {
	const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
	const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
	if (!existsSync(installed) || realpathSync(installed) !== realpathSync(root)) return;
	unlinkSync(installed);
	cpSync(dependencies, join(installed, "node_modules"), { recursive: true, verbatimSymlinks: true });
}
