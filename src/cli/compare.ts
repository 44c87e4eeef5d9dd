// `compare <pi> [path…]`
import { compare } from "../commands/compare.ts";
import { comparisonText } from "../report/moves/comparison.ts";
import type { Invocation } from "./invocation.ts";
import { output } from "./output.ts";

export async function main({ operands: [other = "", ...paths], options, format, flags }: Invocation): Promise<void> {
	await output(await compare(other, { ...options, paths }), format, {
		...flags,
		text: (terminal, report) => comparisonText(terminal, report, flags),
	});
}
