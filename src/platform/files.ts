// Reading and writing files.
import {
	chmodSync,
	existsSync,
	readFileSync,
	realpathSync,
	renameSync,
	rmSync,
	statSync,
	writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, relative, sep } from "node:path";

export function readText(path: string): string {
	return new TextDecoder().decode(readFileSync(path));
}

/** Readers see the old contents or the new, never a part. A symbolic link and the file's mode are kept. */
export function writeAtomically(path: string, contents: string | Uint8Array, newFileMode = 0o666): void {
	const exists = existsSync(path);
	const target = exists ? realpathSync(path) : path;
	const staging = `${target}.${crypto.randomUUID()}.tmp`;
	try {
		writeFileSync(staging, contents, { mode: newFileMode, flag: "wx" });
		if (exists) chmodSync(staging, statSync(target).mode);
		renameSync(staging, target);
	} finally {
		rmSync(staging, { force: true });
	}
}

/** A user's file with its byte-order mark, if it has one, set apart. Throws on bytes that a rewrite would damage. */
export function readForEditing(path: string): { mark: string; text: string } {
	const whole = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
	const mark = whole.startsWith("\ufeff") ? "\ufeff" : "";
	return { mark, text: whole.slice(mark.length) };
}

/** Whether `path` is `folder` or lies below it. */
export function isInside(folder: string, path: string): boolean {
	const way = relative(folder, path);
	return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** With forward slashes on every system. */
export function relativePath(from: string, to: string): string {
	return relative(from, to).split(sep).join("/") || ".";
}

/** A folder and all that contain it, nearest first. */
export function* upwards(folder: string): Generator<string> {
	for (let current = folder; ; current = dirname(current)) {
		yield current;
		if (current === dirname(current)) return;
	}
}
