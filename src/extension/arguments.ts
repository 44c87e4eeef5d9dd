// Reads and completes what follows /check-extensions.
import { parseArgs } from "node:util";
import { CannotCheck, messageOf } from "../model/errors.ts";
import { oneLine } from "../util/text.ts";

const OPTIONS = {
	since: { type: "string", help: "Only changes in behaviour after this release" },
	pi: { type: "string", help: "Check against another pi" },
	"dry-run": { type: "boolean", help: "Show drafts, and file nothing" },
	yes: { type: "boolean", help: "Allow filing where pi cannot ask" },
	cancel: { type: "boolean", help: "Stop the check that is running" },
} as const;

const USAGE = "/check-extensions [extension…] [--since V] [--pi V] [--dry-run] [--yes]";

export interface Request {
	/** Ids, package names or paths. Empty for all. */
	extensions: string[];
	since?: string;
	pi?: string;
	"dry-run"?: boolean;
	yes?: boolean;
	cancel?: boolean;
}

export interface Completion {
	value: string;
	label: string;
	description: string;
}

export function parseRequest(typed: string): Request {
	const words = typed.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
	const args = words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
	try {
		const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
		return { ...values, extensions: positionals };
	} catch (error) {
		const [cause] = messageOf(error).split(/\.\s/);
		throw new CannotCheck(`${cause}.`, `Write ${USAGE}`);
	}
}

/** pi replaces all that was typed with the chosen value, so each value repeats the earlier words. */
export async function completions(typed: string, listIds: () => Promise<string[]>): Promise<Completion[] | null> {
	const earlier = typed.split(/\s+/);
	const last = earlier.pop() ?? "";
	const options = Object.entries(OPTIONS).map(([name, option]) => ({ label: `--${name}`, ...option }));
	if (options.some(({ label, type }) => type === "string" && label === earlier.at(-1))) return null;
	const ids = last.startsWith("-") ? [] : await listIds();
	const candidates = [...ids.map((id) => ({ label: oneLine(id), help: "Check only this extension" })), ...options];
	// With a list open, Enter would complete the word instead of running the command.
	if (candidates.some(({ label }) => label === last)) return null;
	const matches = candidates.filter(({ label }) => label.startsWith(last) && !earlier.includes(label));
	if (matches.length === 0) return null;
	return matches.map(({ label, help }) => ({
		value: [...earlier, label.includes(" ") ? `"${label}"` : label].join(" "),
		label,
		description: help,
	}));
}
