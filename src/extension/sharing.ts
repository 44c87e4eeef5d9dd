// Prepares text that leaves the machine, for a model or for an issue: no secrets, and no home folders either.
import { homedir } from "node:os";
import { redact } from "../util/secrets.ts";
import { escapeRegExp } from "../util/text.ts";

export function forSharing(text: string): string {
	const home = homedir();
	const clean = redact(text);
	const withoutOwn = home.length > 1 ? clean.replace(new RegExp(`${escapeRegExp(home)}(?![\\w-])`, "g"), "~") : clean;
	return withoutOwn.replace(/(?<![\w~])(?:\/home\/|\/Users\/|[A-Z]:[\\/]+Users[\\/]+)[^\s\\/:"'`]+/g, "~");
}

/** A copy of plain data, with every string in it prepared. */
export function allForSharing<T>(data: T): T {
	return JSON.parse(JSON.stringify(data), (_key, value) => (typeof value === "string" ? forSharing(value) : value));
}
