// An extension and the facts gathered about it.
import type { Contract, FailureMode, Registry } from "./contract.ts";
import type { Fault, Location } from "./finding.ts";
import type { PublishingFlaw } from "./publishing.ts";
import type { Handle, Incident } from "./session.ts";

/** `path` is an extension named on the command line. */
export type Scope = "project" | "user" | "path";

export interface PackageInfo {
	root: string;
	name: string;
	version?: string;
	repository?: string;
	/** How pi's settings name it, such as `npm:pi-notes`. */
	source?: string;
	/** Whether it is a copy that a package manager owns, rather than someone's working folder. */
	installed: boolean;
}

/** One file or folder that pi would hand to its loader. */
export interface Entry {
	path: string;
	enabled: boolean;
	scope: Scope;
	/** The package's source and folder, where it comes from one. */
	source?: string;
	packageRoot?: string;
	/** The folder that it was found in, where nothing says that it is ever loaded beside the entries of other folders. */
	apart?: string;
	/** A contract names it, and pi does not find it by itself, so a launcher must load it. */
	byLauncher?: true;
}

export interface IncompletePackage {
	package: PackageInfo;
	scope: Scope;
	/** The entries of `pi.extensions`, as written, that match no file. */
	absent: string[];
	/** Whether it yields no extension at all. */
	isEmpty: boolean;
	/** An author's folder whose build script has yet to make them. */
	isUnbuilt: boolean;
}

/** What pi would load, in order. */
export interface Discovery {
	entries: Entry[];
	/** The enabled built-in extensions, as `builtin:NAME`. */
	builtIns: string[];
	missingPackages: string[];
	/** The packages that are meant to hold extensions which pi does not find. */
	incompletePackages?: IncompletePackage[];
	/** Why pi cannot read a settings file. It then starts without those settings. */
	settingsErrors: string[];
}

export interface Failure {
	kind: "threw" | "exited" | "out-of-memory" | "hung" | "crashed" | "provider";
	message: string;
	stack?: string;
}

/** What is wrong with a registration that pi's loader accepted. */
export interface Flaw {
	kind:
		| "no-parameters"
		| "no-execute"
		| "odd-name"
		| "root-not-object"
		| "untyped-enum"
		| "pattern-properties"
		| "unknown-api";
	capability: string;
	api?: string;
}

/** What pi's loader did with one entry. */
export interface Load {
	path: string;
	ms: number;
	/** As capabilities, such as `tool:search`. */
	registrations: string[];
	/** What the factory left open. */
	background: Handle[];
	flaws?: Flaw[];
	failure?: Failure;
}

/** A registration that the source shows. `*` in the capability stands for text that is computed at run time. */
export interface SourceRegistration {
	capability: string;
	location: Location;
	/** Whether it can happen after the factory has returned, where a load does not see it. */
	isLate: boolean;
	/** What leads there: `factory`, or a capability such as `event:session_start` or `command:guard`. */
	triggers: string[];
}

/** What the source of one entry shows on one pi. */
export interface SourceFacts {
	/** The files that the entry reaches. */
	files: string[];
	/** The folders of the installed packages that it imports. */
	libraries: string[];
	faults: Fault[];
	registrations: SourceRegistration[];
	/** The pi APIs that it cannot do without, as a contract's `uses` names them. */
	uses: string[];
	/** Whether a `tool_call` handler can stop a tool. `unknown` is a handler that the analysis cannot judge. */
	blocksTools: "yes" | "no" | "unknown";
	/** The imports that resolve to nothing, to place a load error. */
	unresolved: Import[];
	/** Every import that runs and whose failure nothing catches, resolved or not. */
	imports?: Import[];
}

export interface Import {
	specifier: string;
	location: Location;
	isStatic: boolean;
	/** Where it leads, if that is one of the extension's own files. */
	file?: string;
}

export interface BoundContract extends Contract {
	registry: Registry;
	/** Its position in the registry's `extensions`. */
	index: number;
}

/** The unit that gets a verdict: all that one contract covers, or one entry without a contract. */
export interface Extension {
	id: string;
	/** Where it is, or where its contract expects it. */
	path: string;
	scope: Scope;
	/** Empty where a contract names something that pi does not find. */
	entries: Entry[];
	package?: PackageInfo;
	contract?: BoundContract;
}

/** An extension with all its facts. `loads` is absent where its code was not run. */
export interface Examined extends Extension {
	loads?: Load[];
	sources: SourceFacts[];
	/** What went wrong in a real session, with `--exercise`. */
	incidents: Incident[];
	/** What it had registered by the end of that session. */
	observedLate?: string[];
	/** What the rehearsal ran of it, as a sentence. */
	rehearsed?: string;
	/** Only for a package in its author's folder. */
	publishingFlaws?: PublishingFlaw[];
	/** Why it could not be checked in full. */
	unchecked?: string;
	/** Whether the installed pi fails to load it too, in the same scratch surroundings. */
	failsAnyway?: boolean;
}

/** A stranger's registry never blocks start-up. */
export function failureModeOf({ contract }: Extension): FailureMode | undefined {
	return contract?.registry.owner === "package" ? "degrade" : contract?.failureMode;
}

export function idsOf(extensions: Extension[]): string {
	return extensions.map(({ id }) => id).join(", ");
}

export function enabledPaths(extension: { entries: Entry[] }): string[] {
	return extension.entries.filter((entry) => entry.enabled).map((entry) => entry.path);
}

export function registrationsOf({ loads = [], observedLate = [] }: Examined): string[] {
	return [...new Set([...loads.flatMap((load) => load.registrations), ...observedLate])].sort();
}

export function hasLoaded({ loads }: Examined): boolean {
	return !!loads?.length && loads.every((load) => !load.failure);
}

export function locateInContract({ registry, index }: BoundContract, ...path: (string | number)[]): Location {
	return registry.locate("extensions", index, ...path);
}

/** A package's source without its version or ref: `npm:name`, `git:host/owner/name`. */
export function packageIdentity(source: string): string | undefined {
	if (source.startsWith("npm:")) return /^npm:@?[^@]+/.exec(source)?.[0];
	const repository = /^(?:git:|(?=\w+:\/\/))(?:\w+:\/\/|\/\/)?(?:[^@/]+@)?([^@#]+)/.exec(source)?.[1];
	return repository && `git:${repository.replace(/:(?!\d+\/)/, "/").replace(/(\.git)?\/*$/, "")}`;
}

/** Whether an import names a file by its path, rather than a package. */
export function isFileSpecifier(specifier: string): boolean {
	return /^(\.\.?(\/|$)|\/|#|file:|[a-z]:[\\/])/i.test(specifier);
}
