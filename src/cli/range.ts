// `range [path…] [--write]`
import { range } from "../commands/range/index.ts";
import { rangesText } from "../report/moves/ranges.ts";
import type { Invocation } from "./invocation.ts";
import { output } from "./output.ts";

export async function main({ operands, options, format, flags }: Invocation): Promise<void> {
	await output(await range({ ...options, paths: operands, write: flags.write }), format, { text: rangesText });
}
