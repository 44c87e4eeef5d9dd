// `doctor [path…]`
import { existsSync } from "node:fs";
import { check } from "../engine/check.ts";
import { IN_SESSION } from "../engine/options.ts";
import { CannotCheck } from "../model/errors.ts";
import { isPackageSource } from "../model/package-source.ts";
import { type Invocation, USAGE } from "./invocation.ts";
import { output, prepareOutput } from "./output.ts";

export async function main({ operands, options, format, flags, isExplicit }: Invocation): Promise<void> {
	const [first] = operands;
	if (!isExplicit && first && !existsSync(first) && !isPackageSource(first)) {
		const { didYouMean } = await import("../util/spelling.ts");
		throw new CannotCheck(
			`"${first}" is neither a command nor a path.`,
			didYouMean(first, Object.keys(USAGE)) ?? "See `pi-contract-doctor --help`.",
		);
	}
	if (!options.static) prepareOutput(format);
	await output(await check({ ...options, paths: operands, onlyLoaded: !!process.env[IN_SESSION] }), format, flags);
}
