// The real GitHub CLI: the one on the PATH, or else conda-forge's.
import { spawnSync } from "node:child_process";
import { delimiter, dirname } from "node:path";
import { useCondaProgram } from "../../scripts/tools.mjs";

const isOnPath = spawnSync("gh", ["--version"]).status === 0;

/** `path`, extended so that it leads to gh. */
export function pathWithGh(path) {
	return isOnPath ? path : path + delimiter + dirname(useCondaProgram("gh", "gh", "The tests need the GitHub CLI."));
}
