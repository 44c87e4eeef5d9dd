// An API that still works, but that pi's type files or changelog mark as on its way out.
import type { Fault } from "../../model/finding.ts";
import { PI_PACKAGE } from "../../model/host.ts";
import type { Access } from "../../model/summary.ts";
import { MODULES, memberOf } from "../../model/surface.ts";
import { deprecationAdvice } from "../../pi/deprecation-advice.ts";
import { denotes, displayName } from "../../pi/past.ts";
import { lastName, shorten } from "../../util/text.ts";
import { Fate, type Reading } from "./reading.ts";

const OLD_SCOPE = "@mariozechner/";
const NEW_SCOPE = PI_PACKAGE.slice(0, PI_PACKAGE.indexOf("/") + 1);

export function* deprecatedApi(reading: Reading): Iterable<Fault> {
	const { target } = reading;
	const entries = target.changelog.filter(({ kind }) => kind === "deprecated");
	const inChangelog = new Set(entries.flatMap(({ subjects }) => subjects.map(lastName)));
	const mayBeDeprecated = ({ name, receivers }: Pick<Access, "name" | "receivers">): boolean =>
		inChangelog.has(name) ||
		memberOf(target.surface, reading.typesOf(receivers)[0] ?? "", name)?.deprecated !== undefined;
	for (const access of reading.accessesWhere(mayBeDeprecated)) {
		const { name, site, form } = access;
		const owners = reading.typesOf(access.receivers);
		const [owner = ""] = owners;
		const member = memberOf(target.surface, owner, name);
		const mark = owners.every((type) => memberOf(target.surface, type, name)?.deprecated !== undefined)
			? member?.deprecated
			: undefined;
		const entry =
			member && inChangelog.has(name)
				? entries.findLast(({ subjects }) => subjects.some((subject) => denotes(subject, owner, name)))
				: undefined;
		if ((mark === undefined && !entry) || !isUsed(reading, access)) continue;
		const replacement = entry ? entry.replacements.join(", ") : "";
		yield {
			code: "deprecated-api",
			severity: "warning",
			evidence: mark === undefined ? "changelog" : "static",
			use: form === "import" ? "import-value" : "runtime-call",
			symbol: name,
			owner,
			...reading.placeOf(site),
			message: `${displayName(owner, name)} is deprecated. It works on this pi.`,
			advice: shorten(deprecationAdvice(mark || (replacement && `Use ${replacement}.`), target), 300),
			change: {
				kind: "deprecated",
				version: entry?.version,
				replacement: replacement || undefined,
				entry: entry?.text,
			},
			snippet: entry?.replacements[0] ? { before: name, after: entry.replacements[0] } : undefined,
		};
	}
	yield* oldScope(reading);
}

function isUsed(reading: Reading, { site, form, absence }: Access): boolean {
	if (form === "unused-import" || !reading.runs(site)) return false;
	return form !== "import" || !!absence?.outcomes.some(({ route }) => reading.fateAlong(route, {}) > Fate.Avoided);
}

function* oldScope(reading: Reading): Iterable<Fault> {
	const { summary, target, past } = reading;
	const isServed = (specifier: string): unknown => memberOf(target.surface, MODULES, specifier);
	for (const { specifier, site, kind, siblings } of summary.imports) {
		const current = specifier.replace(OLD_SCOPE, NEW_SCOPE);
		// An import that is part of a fallback names the old scope on purpose.
		if (kind !== "pi" || current === specifier || !isServed(current) || !isServed(specifier) || siblings.length > 0)
			continue;
		yield {
			code: "deprecated-api",
			severity: "note",
			evidence: "static",
			symbol: OLD_SCOPE.slice(0, -1),
			location: reading.locationOf(site),
			message: `${specifier} is pi's old package name. This pi still serves it.`,
			advice: `Import ${current}.`,
			change: { kind: "deprecated", version: past.addedIn(MODULES, current), replacement: current },
			snippet: { before: specifier, after: current },
		};
	}
}
