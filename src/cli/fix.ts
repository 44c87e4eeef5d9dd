// `fix [path…] [--write]`
import { fix } from "../commands/fix.ts";
import { repairText } from "../report/repair.ts";
import type { Invocation } from "./invocation.ts";
import { output } from "./output.ts";

export async function main({ operands, options, format, flags }: Invocation): Promise<void> {
	await output(await fix({ ...options, paths: operands, write: flags.write }), format, { text: repairText });
}
