// Runs every source check on one extension.
import type { Program } from "../../analysis/imports.ts";
import { canBlockTools, registrationsIn, unresolvedImports, usedApis } from "../../analysis/summary.ts";
import { Usage } from "../../analysis/usage.ts";
import type { SourceFacts } from "../../model/extension.ts";
import { type Fault, SEVERITIES } from "../../model/finding.ts";
import type { Profile } from "../../model/profile.ts";
import type { Past } from "../../pi/past.ts";
import { groupBy } from "../../util/lists.ts";
import { changedApi } from "./changed-api.ts";
import { changedBehaviour } from "./changed-behaviour.ts";
import { deprecatedApi } from "./deprecated-api.ts";
import { ignoredOption } from "./ignored-option.ts";
import type { SourceCheck } from "./input.ts";
import { missingEvent } from "./missing-event.ts";
import { missingModule } from "./missing-module.ts";
import { isWorthJudging, missingName } from "./missing-name.ts";
import { sourceNotAnalysed } from "./source-not-analysed.ts";
import { staleContext } from "./stale-context.ts";
import { unsupportedByHost } from "./unsupported-by-host.ts";
import { wrongArgument } from "./wrong-argument.ts";

export const SOURCE_CHECKS: SourceCheck[] = [
	missingModule,
	missingName,
	missingEvent,
	ignoredOption,
	changedBehaviour,
	wrongArgument,
	staleContext,
	deprecatedApi,
	changedApi,
	unsupportedByHost,
	sourceNotAnalysed,
];

export function checkSource(program: Program, past: Past, profile?: Profile): SourceFacts {
	const { target } = past;
	const usage = new Usage(program, target, (use) => isWorthJudging(past, use));
	const faults = SOURCE_CHECKS.flatMap((check) => [...check({ usage, target, past, profile })]);
	return {
		files: program.files.map(({ path }) => path),
		faults: oncePerFile(faults),
		registrations: registrationsIn(usage),
		uses: usedApis(usage),
		blocksTools: canBlockTools(usage) ? "yes" : "no",
		unresolved: unresolvedImports(usage),
	};
}

/** One fault for each name and file, at its first worst place. It carries the repairs of all its places. */
function oncePerFile(faults: Fault[]): Fault[] {
	const groups = groupBy(faults, ({ code, symbol, location, change }) =>
		JSON.stringify([code, symbol, location?.file, change?.version]),
	);
	return [...groups.values()].map((group) => {
		const worst = group.reduce((a, b) => (SEVERITIES.indexOf(b.severity) < SEVERITIES.indexOf(a.severity) ? b : a));
		const edits = new Map(
			group.flatMap(({ migration }) => migration?.edits ?? []).map((edit) => [JSON.stringify(edit), edit]),
		);
		const places = group.flatMap(({ location }) => location ?? []);
		return { ...worst, places, migration: worst.migration && { ...worst.migration, edits: [...edits.values()] } };
	});
}
