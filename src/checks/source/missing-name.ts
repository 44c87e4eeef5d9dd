// An export, method or property that this pi lacks: gone, too new, or never there.

import type { Fault, Severity } from "../../model/finding.ts";
import { isModule } from "../../model/handles.ts";
import type { Access } from "../../model/summary.ts";
import { absenceOf, adviceFor } from "../../pi/absence-advice.ts";
import { displayName, type Story } from "../../pi/past.ts";
import { lastName } from "../../util/text.ts";
import { type Harm, harmOf, type Loss } from "./harm.ts";
import { hasReasonToDoubt, isKnownInFull, losesItsJob, type Missing, severityOf } from "./missing-severity.ts";
import { Fate, type Reading } from "./reading.ts";

/** What JavaScript's own values have. Through a generic helper, one of them may stand where pi's object does elsewhere. */
const COMMON_NAMES = new Set(
	[String, Array, Map, Set, RegExp].flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype)),
);

export function* missingName(reading: Reading): Iterable<Fault> {
	const { summary } = reading;
	const echoes = new Set(summary.hits.flatMap((hit) => hit.echoes.map((id) => summary.accesses[id])));
	for (const access of reading.lacking) {
		if (echoes.has(access)) continue;
		const owners = reading.typesOf(access.receivers);
		const stories = owners.map((owner) => ({ owner, story: reading.past.storyOf(owner, access.name) }));
		const { owner, story } = stories.find(({ story }) => story.status !== "unknown") ?? (stories[0] as Missing);
		const isWorthJudging =
			story.status !== "unknown" || owners.every((type) => isKnownInFull(reading.target.surface, type));
		if (!isWorthJudging || reading.routeOf(access.site) === undefined || !isPis(reading, access, owner, story))
			continue;
		const usesReplacement = story.replacements.some((replacement) => reading.usesLive(lastName(replacement)));
		const missing = { access, owner, story, usesReplacement };
		yield* access.form === "write" ? judgeWrite(reading, missing) : judgeRead(reading, missing);
	}
}

/** A value that may be pi's or something else is doubt where some release has the name, and nothing where none has. */
function isPis({ target }: Reading, { absence, name }: Access, owner: string, { status }: Story): boolean {
	if (absence?.receiver === "own") return false;
	if (status === "unknown") return absence?.receiver === "pi" && (!COMMON_NAMES.has(name) || isModule(owner));
	return absence?.receiver !== "shared" || isKnownInFull(target.surface, owner);
}

function* judgeWrite(reading: Reading, missing: Missing): Iterable<Fault> {
	const { access, story, usesReplacement } = missing;
	const isPolyfill = reading.summary.accesses.some(({ name, form }) => name === access.name && form.endsWith("call"));
	if (story.status === "removed" && !isPolyfill && !usesReplacement && reading.runs(access.site))
		yield describe(reading, missing, "warning", "Assigning to it has no effect.");
}

function* judgeRead(reading: Reading, missing: Missing): Iterable<Fault> {
	const { access, owner, story } = missing;
	const standsIn = (other: Access): boolean =>
		reading.typesOf(other.receivers).includes(owner) ||
		story.replacements.some((name) => lastName(name) === other.name);
	const harm = harmOf(reading, access, standsIn);
	const certain = severityOf(reading, missing, harm);
	if (!certain) return;
	const isInDoubt = certain === "error" && hasReasonToDoubt(reading, missing);
	const severity = isInDoubt ? "warning" : certain;
	const fault = describe(
		reading,
		missing,
		severity,
		outcomeOf(reading, missing, isInDoubt ? { ...harm, fate: Fate.Doubtful } : harm, severity),
	);
	if (harm.loss !== "throws") return yield fault;
	const isAtLoad = harm.route !== undefined && reading.isOnlyAtLoad(harm.route);
	yield { ...fault, thrownAt: reading.locationOf(harm.site), ...(isAtLoad && { throwsAtLoad: true }) };
}

const OUTCOMES: Record<Loss, string> = {
	throws: "Using it throws.",
	"gives-up": "It is undefined, so comparing it never matches, and this handler always returns early.",
	"never-matches": "It is undefined, so comparing it never matches.",
	skips: "The code tests for it and has no fallback, so this feature silently does nothing.",
	defaults: "A constant takes its place, so this feature silently does nothing.",
	leaks: "It is undefined here.",
	none: "Nothing on this pi depends on it.",
};

function outcomeOf(reading: Reading, missing: Missing, { loss, fate, site }: Harm, severity: Severity): string {
	if (severity === "note")
		return fate === Fate.Unreached ? "It is not used as a value on this pi." : "This code is there for other releases.";
	if (losesItsJob(reading, missing)) return "It is undefined, so the model never gets it.";
	if (loss !== "throws") return OUTCOMES[loss];
	if (fate === Fate.Swallowed)
		return "Using it throws, and the error is swallowed, so this feature silently does nothing.";
	if (fate !== Fate.Certain) return "If this code runs with pi's object, it throws.";
	const [read, use] = [reading.locationOf(missing.access.site), reading.locationOf(site)];
	return use.file === read.file && use.line !== read.line ? `Using it throws, on line ${use.line}.` : OUTCOMES.throws;
}

function describe(reading: Reading, { access, owner, story }: Missing, severity: Severity, outcome: string): Fault {
	const { target } = reading;
	const { name, form } = access;
	const formerClass =
		story.member?.to && `typeof ${story.member.to}` in target.history.types ? ` (${story.member.to})` : "";
	const subject = isModule(owner)
		? `${name} from ${owner.slice("module:".length)}`
		: displayName(owner, name) + formerClass;
	return {
		code: isModule(owner) ? "missing-export" : "missing-member",
		severity,
		evidence: "static",
		use: form === "import" ? "import-value" : form === "unused-import" ? "import-type" : "runtime-call",
		symbol: name,
		// A repair needs to be sure whose name it is.
		owner: access.absence?.receiver === "pi" ? owner : undefined,
		...reading.placeOf(access.site),
		message: `${absenceOf(subject, story, target)}. ${outcome}`,
		...adviceFor(target, owner, name, story),
	};
}
