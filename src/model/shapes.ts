// What an extension passes to pi, as a summary holds it.
import type { AccessId, PathId, SiteId } from "./summary-ids.ts";

/** One thing that an expression can be, as far as it is written out nearby. */
export interface Shape {
	kind: "undefined" | "null" | "boolean" | "number" | "string" | "list" | "object" | "function" | "pi" | "unknown";
	/** Where it is written, unless that is where the argument or the shape around it is. */
	site?: SiteId;
	/** Of a string literal. */
	value?: string;
	/** The value flow brings it here, and a test on the way may keep it out. */
	isGuess?: true;
	/** Of a list. */
	elements?: Shape[];
	/** Of an object: the keys that it has, among those that pi has ever declared there. */
	entries?: Record<string, Shape[]>;
	/** The object can have more keys than these. */
	isOpen?: true;
	/** Of a value of pi's. */
	paths?: PathId[];
	/** It is read from, or returned by, one of these values of pi's. A check can look up its kind there. */
	source?: { owners: PathId[]; step: string };
}

/** A call of one of pi's functions or constructors. */
export interface Call {
	site: SiteId;
	callee: PathId;
	/** Up to the first spread. */
	args: Argument[];
	hasSpread?: true;
}

export interface Argument {
	site: SiteId;
	shapes: Shape[];
}

/** An object or function of the extension's that pi receives. Those inside it are listed too. */
export interface Handover {
	site: SiteId;
	as: PathId;
	kind: "object" | "instance" | "function";
	isAsync?: true;
	/** Written out, or assigned later. */
	entries: (Argument & { key: string })[];
	/** The keys of what arrives with it, as by a spread. */
	otherKeys: string[];
	/** It can have keys that are listed nowhere here. */
	isOpen?: true;
	/** What a function returns. Running off its end counts as `undefined`. */
	results: Argument[];
}

/** A string that something read from pi is compared with, by `===`, `includes` or a `switch`. */
export interface Comparison {
	access: AccessId;
	/** Of the string. */
	site: SiteId;
	value: string;
}
