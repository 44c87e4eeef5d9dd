// An import of a pi module that this pi's loader does not serve, or a lazy one of a file that is gone.
import type { Fault } from "../../model/finding.ts";
import type { Import } from "../../model/summary.ts";
import { MODULES, memberOf, moduleName, PUBLISHED } from "../../model/surface.ts";
import { absenceOf, adviceFor } from "../../pi/absence-advice.ts";
import { severityBy } from "./input.ts";
import { Fate, type Reading } from "./reading.ts";

export function* missingModule(reading: Reading): Iterable<Fault> {
	for (const entry of reading.summary.imports) {
		const { kind, specifier, isEvaluated, isStatic, hasOwnCopy } = entry;
		// A type-only import of a subpath is fine: the types are published even where the code is not served.
		if (!isEvaluated || hasOwnCopy || memberOf(reading.target.surface, MODULES, specifier)) continue;
		if (kind === "named") yield* namedInString(reading, entry);
		else if (kind === "pi" || (!isStatic && specifier.startsWith("."))) yield* failing(reading, entry);
	}
}

function* failing(reading: Reading, { site, specifier, kind, siblings }: Import): Iterable<Fault> {
	const { target, past } = reading;
	const worst = reading.fateOf(site, { throws: true });
	const hasWorkingSibling = siblings.some((other) => memberOf(target.surface, MODULES, other));
	const fate = hasWorkingSibling ? (Math.min(worst, Fate.Avoided) as Fate) : worst;
	if (fate === Fate.Unreached) return;
	const story = past.storyOf(MODULES, specifier);
	const outcome =
		fate === Fate.Certain
			? "The import throws."
			: fate === Fate.Swallowed
				? "The import fails, and the error is swallowed."
				: fate === Fate.Avoided
					? "A fallback takes over."
					: "If this code runs, the import throws.";
	const [absence, advice] =
		kind === "unresolved"
			? [`${specifier} cannot be found`, { advice: "Restore the file, or correct the path." }]
			: story.status === "unknown"
				? [
						`pi ${target.version} does not serve ${specifier} to extensions`,
						{ advice: "Import from the package's root, or add the package to the extension's own dependencies." },
					]
				: [absenceOf(specifier, story, target), adviceFor(target, MODULES, specifier, story)];
	yield {
		code: "missing-module",
		severity: severityBy(fate),
		evidence: "static",
		use: "import-value",
		symbol: specifier,
		...reading.placeOf(site),
		message: `${absence}. ${outcome}`,
		...advice,
	};
}

/** What the code does with such a string cannot be told. */
function* namedInString(reading: Reading, { site, specifier, isOptional }: Import): Iterable<Fault> {
	const { target, past } = reading;
	const story = memberOf(target.surface, PUBLISHED, moduleName(specifier))
		? undefined
		: past.storyOf(PUBLISHED, moduleName(specifier));
	if (story?.status !== "removed" || !reading.runs(site)) return;
	yield {
		code: "missing-module",
		severity: isOptional ? "note" : "warning",
		evidence: "static",
		symbol: specifier,
		...reading.placeOf(site),
		message: `${absenceOf(specifier, story, target)}. Code that resolves it from this string fails.`,
		advice: "Drop it, or treat it as optional.",
		change: { kind: "removed", version: story.version },
	};
}
