// How one extension fares on each release, and the ranges that follow from it.
import { type Fault, isError } from "../../model/finding.ts";

export interface Trial {
	version: string;
	faults: Fault[];
	isLoaded: boolean;
}

export function works({ faults }: Trial): boolean {
	return !faults.some(isError);
}

/** The runs of consecutive releases that pass `test`. */
export function intervalsOf(trials: Trial[], test = works): Trial[][] {
	const intervals: Trial[][] = [[]];
	for (const trial of trials) test(trial) ? intervals.at(-1)?.push(trial) : intervals.push([]);
	return intervals.filter((interval) => interval.length > 0);
}

/** The releases that pass `test`, as a range that ends at the newest one tried. Null where there is none. */
export function rangeOf(trials: Trial[], test = works): string | null {
	return intervalsOf(trials, test).map(closed).join(" || ") || null;
}

/** A range to declare. Where the newest release works it has no end, or the next patch release would be refused. */
export function openRangeOf(trials: Trial[], test = works): string | null {
	const isOpen = (interval: Trial[]): boolean => interval.at(-1) === trials.at(-1);
	const parts = intervalsOf(trials, test).map((interval) =>
		isOpen(interval) ? `>=${interval[0]?.version}` : closed(interval),
	);
	return parts.join(" || ") || null;
}

function closed(interval: Trial[]): string {
	const [first, last] = [interval[0]?.version, interval.at(-1)?.version];
	return first === last ? `${first}` : `>=${first} <=${last}`;
}

/** Several extensions as one. Each has been tried on the same releases. */
export function together([first = [], ...others]: Trial[][]): Trial[] {
	return first.map((trial, index) => ({
		...trial,
		faults: [trial.faults, ...others.map((trials) => trials[index]?.faults ?? [])].flat(),
	}));
}
