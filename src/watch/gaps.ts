// Holds the `fatal` contracts against what a session has really registered.
import type { Extension } from "@earendil-works/pi-coding-agent";
import { contractPath, covers } from "../inputs/registry/place.ts";
import { ignoreOf, type RegisteredKind, splitCapability, TOOL_CALL } from "../model/contract.ts";
import type { Term } from "./helper.ts";
import type { Loaded } from "./process.ts";
import type { Terms } from "./terms.ts";

/** Why tools must not run. */
export type Breach = { id: string } & (
	| { kind: "unreadable"; problem: string }
	| { kind: "out-of-range"; range: string; version: string }
	| { kind: "gone" | "failed" | "not-loaded" | "no-handler" }
);

/** What else a core extension lacks. It blocks nothing. */
export type Gap = { id: string; capabilities: string[] } & (
	| { kind: "unregistered" | "unmet" }
	| { kind: "switched-off"; control: string }
);

/** Where pi keeps each kind of registration. Providers are not kept by extension. */
const REGISTERS: Partial<Record<RegisteredKind, (extension: Extension) => Map<string, unknown>>> = {
	tool: ({ tools }) => tools,
	command: ({ commands }) => commands,
	flag: ({ flags }) => flags,
	shortcut: ({ shortcuts }) => shortcuts,
	event: ({ handlers }) => handlers,
};

export function coreOf({ contracts }: Terms): Term[] {
	return contracts.filter(({ failureMode }) => failureMode === "fatal");
}

/** The breaches that no later registration can mend. Without `loaded`, only those that need no look. */
export function lastingBreaches(terms: Terms, loaded: Loaded | undefined): Breach[] {
	return [
		...terms.unreadable.map(({ file, problem }): Breach => ({ id: file, kind: "unreadable", problem })),
		...coreOf(terms).flatMap((term) => outOfRange(terms, term) ?? (loaded && absence(terms, term, loaded)) ?? []),
	];
}

function outOfRange({ version }: Terms, term: Term): Breach | undefined {
	const { id, unmetRange: range } = term;
	return range && !ignoreOf(term, "out-of-range", range) ? { id, kind: "out-of-range", range, version } : undefined;
}

function absence(terms: Terms, term: Term, loaded: Loaded): Breach | undefined {
	const { disk } = terms.workspace;
	const live = liveOf(terms, term, loaded);
	// pi lists a clash of names among the errors too, but loads that extension.
	const failed = loaded.errors.filter(({ path }) => !loaded.extensions.some((extension) => extension.path === path));
	const place = contractPath(term, term.file);
	const folder = place ?? live[0]?.sourceInfo.baseDir;
	if (failed.some((entry) => covers(disk, { entry: folder }, term.file, entry))) return { id: term.id, kind: "failed" };
	const isAccepted = ["entry-missing", "entry-disabled"].some((code) =>
		ignoreOf(term, code, term.entry ?? term.package),
	);
	if (live.length > 0 || isAccepted) return undefined;
	return { id: term.id, kind: place && !disk.exists(place) ? "gone" : "not-loaded" };
}

function liveOf({ workspace }: Terms, term: Term, { extensions }: Loaded): Extension[] {
	return extensions.filter(({ resolvedPath, sourceInfo }) =>
		covers(workspace.disk, term, term.file, { path: resolvedPath, source: sourceInfo.source }),
	);
}

/** What the core extensions that are loaded have not registered by now. */
export async function presentGaps(terms: Terms, loaded: Loaded): Promise<{ breaches: Breach[]; gaps: Gap[] }> {
	const breaches: Breach[] = [];
	const gaps: Gap[] = [];
	for (const term of coreOf(terms)) {
		const { id } = term;
		const live = liveOf(terms, term, loaded);
		if (live.length === 0) continue;
		const unregistered: string[] = [];
		for (const capability of expectedOf(term).filter((expected) => !isRegisteredBy(live, expected))) {
			const { expectationOf } = await import("./expectation.ts");
			const { when, control } = await expectationOf(capability, live, terms.workspace);
			const isDeclared = !!term.provides;
			if (when === "on-demand" || (when === "unseen" && !isDeclared)) continue;
			if (control) gaps.push({ id, kind: "switched-off", capabilities: [capability], control });
			else if (isDeclared && capability === TOOL_CALL && when !== "doubtful") breaches.push({ id, kind: "no-handler" });
			else unregistered.push(capability);
		}
		if (unregistered.length > 0) gaps.push({ id, kind: "unregistered", capabilities: unregistered });
		const unmet = (term.requires ?? []).filter((capability) => !isSupplied(terms, loaded, term, capability));
		if (unmet.length > 0) gaps.push({ id, kind: "unmet", capabilities: unmet });
	}
	return { breaches, gaps };
}

/**
 * The author of a package may rename things, so of a package only the guard itself is expected.
 * A contract that lists nothing may be a guard's all the same.
 */
function expectedOf(term: Term): string[] {
	return (term.provides ?? [TOOL_CALL]).filter(
		(capability) => (!term.package || capability === TOOL_CALL) && !ignoreOf(term, "capability-missing", capability),
	);
}

/** What pi does not keep by extension is taken at the contract's word. */
function isRegisteredBy(live: Extension[], capability: string): boolean {
	const [kind, name] = splitCapability(capability);
	const register = Object.hasOwn(REGISTERS, kind) ? REGISTERS[kind as RegisteredKind] : undefined;
	return live.some((extension) => !register || register(extension).has(name));
}

function isSupplied(terms: Terms, loaded: Loaded, needing: Term, capability: string): boolean {
	const providers = terms.contracts.filter(({ provides }) => provides?.includes(capability));
	// A package's own registry may provide it, and the watch reads none of those.
	if (providers.length === 0 || ignoreOf(needing, "requirement-unmet", capability)) return true;
	return providers.some((provider) => liveOf(terms, provider, loaded).length > 0);
}
