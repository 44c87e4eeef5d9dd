// What keeps a check without failures from being a pass.
import type { Examined } from "../model/extension.ts";
import type { Report, Skipped } from "../model/report.ts";
import { relativePath } from "../platform/files.ts";
import { count, shellWord, someOf } from "../util/text.ts";
import type { Facts } from "./facts.ts";

export function gapIn(facts: Facts, unchecked: Examined[]): Report["error"] {
	const { discovery, job, extensions } = facts;
	const [settingsError] = discovery.settingsErrors;
	if (settingsError)
		return {
			message: `pi cannot read ${settingsError}`,
			advice: "Correct the file. It must be plain JSON, without comments. Until then pi loads nothing that it lists.",
		};
	const [unbuilt] = unbuiltIn(facts);
	if (unbuilt) return { message: unbuilt.reason, advice: "Then check again." };
	if (job.configured === "none" && extensions.length === 0)
		return {
			message: "No extension was found at that path.",
			advice: "Give an extension's file, a pi package, or a folder that holds some.",
		};
	const [first] = unchecked;
	if (!first) return undefined;
	const alike = unchecked.filter((extension) => extension.unchecked === first.unchecked).length - 1;
	const others = alike > 0 ? ` The same goes for ${count(alike, "more extension")}.` : "";
	return {
		message: `${first.id} could not be checked in full. ${first.unchecked}${others}`,
		advice: "Mend that, or check only the other extensions by giving their paths.",
	};
}

export function unbuiltIn({ discovery: { incompletePackages = [] }, setting: { cwd } }: Facts): Skipped[] {
	return incompletePackages
		.filter(({ isUnbuilt }) => isUnbuilt)
		.map(({ package: { name, root }, absent }) => {
			const build = `npm run build${root === cwd ? "" : ` --prefix ${shellWord(relativePath(cwd, root))}`}`;
			const [verb, pronoun] = absent.length === 1 ? ["is", "it"] : ["are", "them"];
			const reason = `The package.json of ${name} lists ${someOf(absent, 1)}, which ${verb} not built yet. Build ${pronoun}, as with \`${build}\`.`;
			return { check: "build", reason };
		});
}
