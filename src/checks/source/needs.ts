// What an extension cannot do without, as far as its source shows.
import type { SourceFacts } from "../../model/extension.ts";
import { handleOf, isModule } from "../../model/handles.ts";
import type { Access } from "../../model/summary.ts";
import { MODULES, memberOf } from "../../model/surface.ts";
import { displayName } from "../../pi/past.ts";
import { groupBy } from "../../util/lists.ts";
import { Fate, type Reading } from "./reading.ts";

/** The methods and exports that it calls with no test and no `try`, as a contract's `uses` names them. */
export function usedApis(reading: Reading): string[] {
	const nameOf = ({ receivers, name }: Access): string | undefined => {
		const [owner = ""] = reading.typesOf(receivers);
		if (!memberOf(reading.target.surface, owner, name) || owner.includes("typebox")) return undefined;
		return isModule(owner) ? `${owner.slice("module:".length)}.${name}` : handleOf(owner) && displayName(owner, name);
	};
	const used = reading.summary.accesses.filter(({ form }) => form !== "unused-import");
	const isNeeded = (accesses: Access[]): boolean =>
		accesses.every(({ form }) => form === "import" || form === "call") && !accesses.every(({ isInTry }) => isInTry);
	return [...groupBy(used, nameOf)].flatMap(([name, accesses]) => (name && isNeeded(accesses) ? [name] : [])).sort();
}

/** The imports of files and packages that are there, and that pi would stop at if they were not. */
export function neededImports(reading: Reading): SourceFacts["unresolved"] {
	return reading.summary.dependencies
		.filter(({ site }) => reading.fateOf(site, { throws: true }) === Fate.Certain)
		.map(({ site, ...dependency }) => ({ ...dependency, location: reading.locationOf(site) }));
}

/** The imports of files and packages that are not there, where pi would stop at them. */
export function unresolvedImports(reading: Reading): SourceFacts["unresolved"] {
	return reading.summary.imports
		.filter(
			({ kind, isEvaluated, specifier }) =>
				kind === "unresolved" && isEvaluated && !memberOf(reading.target.surface, MODULES, specifier),
		)
		.filter(({ site }) => reading.fateOf(site, { throws: true }) === Fate.Certain)
		.map(({ specifier, site, isStatic }) => ({ specifier, location: reading.locationOf(site), isStatic }));
}
