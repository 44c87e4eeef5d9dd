// `sync [path] [--user] [--prune] [--check]`
import { sync } from "../commands/sync.ts";
import { CannotCheck } from "../model/errors.ts";
import { json } from "../report/json.ts";
import { showPath, Terminal } from "../report/terminal.ts";
import { oneLine } from "../util/text.ts";
import type { Invocation } from "./invocation.ts";
import { print } from "./print.ts";

export async function main({ operands, options, flags, format }: Invocation): Promise<void> {
	if (flags.user && operands.length > 0)
		throw new CannotCheck("--user and a path name different registries.", "Give one of them.");
	const result = await sync({ ...options, paths: operands, user: flags.user, prune: flags.prune, dryRun: flags.check });
	const { changed, changes, stale, leftAlone } = result;
	const ok = !flags.check || (!result.hasDrift && !result.hasFailures);
	process.exitCode = ok ? 0 : 1;
	if (format === "json") return print(json({ schemaVersion: 1, ok, ...result }));

	const terminal = new Terminal(process.stdout);
	const registry = showPath(result.registry);
	const section = (title: string, items: string[]): string[] =>
		items.length > 0 ? [terminal.wrap(title), ...items.map((item) => terminal.wrap(oneLine(item), "  - "))] : [];
	const isUpToDate = stale.length + leftAlone.length === 0;
	const state = result.hasDrift ? "is out of date" : "holds, and can say more";
	const lines = [
		...(changed
			? section(flags.check ? `${registry} ${state}. \`sync\` would write:` : `Wrote ${registry}:`, changes)
			: [terminal.wrap(isUpToDate ? `${registry} is up to date.` : `Nothing to add to ${registry}.`)]),
		...section("Out of date, and kept until `sync --prune`:", stale),
		...section("Left alone:", leftAlone),
	];
	print(`${lines.join("\n")}\n`);
}
