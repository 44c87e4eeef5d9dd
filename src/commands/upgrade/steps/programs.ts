// Runs the programs that install, and clears what a killed one leaves.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { CannotCheck } from "../../../model/errors.ts";
import { type RunOptions, run } from "../../../platform/run.ts";
import { ownFile } from "../../../platform/self.ts";
import { redact } from "../../../util/secrets.ts";
import { shellWord, shortenAtWord } from "../../../util/text.ts";

const INSTALL_SECONDS = 1800;

export function commandLine(words: string[]): string {
	return redact(words.map(shellWord).join(" "));
}

/** `shownAs` is the command as the user would type it. */
export async function runInstaller(command: string[], options: RunOptions, shownAs = command): Promise<void> {
	const tethered = [ownFile("dist/commands/upgrade/steps/tether.js"), String(process.pid), ...command];
	const { status, stdout, stderr } = await run(process.execPath, tethered, { ...options, seconds: INSTALL_SECONDS });
	if (status === 0) return;
	const lines = stripVTControlCharacters(stderr.trim() || stdout.trim()).split("\n");
	const causes = lines
		.filter((line) => !/^npm warn/i.test(line))
		.map((line) => line.replace(/^npm (error|ERR!) ?/, ""));
	throw new CannotCheck(
		`\`${commandLine(shownAs)}\` failed: ${shortenAtWord(causes.slice(0, 4).join(" "), 400)}`,
		"Check the network, the folder's permissions and the free disk space.",
	);
}

/**
 * npm moves a package aside as `.NAME-XXXXXXXX` while it replaces it. After a kill that folder is still there, and
 * every later install fails on it. Returns whether there was any.
 */
export function clearMovedAside(folder: string, name?: string): boolean {
	const cleared = (existsSync(folder) ? readdirSync(folder) : []).filter((entry) => {
		if (!name && entry.startsWith("@")) return clearMovedAside(join(folder, entry));
		const original = /^\.(.+)-[A-Za-z0-9]{8}$/.exec(entry)?.[1];
		if (!original || (name && original !== name)) return false;
		rmSync(join(folder, entry), { recursive: true, force: true });
		return true;
	});
	return cleared.length > 0;
}
