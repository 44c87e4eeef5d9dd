// pi's loader compiles TypeScript into the temporary folder. In an empty one, that takes several times as long as a load.
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Copies what the user's own pi has compiled of these files to another temporary folder. Nothing is copied back.
 * The loader checks each copy against its source.
 */
export function lendCompiledCode(files: string[], temporary: string): void {
	const [from, to] = [tmpdir(), temporary].map((folder) => join(folder, "jiti")) as [string, string];
	try {
		// jiti names each one FOLDER-FILE.HASH.mjs.
		const hashes = new Set(files.map((file) => createHash("md5").update(file).digest("hex").slice(0, 8)));
		const names = readdirSync(from).filter((name) => hashes.has(name.split(".").at(-2) ?? ""));
		mkdirSync(to, { recursive: true });
		for (const name of names) copyFileSync(join(from, name), join(to, name));
	} catch {
		// pi compiles what is missing.
	}
}
