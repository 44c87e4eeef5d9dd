// Turns the compiler's complaints about pi's API into warnings, less those that the run time proves wrong.
import type { Fault, Location } from "../model/finding.ts";
import { MODULES, memberOf, type Surface } from "../model/surface.ts";
import { shorten } from "../util/text.ts";

export function typeError(
	surface: Surface,
	{ location, code, message }: { location: Location; code: string; message: string },
): Fault | undefined {
	const [, specifier = "", exported] =
		/^(?:Module )?'"(.+?)"' has no exported member (?:named )?'(\w+)'/.exec(message) ?? [];
	const [, property, owner = ""] = /^Property '(\w+)' does not exist on type '(?:Readonly)?(\w+)/.exec(message) ?? [];
	const isServed = exported && memberOf(surface, memberOf(surface, MODULES, specifier)?.to ?? "", exported);
	if (isServed || (property && memberOf(surface, owner, property))) return undefined;
	return {
		code: "type-error",
		severity: "warning",
		evidence: "static",
		symbol: exported ?? property ?? code,
		location,
		message: `${code}: ${shorten(message, 400)}`,
		advice: "pi does not check types, so the code may still work. Bring it in line with this pi's types.",
	};
}
