// An API that still works, but that pi's type files or changelog mark as on its way out.
import { keyNodeOf } from "../../analysis/syntax.ts";
import type { Fault } from "../../model/finding.ts";
import { PI_PACKAGE } from "../../model/host.ts";
import { MODULES, memberOf } from "../../model/surface.ts";
import { denotes, displayName } from "../../pi/past.ts";
import { shorten } from "../../util/text.ts";
import { replaceString, type SourceInput } from "./input.ts";

const OLD_SCOPE = "@mariozechner/";
const NEW_SCOPE = PI_PACKAGE.slice(0, PI_PACKAGE.indexOf("/") + 1);

export function* deprecatedApi(input: SourceInput): Iterable<Fault> {
	const { usage, target } = input;
	const entries = target.changelog.filter(({ kind }) => kind === "deprecated");
	for (const { owners, name, node } of usage.uses) {
		const [owner = ""] = owners;
		const marks = owners.map((type) => memberOf(target.surface, type, name)?.deprecated);
		const mark = marks.includes(undefined) ? undefined : marks[0];
		const entry =
			memberOf(target.surface, owner, name) &&
			entries.findLast(({ subjects }) => subjects.some((subject) => denotes(subject, owner, name)));
		if (mark === undefined && !entry) continue;
		const places = usage
			.placesReachedFrom(node)
			.filter((place) => !place.kind.endsWith("_specifier") && !place.parent?.kind.endsWith("_specifier"));
		if (!places.some((place) => usage.reach.runs(place))) continue;
		const replacement = entry ? entry.replacements.join(", ") : "";
		yield {
			code: "deprecated-api",
			severity: "warning",
			evidence: mark === undefined ? "changelog" : "static",
			use: node.kind.endsWith("_specifier") ? "import-value" : "runtime-call",
			symbol: name,
			location: (keyNodeOf(node) ?? node).location,
			message: `${displayName(owner, name)} is deprecated. It works on this pi.`,
			advice: shorten(mark || (replacement ? `Use ${replacement}.` : "Move off it before pi removes it."), 300),
			change: {
				kind: "deprecated",
				version: entry?.version,
				replacement: replacement || undefined,
				entry: entry?.text,
			},
			snippet: entry?.replacements[0] ? { before: name, after: entry.replacements[0] } : undefined,
		};
	}
	yield* oldScope(input);
}

function* oldScope({ usage, target, past }: SourceInput): Iterable<Fault> {
	for (const { specifier, literal, imported } of usage.flow.program.imports) {
		const current = specifier.replace(OLD_SCOPE, NEW_SCOPE);
		if (imported !== "pi" || current === specifier || !memberOf(target.surface, MODULES, current)) continue;
		// An import that is part of a fallback names the old scope on purpose.
		if (literal.closest((node) => node.kind === "try_statement") || !memberOf(target.surface, MODULES, specifier))
			continue;
		const worksFrom = past.addedIn(MODULES, current);
		yield {
			code: "deprecated-api",
			severity: "note",
			evidence: "static",
			symbol: OLD_SCOPE.slice(0, -1),
			location: literal.location,
			message: `${specifier} is pi's old package name. This pi still serves it.`,
			advice: `Import ${current}.`,
			change: { kind: "deprecated", version: worksFrom, replacement: current },
			snippet: { before: specifier, after: current },
			migration: { edits: [replaceString(literal, current)], worksFrom },
		};
	}
}
