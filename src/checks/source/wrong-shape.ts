// An argument, an object or a callback's result that is not what this pi's types declare.
import type { Fault, Severity } from "../../model/finding.ts";
import type { Call, Handover, Shape } from "../../model/shapes.ts";
import type { SiteId } from "../../model/summary-ids.ts";
import {
	ELEMENT,
	isGuessed,
	isProperty,
	type Member,
	memberOf,
	membersOf,
	parameter,
	RESULT,
	STRING,
} from "../../model/surface.ts";
import { spansOf } from "../../pi/history.ts";
import { isPastReview, reviewedForm } from "../../pi/reviewed.ts";
import { type Outcome, outcomeOf } from "../../pi/witnessed.ts";
import { groupBy, unique } from "../../util/lists.ts";
import { wordsFor } from "./mismatch-words.ts";
import { type Mismatch, mismatchesAt, mismatchesIn, type Place, problemWith } from "./mismatches.ts";
import { Fate, type Reading } from "./reading.ts";

export function* wrongShape(reading: Reading): Iterable<Fault> {
	const { calls, handovers } = reading.summary;
	const ofCalls = [...groupBy(calls, ({ site }) => site).values()].flatMap((same) =>
		wrongForAll(same.map((call) => inCall(reading, call))),
	);
	const ofHandovers = [...groupBy(handovers, ({ site }) => site).values()].flatMap((same) =>
		wrongForAll(same.map((handover) => inHandover(reading, handover))),
	);
	for (const same of groupBy([...ofCalls, ...ofHandovers], (mismatch) => causeOf(reading, mismatch)).values()) {
		const fault = faultOf(reading, same[0] as Mismatch, unique(same.map(({ step }) => step)).slice(1));
		if (fault) yield fault;
	}
}

/** An object that is written out in a call is met both ways, and all the harmless gaps in one object are one matter. */
function causeOf(reading: Reading, mismatch: Mismatch): string {
	const location = reading.locationOf(mismatch.sites.at(-1) as SiteId);
	const isGap = mismatch.problem === "missing" && !witnessed(reading, mismatch);
	return JSON.stringify([mismatch.type, isGap || mismatch.step, location]);
}

function witnessed({ target }: Reading, mismatch: Mismatch): Outcome | undefined {
	// Every list of strings has one type, so its elements are judged as the list is.
	const { type, step } = (mismatch.type === `${STRING}[]` && mismatch.way.at(-2)) || mismatch;
	return outcomeOf(`${type} ${step}`, mismatch.problem, target.version);
}

/** One call can reach several of pi's functions, and a helper can hand one value to several. It need suit only one. */
function wrongForAll(each: (Mismatch[] | undefined)[]): Mismatch[] {
	const judged = each.filter((mismatches) => !!mismatches);
	return judged.every((mismatches) => mismatches.length > 0) ? (judged[0] ?? []) : [];
}

function inCall(reading: Reading, { site, callee, args, hasSpread }: Call): Mismatch[] | undefined {
	const type = reading.typeOf(callee);
	if (!type) return undefined;
	const given = args.flatMap((argument, index) => {
		const [place, sites] = [{ type, step: parameter(index) }, [site, argument.site]];
		return [
			...mismatchesAt(reading, place, argument.shapes, sites),
			...ofAnotherRelease(reading, place, argument.shapes, sites),
		];
	});
	const next = { type, step: parameter(args.length) };
	return [...given, ...(hasSpread ? [] : mismatchesAt(reading, next, [{ kind: "missing" }], [site]))];
}

/** One of pi's objects that this parameter took on another release, and that lacks what it needs now. */
function ofAnotherRelease(reading: Reading, place: Place, shapes: Shape[], sites: SiteId[]): Mismatch[] {
	if (!shapes.some(({ paths }) => paths)) return [];
	const { surface, history } = reading.target;
	const member = memberOf(surface, place.type, place.step);
	const given = reading.typesOf(shapes.flatMap(({ paths = [] }) => paths));
	if (!member?.to || given.length === 0 || given.includes(member.to)) return [];
	const former = spansOf(history, place.type, place.step).map((span) => span[2]?.to);
	const needed = Object.entries(membersOf(surface, member.to) ?? {}).filter(
		([, { optional, internal }]) => !optional && !internal,
	);
	const lacksSomething = (type: string): boolean =>
		member.to === STRING || needed.some(([name]) => !memberOf(surface, type, name));
	if (!given.every((type) => former.includes(type) && lacksSomething(type))) return [];
	return [{ ...place, member, given: { kind: "object", value: given[0] }, problem: "kind", way: [place], sites }];
}

function inHandover(reading: Reading, handover: Handover): Mismatch[] | undefined {
	const { site, as, kind, results, isAsync, isOpen, otherKeys } = handover;
	const type = reading.typeOf(as);
	if (!type) return undefined;
	const result = { type, step: RESULT };
	if (kind === "function") {
		const promised = isAsync ? mismatchesAt(reading, result, [{ kind: "promise" }], [site]) : [];
		return promised.length > 0
			? promised
			: results.flatMap((one) => mismatchesAt(reading, result, one.shapes, [one.site]));
	}
	if (kind === "instance") return [];
	// A key that is also set by a spread, or later, may not have this value when pi gets it.
	const entries = [...groupBy(handover.entries, ({ key }) => key)].map(([key, [entry, again]]) => [
		key,
		again || otherKeys.includes(key) ? [] : entry?.shapes,
	]);
	const given = { kind, entries: Object.fromEntries([...otherKeys.map((key) => [key, []]), ...entries]), isOpen };
	return mismatchesIn(reading, type, given, [site], []);
}

function faultOf(reading: Reading, mismatch: Mismatch, alsoMissing: string[]): Fault | undefined {
	const { type, way, sites } = mismatch;
	const outcome = witnessed(reading, mismatch);
	const atWorst = outcome ? severityOfOutcome(outcome, mismatch) : severityByTypes(reading, mismatch);
	const question = { throws: outcome === "throws" };
	// A note is not worth the search for its callers.
	const fate =
		atWorst === "note"
			? Fate.Certain
			: Math.min(...sites.map((site, index) => reading.fateOf(site, index === 0 ? question : {})));
	if (fate <= Fate.Avoided || fate === Fate.Skipped) return undefined;
	const isInDoubt = fate !== Fate.Certain || mismatch.given.isGuess || isGuessed(reading.target.surface, type);
	return {
		code: way[0]?.step === RESULT ? "wrong-result" : "wrong-argument",
		severity: atWorst === "error" && isInDoubt ? "warning" : atWorst,
		evidence: "static",
		use: "runtime-call",
		...reading.placeOf(sites[0] as SiteId),
		location: reading.locationOf(sites.at(-1) as SiteId),
		places: sites.map((site) => reading.locationOf(site)),
		...wordsFor(reading, mismatch, alsoMissing, outcome),
	};
}

/** An `undefined` is usually kept for a case that its author does not expect to meet. */
function severityOfOutcome(outcome: Outcome, { problem }: Mismatch): Severity {
	return outcome === "garbles" || problem === "empty" ? "warning" : "error";
}

/** Nobody has seen what comes of it, and pi tolerates much. */
function severityByTypes({ target }: Reading, { type, step, given, problem, member }: Mismatch): Severity {
	const suits = (other?: Member): boolean => !other || !problemWith(target.surface, other, given);

	const isUnreviewed = isPastReview(target) && suits(reviewedForm(target, type, step));
	const others = spansOf(target.history, type, step).map((span) => span[2] ?? {});
	const hasShifted =
		problem === "kind" && !isProperty(step) && step !== ELEMENT && (others.some(suits) || suits(member));
	return isUnreviewed || hasShifted ? "warning" : "note";
}
