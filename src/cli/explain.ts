// `explain <code or name>`
import { explain } from "../commands/explain.ts";
import { json } from "../report/json.ts";
import { Terminal } from "../report/terminal.ts";
import type { Invocation } from "./invocation.ts";
import { print } from "./print.ts";

export async function main({ operands: [subject = ""], options, format }: Invocation): Promise<void> {
	const text = await explain(subject, options.cache !== false);
	if (format === "json") return print(json({ schemaVersion: 1, ok: true, subject, text }));
	const terminal = new Terminal(process.stdout);
	const lines = text.split("\n").filter((line) => !line.startsWith("```"));
	print(
		lines.map((line) => (line.startsWith("- ") ? terminal.wrap(line.slice(2), "- ") : terminal.wrap(line))).join("\n"),
	);
}
