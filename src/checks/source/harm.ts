// The worst that comes of one read which gives `undefined` on this pi.
import type { Access, Outcome } from "../../model/summary.ts";
import type { RouteId, SiteId } from "../../model/summary-ids.ts";
import { isKnown } from "../../terms/evaluate.ts";
import { Fate, type Question, type Reading } from "./reading.ts";

/** Most telling first. `none` is a fallback that does the job, or a plain test. */
const LOSSES = ["throws", "gives-up", "never-matches", "leaks", "defaults", "skips", "none"] as const;
export type Loss = (typeof LOSSES)[number];

export interface Harm {
	loss: Loss;
	fate: Fate;
	/** Where it shows. */
	site: SiteId;
	route?: RouteId;
}

export function harmOf(reading: Reading, access: Access, standsIn: Question["standsIn"]): Harm {
	const ofRead = reading.fateOf(access.site, { standsIn });
	const harms = (access.absence?.outcomes ?? []).map((outcome): Harm => {
		const fate = Math.min(
			ofRead,
			reading.fateAlong(outcome.route, { throws: outcome.effect === "throws", standsIn }),
		) as Fate;
		const { site, route } = outcome;
		if (fate === Fate.Skipped) return { loss: "skips", fate: Fate.Certain, site };
		return { loss: fate > Fate.Avoided ? lossBy(reading, outcome, { standsIn }) : "none", fate, site, route };
	});
	// Where the code has a way out, what it does with the value on the way there is no loss.
	const fallsBack =
		access.absence?.outcomes.some(
			({ effect }, index) =>
				effect !== "throws" && effect !== "tested" && harms[index]?.loss === "none" && harms[index].fate > Fate.Avoided,
		) ||
		access.absence?.outcomes.some(
			({ effect, branches }, index) => effect === "tested" && branches && harms[index]?.loss === "none",
		);
	const counted = fallsBack ? harms.filter(({ loss }) => loss === "throws" || loss === "none") : harms;
	const [worst] = counted.toSorted((a, b) => LOSSES.indexOf(a.loss) - LOSSES.indexOf(b.loss) || b.fate - a.fate);
	return worst ?? { loss: "none", fate: Fate.Unreached, site: access.site };
}

function lossBy(reading: Reading, { effect, branches, endsHandler }: Outcome, question: Question): Loss {
	if (effect === "replaced")
		return branches?.every(({ otherwise }) => !reading.doesTheJob(otherwise, question)) && branches.length > 0
			? "defaults"
			: "none";
	if (effect !== "tested" && effect !== "compared") return effect;
	const [whenTrue, whenFalse] = branches ?? [];
	if (!whenTrue || !whenFalse) return effect === "compared" ? "never-matches" : "none";
	const result = reading.resultOf(whenTrue);
	if (!isKnown(result)) return effect === "compared" ? "never-matches" : "none";
	// Each branch's `otherwise` is the code of the other one.
	const [taken, lost] = result.value
		? [whenFalse.otherwise, whenTrue.otherwise]
		: [whenTrue.otherwise, whenFalse.otherwise];
	if (effect === "tested") return reading.doesTheJob(taken, question) ? "none" : "skips";
	if (!lost.hasWork) return "defaults";
	return endsHandler && result.value && !taken.hasWork ? "gives-up" : "never-matches";
}
