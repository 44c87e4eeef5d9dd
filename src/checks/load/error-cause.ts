// Tells a programming error from an extension that declines, or that misses what the rehearsal withholds.
import type { Thrown } from "../../model/session.ts";

export type ErrorCause =
	/** pi's error for a `ctx` or `pi` whose session has ended. */
	| "stale"
	/** Wrong whatever the input. */
	| "bug"
	/** A value was not there, or not of the type that the code expects. */
	| "bad-value"
	/** No network, no key, no program, or a file that the sandbox keeps away. */
	| "surroundings"
	| "deliberate";

/** In the words of V8, JavaScriptCore, Node and pi. The first that matches counts. */
const CAUSES: [ErrorCause, RegExp][] = [
	["stale", /\bctx is stale\b/],
	[
		"bug",
		/^ReferenceError|^ : \S+ is not defined|is not a (function|constructor)|Assignment to constant|only a getter|read ?only property|Maximum call stack|^RangeError.*Invalid (count|array length)|Unknown theme (background )?color|ERR_PACKAGE_PATH_NOT_EXPORTED/,
	],
	[
		"bad-value",
		/Cannot ((read|set|destructure) propert|convert undefined|use 'in')|is not (async )?iterable|is not an object \(evaluating|ERR_INVALID_ARG_TYPE/,
	],
	["surroundings", /^\w* (E[A-Z_]+|UND_ERR\w+|\w*MODULE_NOT_FOUND):|fetch failed|Cannot find (module|package)/],
	[
		"surroundings",
		/\bE(NOENT|ROFS|ACCES|PERM|CONN\w+)\b|(\b|_)(key|token|credentials?|log ?in|logged|auth\w*|config\w*|environment|network|connect\w*|install\w*|not found|not set|repository)\b/i,
	],
];

export function causeOf({ name, code = "", message }: Thrown): ErrorCause {
	const text = `${name} ${code}: ${message} ${code}`;
	return CAUSES.find(([, pattern]) => pattern.test(text))?.[0] ?? "deliberate";
}
