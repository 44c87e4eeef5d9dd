// Runs every source check on one extension's summary.
import type { SourceFacts } from "../../model/extension.ts";
import { type Fault, SEVERITIES } from "../../model/finding.ts";
import type { Profile } from "../../model/profile.ts";
import { groupBy, unique } from "../../util/lists.ts";
import { changedApi } from "./changed-api.ts";
import { changedBehaviour } from "./changed-behaviour.ts";
import { deprecatedApi } from "./deprecated-api.ts";
import { ignoredOption } from "./ignored-option.ts";
import type { SourceCheck } from "./input.ts";
import { missingEvent } from "./missing-event.ts";
import { missingModule } from "./missing-module.ts";
import { missingName } from "./missing-name.ts";
import { neededImports, unresolvedImports, usedApis } from "./needs.ts";
import type { Reading } from "./reading.ts";
import { sourceNotAnalysed } from "./source-not-analysed.ts";
import { unsupportedByHost } from "./unsupported-by-host.ts";
import { wrongArgument } from "./wrong-argument.ts";

export const SOURCE_CHECKS: SourceCheck[] = [
	missingModule,
	missingName,
	missingEvent,
	ignoredOption,
	changedBehaviour,
	wrongArgument,
	deprecatedApi,
	changedApi,
	unsupportedByHost,
	sourceNotAnalysed,
];

export function checkSource(reading: Reading, profile?: Profile): SourceFacts {
	const { files, registrations, blocksTools } = reading.summary;
	return {
		files,
		faults: faultsIn(reading, profile),
		registrations,
		uses: usedApis(reading),
		blocksTools,
		unresolved: unresolvedImports(reading),
		imports: neededImports(reading),
	};
}

/** One fault for each name and file, at its first worst place. */
export function faultsIn(reading: Reading, profile?: Profile): Fault[] {
	const faults = SOURCE_CHECKS.flatMap((check) => [...check(reading, profile)]);
	const groups = groupBy(faults, ({ code, symbol, location, change }) =>
		JSON.stringify([code, symbol, location?.file, change?.version]),
	);
	return [...groups.values()].map((group) => {
		const worst = group.reduce((a, b) => (SEVERITIES.indexOf(b.severity) < SEVERITIES.indexOf(a.severity) ? b : a));
		const affects = unique(group.flatMap((fault) => (fault.severity === worst.severity && fault.affects) || [])).sort();
		return {
			...worst,
			owner: group.every(({ owner }) => owner === worst.owner) ? worst.owner : undefined,
			places: group.flatMap(({ location }) => location ?? []),
			affects: affects.length > 0 ? affects : undefined,
		};
	});
}
