// Makes `npm install -g GIT-URL` work. npm clones the repository and runs a second npm there to get the dependencies.
// That one inherits -g, so it installs nothing and links the global package to the clone, which is about to be deleted.
import { cpSync, existsSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { root, run } from "./tools.mjs";

export function prepareGlobalGitInstall() {
	const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
	if (isGlobal !== "true" || !basename(root).startsWith("git-clone")) return;
	const dependencies = join(root, "node_modules");
	if (!existsSync(dependencies))
		run("npm", ["ci", "--global=false", "--prefix=.", "--omit=dev", "--omit=peer", "--ignore-scripts"]);

	// Both run this script. The second npm has this variable, and still needs its link.
	if (process.env._PACOTE_NO_PREPARE_) return;
	const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
	if (!existsSync(installed) || realpathSync(installed) !== realpathSync(root)) return;
	// The link took the place of the folder into which the first npm had put the dependencies.
	unlinkSync(installed);
	cpSync(dependencies, join(installed, "node_modules"), { recursive: true, verbatimSymlinks: true });
}
