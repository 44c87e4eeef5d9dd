// One extension's share of the rehearsals: what went wrong, what was run, and what could not be.
import type { Rehearsal } from "../inputs/rehearsal/rehearse.ts";
import { splitCapability } from "../model/contract.ts";
import { type Examined, enabledPaths } from "../model/extension.ts";
import { MODE_NAMES, type Mode } from "../model/session.ts";
import { groupBy, unique } from "../util/lists.ts";
import { count, someOf } from "../util/text.ts";

type Coverage = Pick<Examined, "incidents" | "observedLate" | "rehearsed" | "unchecked"> & { gaps: string[] };

export function coverageOf(extension: Examined, rehearsals: Map<Mode, Rehearsal>): Coverage {
	const isOwn = ({ path }: { path: string }): boolean => enabledPaths(extension).includes(path);
	const all = [...rehearsals.values()];
	const inState = (wanted: string, among = all): string[] =>
		unique(
			among.flatMap(({ capabilities }) =>
				capabilities.flatMap(({ state, of }) => (state === wanted && isOwn(of) ? of.capability : [])),
			),
		);
	const ran = inState("ran");
	const unfinished = inState("unfinished").filter((capability) => !ran.includes(capability));
	const untried = unique(
		all.flatMap((mode) => {
			const begun = [...inState("ran", [mode]), ...inState("unfinished", [mode])];
			return inState("untried", [mode]).filter((capability) => !begun.includes(capability));
		}),
	);
	const stops = [...rehearsals].flatMap(([mode, { cutShort }]) =>
		cutShort
			.filter(isOwn)
			.slice(0, 1)
			.map((stop) => ({ ...stop, mode })),
	);
	const finished = [...rehearsals.keys()].filter((mode) => !stops.some((stop) => stop.mode === mode));
	const gaps = [...groupBy(stops, ({ step }) => step)].map(
		([step, group]) => `pi did not get past "${step}" in ${namesOf(group.map(({ mode }) => mode))}.`,
	);
	const isUnchecked = finished.length === 0 && !stops.some(({ isExplained }) => isExplained);
	const amounts = [...groupBy(ran, (capability) => splitCapability(capability)[0])].map(([kind, group]) =>
		count(group.length, kind),
	);
	return {
		incidents: all.flatMap(({ incidents }) => incidents.filter(isOwn)),
		observedLate: inState("registered"),
		rehearsed: finished.length > 0 ? `Ran ${listOf(["a session", ...amounts])} in ${namesOf(finished)}.` : undefined,
		unchecked: isUnchecked ? gaps.join(" ") : undefined,
		gaps: [
			...(isUnchecked ? [] : gaps),
			...(unfinished.length > 0 ? [`${listOf(unfinished)} did not finish in time.`] : []),
			...(untried.length > 0 ? [`No time was left to call ${someOf(untried, 8)} in every mode. Raise --timeout.`] : []),
		],
	};
}

function namesOf(modes: Mode[]): string {
	if (!modes.includes("tui") || !modes.includes("narrow")) return listOf(modes.map((mode) => MODE_NAMES[mode]));
	const others = modes.filter((mode) => mode !== "tui" && mode !== "narrow");
	return listOf(["the TUI at two widths", ...others.map((mode) => MODE_NAMES[mode])]);
}

function listOf(items: string[]): string {
	return new Intl.ListFormat("en-GB").format(items);
}
