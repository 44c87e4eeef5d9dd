// The text of --help.
import { NAME } from "../platform/self.ts";
import { type Command, OPTIONS, USAGE } from "./invocation.ts";

function columns(rows: [string, string][]): string {
	const width = Math.max(...rows.map(([left]) => left.length)) + 2;
	return rows.map(([left, right]) => `  ${left.padEnd(width)}${right}`).join("\n");
}

export function help(command: Command | undefined): string {
	const [shape, job, options] = USAGE[command ?? "doctor"];
	const optionRows = [...options, "help" as const].map((name): [string, string] => {
		const [text, value] = OPTIONS[name] as readonly [string, string?];
		return [`--${name}${value ? ` <${value}>` : ""}`, text];
	});
	if (command) return `Usage: ${NAME} ${command} [options] ${shape}\n\n${job}\n\nOptions:\n${columns(optionRows)}\n`;
	return `Finds the pi extensions that an upgrade breaks.

Usage: ${NAME} [command] [options]

Commands:
${columns(Object.entries(USAGE).map(([name, [operands, text]]) => [`${name} ${operands}`, text]))}

Options of doctor, the default command:
${columns([...optionRows, ["--version", OPTIONS.version[0]]])}

Exit codes: 0 passed, 1 failed, 2 could not check.
Each command has its own --help.
`;
}
