// Makes one finding of a fault that was both foreseen and seen.
import { basename } from "node:path";
import { type Fault, type Location, SEVERITIES } from "../../model/finding.ts";
import { escapeRegExp } from "../../util/text.ts";

/** A fault that running the code showed. */
export interface Sighting {
	fault: Fault;
	/** The error's own words. */
	error?: string;
	/** Whether the stack shows no line of its own, so that only the capability tells where its cause is. */
	isUnplaced?: boolean;
}

/** A foreseen fault keeps its code, symbol and place, and with them its fingerprint and its repair. */
export function withSightings(foreseen: Fault[], sightings: Sighting[]): Fault[] {
	const faults = new Map(foreseen.map((fault) => [fault, fault]));
	const suspects = foreseen.toSorted(bySeverity);
	for (const sighting of sightings.toSorted((a, b) => bySeverity(a.fault, b.fault))) {
		const cause = suspects.find((fault) => explains(fault, sighting));
		if (!cause) faults.set(sighting.fault, sighting.fault);
		else if (faults.get(cause) === cause) faults.set(cause, confirmed(cause, sighting.fault));
	}
	return [...faults.values()];
}

export function bySeverity(a: Pick<Fault, "severity">, b: Pick<Fault, "severity">): number {
	return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

function confirmed(cause: Fault, seen: Fault): Fault {
	const { severity } = bySeverity(seen, cause) < 0 ? seen : cause;
	return { ...cause, severity, evidence: "observed", message: `${cause.message} ${seen.message}` };
}

function explains(fault: Fault, { fault: seen, error = "", isUnplaced }: Sighting): boolean {
	const isAtItsLine = !isUnplaced && isAtSameLine(fault, seen);
	// A note about the source is seldom about what fails on its line.
	if (fault.severity === "note") return isAtItsLine && (fault.evidence === "observed" || isNamedIn(fault, error));
	const isSameKindInSameFile = fault.code === seen.code && fault.location?.file === seen.location?.file;
	const sharesCapability = !!fault.affects?.some((capability) => seen.affects?.includes(capability));
	const isAsBadInSameCode = !!isUnplaced && sharesCapability && bySeverity(fault, seen) <= 0;
	return isAtItsLine || isSameKindInSameFile || isAsBadInSameCode || isNamedAsMissing(fault, error);
}

function isNamedIn({ symbol }: Fault, error: string): boolean {
	return !!symbol && error.split(/[^\w$]+/).includes(symbol);
}

/** Line 1 is where a fault without a place is put, and where a minified file has all its code. */
export function isAtSameLine(fault: Fault, seen: Fault): boolean {
	const place = seen.thrownAt ?? seen.location;
	if (!place || place.line === 1) return false;
	// A stack may name a file through a symbolic link that the analysis has resolved.
	const isThere = (other: Location | undefined): boolean =>
		other?.line === place.line && basename(other.file) === basename(place.file);
	return [fault.thrownAt ?? fault.location, ...(fault.places ?? [])].some(isThere);
}

/** Whether V8's message says that the fault's symbol is no function, or no constructor. */
export function isNamedAsMissing({ symbol }: Fault, error: string): boolean {
	return !!symbol && new RegExp(`\\b${escapeRegExp(symbol)}\\)? is not a`).test(error);
}
