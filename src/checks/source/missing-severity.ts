// How much it matters that code reads a name which this pi lacks.
import type { Severity } from "../../model/finding.ts";
import { handleOf, isAlwaysThere, isModule } from "../../model/handles.ts";
import type { Shape } from "../../model/shapes.ts";
import type { Access } from "../../model/summary.ts";
import { isGuessed, memberOf, type Surface } from "../../model/surface.ts";
import { isEssential } from "../../pi/essentials.ts";
import type { Story } from "../../pi/past.ts";
import type { Harm, Loss } from "./harm.ts";
import { severityBy } from "./input.ts";
import { Fate, type Reading } from "./reading.ts";

export interface Missing {
	access: Access;
	owner: string;
	story: Story;
	/** The extension also uses the successor, so it is written for both kinds of pi. */
	usesReplacement: boolean;
}

/** Undefined where it is no fault at all. */
export function severityOf(reading: Reading, missing: Missing, harm: Harm): Severity | undefined {
	const { owner, story } = missing;
	if (harm.fate === Fate.Unreached) return isModule(owner) && story.status === "removed" ? "note" : undefined;
	if (harm.loss === "throws") return ofAThrow(reading, missing, harm);
	if (story.status === "unknown") return ofANameThatNeverWas(missing, harm);
	// Code that reads an optional field copes with its absence.
	if (story.status === "too-new" && story.member?.optional) return undefined;
	return harm.fate === Fate.Avoided ? "note" : ofASilentLoss(reading, missing, harm);
}

function ofAThrow(reading: Reading, missing: Missing, { fate }: Harm): Severity | undefined {
	if (isForAFork(reading, missing, fate)) return fate === Fate.Certain ? "warning" : "note";
	const isUndecided = fate === Fate.Doubtful || fate === Fate.Elsewhere;
	return missing.usesReplacement && isUndecided ? "note" : severityBy(fate);
}

function ofANameThatNeverWas({ access, owner }: Missing, { loss, fate }: Harm): Severity | undefined {
	if (loss === "leaks" && isModule(owner) && fate > Fate.Avoided) return "warning";
	return loss === "skips" && access.form.endsWith("call") ? "note" : undefined;
}

function ofASilentLoss(reading: Reading, missing: Missing, { loss, fate }: Harm): Severity | undefined {
	const { owner, story, usesReplacement } = missing;
	if (losesItsJob(reading, missing)) return usesReplacement ? "note" : severityBy(fate);
	if (loss === "none") return "note";
	if (loss === "skips" || loss === "defaults") return isDeliberate(missing, loss) ? "note" : "warning";
	if (story.member?.optional && usesReplacement) return "note";
	if (loss === "gives-up") return handleOf(owner) ? severityBy(fate) : "warning";
	return loss === "leaks" && wasAlwaysDefined(reading, missing) ? severityBy(fate) : "warning";
}

/** A test or a default for something too new is a choice. A bare `?.()` may be a lost feature. */
function isDeliberate({ access, story, usesReplacement }: Missing, loss: Loss): boolean {
	return story.status === "too-new" ? loss === "defaults" || access.form !== "optional-call" : usesReplacement;
}

/** An optional field of plain data could always be undefined. */
function wasAlwaysDefined({ target }: Reading, { owner, story }: Missing): boolean {
	const wasReliable = !story.member?.optional || isKnownInFull(target.surface, owner);
	return isModule(owner) || (story.status === "removed" && wasReliable);
}

/** Whoever tests for a name that no pi has is writing for another host too. */
function isForAFork({ summary }: Reading, { access, story }: Missing, fate: Fate): boolean {
	const isTested = ({ name, absence }: Access): boolean =>
		name === access.name && !!absence?.outcomes.some(({ effect }) => effect === "tested");
	return story.status === "unknown" && (fate === Fate.Elsewhere || summary.accesses.some(isTested));
}

export function hasReasonToDoubt({ summary, target }: Reading, { access, owner, story }: Missing): boolean {
	const isTestedOutOfSight = summary.lostTests.some(
		(name) => name === access.name || story.replacements.includes(name),
	);
	const mayBeAdded = story.status === "unknown" && !!access.absence?.isLent;
	return access.absence?.receiver !== "pi" || mayBeAdded || isTestedOutOfSight || isGuessed(target.surface, owner);
}

/** A provider that hands the whole context on to pi loses only what it wanted the field for. */
export function losesItsJob(reading: Reading, { access, owner }: Missing): boolean {
	const isTheContext = ({ paths = [] }: Shape): boolean => reading.typesOf(paths).includes(owner);
	return (
		isEssential(owner, access.name) &&
		!reading.summary.calls.some(({ args }) => args.some(({ shapes }) => shapes.some(isTheContext)))
	);
}

/** Types whose members were seen at run time. Plain data and components often carry more than their types declare. */
export function isKnownInFull(surface: Surface, type: string): boolean {
	const isClass = `typeof ${type}` in surface && !memberOf(surface, type, "render");
	return isClass || isAlwaysThere(type) || type.startsWith("typeof ") || type === "Type" || type === "Value";
}
