// What an extension's source does with pi. It is plain data and names no release, so one summary serves every pi.
import type { Code } from "./codes/index.ts";
import type { SourceFacts } from "./extension.ts";
import type { Severity } from "./finding.ts";
import type { Call, Comparison, Handover } from "./shapes.ts";
import type { AccessId, PathId, RouteId, SiteId, TermId } from "./summary-ids.ts";

export interface Summary extends Pick<SourceFacts, "files" | "libraries" | "registrations" | "blocksTools"> {
	paths: PiPath[];
	terms: Term[];
	routes: Route[];
	sites: Site[];
	accesses: Access[];
	calls: Call[];
	handovers: Handover[];
	comparisons: Comparison[];
	subscriptions: Subscription[];
	imports: Import[];
	dependencies: Dependency[];
	hits: Hit[];
	/** The keys in the hand-written JSON Schemas of its tools. */
	schemaKeywords: { site: SiteId; keyword: string }[];
	gaps: Gap[];
	/** The names that are tested for, where the answer goes a way that the analysis does not follow. */
	lostTests: string[];
}

/** The way to a value of pi's: a type, or a step from another value. A step is a member, `()`, `(0)` or `[]`. */
export interface PiPath {
	type?: string;
	from?: PathId;
	step?: string;
}

export interface Site {
	/** An index into `files`. */
	file: number;
	line: number;
	column: number;
	/** Worked out for the sites that can be a fault on some known release, and for others when a check asks. */
	route?: RouteId;
	affects?: string[];
}

/** How a piece of code comes to run. */
export interface Route {
	/** The conditions inside its function that depend on the host, the environment or a constant. */
	guards: Guard[];
	/** The `catch` around it in that function. */
	handler?: Alternative & { showsTheError: boolean };
	/** Any of these leads here. Absent where pi itself does. */
	from?: Link[];
	/** One of these must run too: the places that hand out its function or class. */
	mentions?: Link[];
}

/** An error travels up a `call`, and not up a `later` link. A `guess` is a call that the flow has lost. */
export type Link = [route: RouteId, kind: "call" | "later" | "guess"];

export interface Guard {
	test: TermId;
	/** What runs where the test fails. */
	otherwise: Alternative;
}

/** Code that may do a job in another way. */
export interface Alternative {
	/** Whether it does more than give up or say so. */
	hasWork: boolean;
	uses: AccessId[];
}

/** Why a value is what it is: a name that this pi lacks, this pi's other traits, or what is usually so. */
export type Origin = "absence" | "host" | "habit";

/** A condition, or a value in one. `free` is ordinary data, and `doubt` is about the host and cannot be evaluated. */
export type Term =
	| { kind: "free" | "doubt" }
	| { kind: "value"; value?: string | number | boolean | null; origin?: Origin }
	| { kind: "pi"; paths: PathId[] }
	| { kind: "apply"; operation: string; operands: TermId[] }
	/** The first option that certainly holds, or any before it that may. */
	| { kind: "choice"; options: [when: TermId, value: TermId][] };

/** A name that is read from, or written to, something of pi's. */
export interface Access {
	site: SiteId;
	name: string;
	receivers: PathId[];
	form: "read" | "call" | "optional-call" | "write" | "import" | "unused-import";
	isInTry?: true;
	/** A write by `Object.defineProperty`, which also works on a getter. */
	isDefinition?: true;
	/** What comes of it where pi lacks the name. It is worked out with the site's route. */
	absence?: Absence;
}

export interface Absence {
	/** `own` supplies the name itself. `shared` may be an object that has it, and `mixed` something unknown. */
	receiver: "pi" | "own" | "shared" | "mixed";
	/** The receiver is also passed to a library that is not analysed, which may add names to it. */
	isLent?: true;
	outcomes: Outcome[];
}

/**
 * Where `undefined` ends up:
 * - `throws`: it is called, extended or read from.
 * - `replaced`: `??`, `||` or another assignment puts other code in its place. `defaults`: a constant.
 * - `tested`, `compared`: it decides a branch, by being absent or by differing from a value.
 * - `skips`: `?.` leaves the work out.
 * - `leaks`: it is passed on as if it were the real thing.
 */
export interface Outcome {
	effect: "throws" | "replaced" | "defaults" | "tested" | "compared" | "skips" | "leaks";
	site: SiteId;
	route: RouteId;
	/** The two ways out of the decision, or the one replacement. */
	branches?: Guard[];
	/** The decision is an early exit from a function that pi calls. */
	endsHandler?: true;
}

/** A `pi.on` for one event. */
export interface Subscription {
	/** Of the event's name. */
	site: SiteId;
	call: SiteId;
	event: string;
	/** The same code also subscribes to something that is not pi. */
	isShared?: true;
	/** It is worked out with the site's route. */
	job?: {
		/** It only puts the factory's variables back as a new session finds them. */
		onlyResets: boolean;
		/** The share of its steps that the handlers of each other event take too. */
		covered: Record<string, number>;
	};
}

/** An import of one of pi's modules, or of nothing that exists. `named` is a specifier in a plain string. */
export interface Import {
	site: SiteId;
	specifier: string;
	kind: "pi" | "unresolved" | "named";
	isStatic: boolean;
	/** Whether it runs. pi's loader drops an import of types. */
	isEvaluated: boolean;
	/** The extension has installed that package itself. */
	hasOwnCopy?: true;
	/** The imports that are tried in its place. */
	siblings: string[];
	isOptional?: true;
}

/** An import of a file or package that is there and is not pi's. */
export interface Dependency {
	site: SiteId;
	specifier: string;
	isStatic: boolean;
	file?: string;
}

/** What is said about code that matches a pattern. */
export interface Advisory {
	/** `changed-behaviour` unless given. */
	code?: Code;
	/** The release that changed the behaviour. Without one, the rule holds on every release. */
	version?: string;
	/** The rule holds before that release instead: the code is written for the new behaviour. */
	onOlderPi?: true;
	symbol: string;
	/** Where the code certainly runs. */
	severity: Severity;
	/** The fault is an exception, so a `catch` softens it. */
	throws?: true;
	message: string;
	advice: string;
	snippet?: [before: string, after: string];
}

export interface Hit extends Advisory {
	site: SiteId;
	/** Where the harm is done, if that is not the site. Any of them will do. */
	routes: RouteId[];
	replacement?: string;
	/** The accesses that fail only because of this. */
	echoes: AccessId[];
}

/** A part of the source that the analysis could not follow. */
export interface Gap {
	site: SiteId;
	kind: "syntax" | "factory";
}
