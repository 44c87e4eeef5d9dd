// A package that pi's settings list and that is not on disk.
import type { Charged, SetUp } from "../input.ts";

export function* packageNotInstalled({ missingPackages }: SetUp): Iterable<Charged> {
	for (const source of missingPackages) {
		// A git source can carry a password.
		const symbol = source.replace(/\/\/[^/@]*@/, "//");
		const message = `pi's settings list ${symbol}, which is not installed at that version, so it was not checked.`;
		yield [
			undefined,
			{
				code: "package-not-installed",
				severity: "warning",
				evidence: "observed",
				symbol,
				message,
				advice: "Run `pi update --extensions` or start pi once, then check again.",
			},
		];
	}
}
