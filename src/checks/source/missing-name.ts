// An export, method or property that this pi lacks: gone, too new, or never there.
import type { Consequence, Effect } from "../../analysis/absence.ts";
import { Exposure } from "../../analysis/recovery.ts";
import {
	callOf,
	enclosingFunction,
	isFunction,
	isOptional,
	keyNodeOf,
	keyOf,
	type Syntax,
} from "../../analysis/syntax.ts";
import type { Use } from "../../analysis/usage.ts";
import type { Fault, Severity } from "../../model/finding.ts";
import { memberOf, type Surface } from "../../model/surface.ts";
import { displayName, handleOf, isAlwaysThere, type Past, type Story } from "../../pi/past.ts";
import { absenceOf, adviceFor, nearestMember, type SourceInput } from "./input.ts";
import { migrateName } from "./migrations.ts";
import { SEVERITY_BY_EXPOSURE } from "./missing-module.ts";

const OUTCOMES: Record<Effect, string> = {
	throws: "Using it throws.",
	"falls-back": "A fallback takes over.",
	"gives-up": "It is undefined, so comparing it never matches, and this handler always returns early.",
	"never-matches": "It is undefined, so comparing it never matches.",
	skips: "The code tests for it and has no fallback, so this feature silently does nothing.",
	defaults: "A constant takes its place, so this feature silently does nothing.",
	leaks: "It is undefined here.",
	unused: "It is not used as a value on this pi.",
};

/** The owner whose history says most about the name. */
function ownerOf(past: Past, { owners, name }: Use): [string, Story] {
	const stories = owners.map((owner): [string, Story] => [owner, past.storyOf(owner, name)]);
	return stories.find(([, story]) => story.status !== "unknown") ?? (stories[0] as [string, Story]);
}

/** Types whose members were seen at run time. Plain data and components often carry more than their types declare. */
function isKnownInFull(surface: Surface, type: string): boolean {
	const isClass = `typeof ${type}` in surface && !memberOf(surface, type, "render");
	return isClass || isAlwaysThere(type) || /^(typeof |Type$|Value$)/.test(type);
}

export function isWorthJudging(past: Past, use: Use): boolean {
	return (
		ownerOf(past, use)[1].status !== "unknown" || use.owners.every((owner) => isKnownInFull(past.target.surface, owner))
	);
}

export function* missingName(input: SourceInput): Iterable<Fault> {
	const { usage, past } = input;
	for (const [use, consequence] of usage.missingReads()) {
		const severity = severityOf(input, use, consequence);
		if (!severity) continue;
		const { effect, site } = consequence;
		const fault = describe(input, use, severity, outcomeOf(use, consequence, severity), effect === "unused");
		yield effect === "throws" ? { ...fault, thrownAt: site.location } : fault;
	}
	for (const use of usage.uses) {
		if (!use.isWrite || !usage.isLacking(use)) continue;
		const [owner, story] = ownerOf(past, use);
		const namesakes = usage.usesOf(owner, use.name);
		const isPolyfill = namesakes.some(({ node }) => callOf(node));
		if (
			story.status !== "removed" ||
			isPolyfill ||
			usage.isOwnName(use) ||
			!usage.reach.runs(use.node) ||
			usesReplacement(input, story)
		)
			continue;
		const fault = describe(input, use, "warning", "Assigning to it has no effect.", false);
		// Renaming only the write would bring a wrapper to life that calls the old name.
		const isReadToo = namesakes.some(({ isWrite }) => !isWrite);
		yield isReadToo ? { ...fault, migration: undefined } : fault;
	}
}

function severityOf(input: SourceInput, use: Use, { effect, exposure }: Consequence): Severity | undefined {
	const [owner, story] = ownerOf(input.past, use);
	const { status, member } = story;
	const isExport = owner.startsWith("module:");
	if (exposure === Exposure.Unreachable) return isExport && status === "removed" ? "note" : undefined;
	if (effect === "throws") {
		if (isUnusedForwarder(input, use)) return "note";
		const severity = SEVERITY_BY_EXPOSURE[exposure];
		// A name that no known pi has may be a fork's, behind a test that we cannot read.
		const isInDoubt =
			status === "unknown" && !isExport && !nearestMember(input, owner, use.name) && isConditional(use.node);
		return severity === "error" && isInDoubt ? "warning" : severity;
	}
	if (status === "unknown")
		return effect === "leaks" && isExport ? "warning" : effect === "skips" && callOf(use.node) ? "note" : undefined;
	// Code that reads an optional field copes with its absence.
	if (status === "too-new" && member?.optional) return undefined;
	if (exposure === Exposure.Recovered || effect === "falls-back" || effect === "unused") return "note";
	if (effect === "skips" || effect === "defaults") {
		// A test or a default for something too new is a deliberate choice. A bare `?.()` may be a lost feature.
		const call = callOf(use.node);
		const isDeliberate =
			status === "too-new" ? effect === "defaults" || !call || !isOptional(call) : usesReplacement(input, story);
		return isDeliberate ? "note" : "warning";
	}
	if (member?.optional && usesReplacement(input, story)) return "note";
	if (effect === "gives-up") return handleOf(owner) ? "error" : "warning";
	// An optional field of plain data could always be undefined.
	const isRelied = status === "removed" && (!member?.optional || isKnownInFull(input.target.surface, owner));
	return effect === "leaks" && (isExport || isRelied) ? "error" : "warning";
}

/** A wrapper of pi's object passes on each method, whether or not anything asks for it. */
function isUnusedForwarder({ usage }: SourceInput, { node, name }: Use): boolean {
	const fn = enclosingFunction(node);
	const entry = fn?.parent?.kind === "pair" ? fn.parent : fn;
	return !!fn && entry?.parent?.kind === "object" && keyOf(entry) === name && !usage.flow.callers.has(fn);
}

function isConditional(node: Syntax): boolean {
	return /^(if_statement|ternary_expression|switch_statement)$/.test(
		node.closest((outer) => isFunction(outer) || /^(if_|ternary_|switch_s)/.test(outer.kind))?.kind ?? "",
	);
}

/** An extension that also uses the successor is written for both kinds of pi. */
function usesReplacement({ usage }: SourceInput, { replacements }: Story): boolean {
	return replacements.some((replacement) => usage.mentions(replacement.split(".").at(-1) as string));
}

function outcomeOf({ node }: Use, { effect, exposure, site }: Consequence, severity: Severity): string {
	const isDeliberate = severity === "note" && (effect === "skips" || effect === "defaults");
	if (exposure === Exposure.Recovered || isDeliberate) return "This code is there for other releases.";
	if (effect === "throws" && exposure === Exposure.Swallowed)
		return "Using it throws, and the error is swallowed, so this feature silently does nothing.";
	const elsewhere = effect === "throws" && site.file === node.file && site.location.line !== node.location.line;
	return elsewhere ? `Using it throws, on line ${site.location.line}.` : OUTCOMES[effect];
}

function describe(input: SourceInput, use: Use, severity: Severity, outcome: string, isUnused: boolean): Fault {
	const { name, node } = use;
	const [owner, story] = ownerOf(input.past, use);
	const isExport = owner.startsWith("module:");
	const formerClass =
		story.member?.to && `typeof ${story.member.to}` in input.target.history.types ? ` (${story.member.to})` : "";
	const subject = isExport ? `${name} from ${owner.slice("module:".length)}` : displayName(owner, name) + formerClass;
	return {
		code: isExport ? "missing-export" : "missing-member",
		severity,
		evidence: "static",
		use: !node.kind.endsWith("_specifier") ? "runtime-call" : isUnused ? "import-type" : "import-value",
		symbol: name,
		owner,
		location: (keyNodeOf(node) ?? node.field("index") ?? node).location,
		message: `${absenceOf(subject, story, input.target)}. ${outcome}`,
		...adviceFor(input, owner, name, story),
		migration: severity === "note" ? undefined : migrateName(input, use, owner, story),
	};
}
