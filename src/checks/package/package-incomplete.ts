// A package that is meant to hold extensions which pi does not find in it.
import { join } from "node:path";
import { startOf } from "../../model/finding.ts";
import { someOf } from "../../util/text.ts";
import type { Charged, SetUp } from "../input.ts";

export function* packageIncomplete({ discovery }: SetUp): Iterable<Charged> {
	for (const { package: info, absent, isEmpty, isUnbuilt } of discovery?.incompletePackages ?? []) {
		if (isUnbuilt) continue;
		const cause =
			absent.length > 0
				? `Its package.json lists ${someOf(absent)}, which it does not contain.`
				: "Its package.json lists none under pi.extensions, and it has no extensions folder.";
		const effect = isEmpty ? `pi finds no extension in ${info.name}` : `pi finds only some extensions of ${info.name}`;
		yield [
			undefined,
			{
				code: "package-incomplete",
				severity: isEmpty ? "error" : "warning",
				evidence: "observed",
				symbol: info.name,
				location: startOf(join(info.root, "package.json")),
				message: `${effect}, and says nothing. ${cause}`,
				advice: info.installed
					? "Update the package, or tell its author. Reinstalling this release does not help."
					: "Correct pi.extensions in package.json.",
			},
		];
	}
}
