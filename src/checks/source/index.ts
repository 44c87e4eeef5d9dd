// Runs every source check on one extension's summary.

import { CODES } from "../../model/codes/index.ts";
import type { SourceFacts } from "../../model/extension.ts";
import { type Fault, type Location, SEVERITIES } from "../../model/finding.ts";
import type { Profile } from "../../model/profile.ts";
import { groupBy, unique } from "../../util/lists.ts";
import { changedApi } from "./changed-api.ts";
import { changedBehaviour } from "./changed-behaviour.ts";
import { deprecatedApi } from "./deprecated-api.ts";
import { ignoredOption } from "./ignored-option.ts";
import type { SourceCheck } from "./input.ts";
import { lostWrite } from "./lost-write.ts";
import { missingEvent } from "./missing-event.ts";
import { missingModel } from "./missing-model.ts";
import { missingModule } from "./missing-module.ts";
import { missingName } from "./missing-name.ts";
import { mistakenField } from "./mistaken-field.ts";
import { neededImports, unresolvedImports, usedApis } from "./needs.ts";
import { neverMatches } from "./never-matches.ts";
import type { Reading } from "./reading.ts";
import { sourceNotAnalysed } from "./source-not-analysed.ts";
import { unknownField } from "./unknown-field.ts";
import { unsupportedByHost } from "./unsupported-by-host.ts";
import { wrongHandle } from "./wrong-handle.ts";
import { wrongShape } from "./wrong-shape.ts";

export const SOURCE_CHECKS: SourceCheck[] = [
	missingModule,
	missingName,
	unknownField,
	mistakenField,
	wrongHandle,
	neverMatches,
	missingEvent,
	ignoredOption,
	changedBehaviour,
	missingModel,
	lostWrite,
	wrongShape,
	deprecatedApi,
	changedApi,
	unsupportedByHost,
	sourceNotAnalysed,
];

export function checkSource(reading: Reading, profile?: Profile): SourceFacts {
	const { files, libraries, registrations, blocksTools } = reading.summary;
	const unresolved = unresolvedImports(reading);
	return {
		files,
		libraries,
		faults: faultsIn(reading, profile),
		registrations,
		uses: usedApis(reading),
		blocksTools,
		unresolved,
		imports: [...unresolved, ...neededImports(reading)],
	};
}

/** One fault for each name and file, at its first worst place. */
export function faultsIn(reading: Reading, profile?: Profile): Fault[] {
	const faults = withoutEchoes(SOURCE_CHECKS.flatMap((check) => [...check(reading, profile)]));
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

/** A rule or a missing name says more about a value than its mismatch with a type does. */
function withoutEchoes(faults: Fault[]): Fault[] {
	const keyOf = (place?: Location): string => `${place?.line}:${place?.column} ${place?.file}`;
	const isGeneral = ({ code }: Fault): boolean => !!CODES[code].isGeneral;
	const explained = groupBy(
		faults.filter((fault) => !isGeneral(fault) && fault.severity !== "note" && !CODES[fault.code].stillWorks),
		({ location }) => keyOf(location),
	);
	const isExplained = ({ location, places = [] }: Fault): boolean =>
		[location, ...places].some((place) => explained.has(keyOf(place)));
	return faults.filter((fault) => !isGeneral(fault) || !isExplained(fault));
}
