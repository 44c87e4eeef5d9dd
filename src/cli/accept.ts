// `accept <fingerprint> [path…] --reason <text>`
import { accept } from "../commands/accept.ts";
import { CannotCheck } from "../model/errors.ts";
import { json } from "../report/json.ts";
import { showPath, Terminal } from "../report/terminal.ts";
import { oneLine } from "../util/text.ts";
import type { Invocation } from "./invocation.ts";
import { print } from "./print.ts";

export async function main({ operands, options, flags, format }: Invocation): Promise<void> {
	const [fingerprint = "", ...paths] = operands;
	const reason = flags.reason?.trim();
	if (!reason) throw new CannotCheck("accept needs a reason.", 'Add --reason "why this finding does no harm".');
	const result = await accept(fingerprint, reason, { ...options, paths });
	if (format === "json") return print(json({ schemaVersion: 1, ok: true, ...result }));
	const terminal = new Terminal(process.stdout);
	const lines = result.changes.map((change) => terminal.wrap(oneLine(change), "  - "));
	print(`${[`Wrote ${showPath(result.registry)}:`, ...lines].join("\n")}\n`);
}
