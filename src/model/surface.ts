// What one pi offers to extensions, and what its other releases offered.
import { types } from "node:util";
import { remember } from "../util/lists.ts";
import type { ChangeKind } from "./finding.ts";

export interface Member {
	/** The type of its value, or `string`. Absent for another primitive or a type that is not pi's. */
	to?: string;
	optional?: true;
	/** Declared private or protected. It exists, but is no API. */
	internal?: true;
	/** The text of its `@deprecated` mark. */
	deprecated?: string;
	/** Its kinds of value, joined by `|`, where `to` does not tell. Read it with `kindsOf`. A parameter that may be left out has `undefined`. */
	kinds?: string;
	/** The only strings that it allows, joined by `|`. */
	oneOf?: string;
	/** Only the compiler minds a write to a `declared` one. A write to a `getter` throws. */
	readOnly?: "declared" | "getter";
}

export type Members = Record<string, Member>;

/**
 * Types by name. One flat form describes everything:
 * - `modules` has a member for each specifier that the loader serves, and `module:pi-ai` one for each export.
 * - `published` has one for each entry point of pi's packages, served or not.
 * - `events` has a member for each event, whose type is that of its handler.
 * - A function has the members `()` for its result and `(0)`, `(1)`… for its parameters. A list has `[]`.
 * - `built-in:…` list pi's own extensions, commands and reserved keys.
 * - `models:PROVIDER` has a member for each id in pi's catalogue.
 * - `guessed` has one for each type that this pi could not show, and that is taken from another release.
 * - A union is one type with the members of all its variants.
 * - A class is `typeof Name`, and a type without a name takes that of its place, such as `ExtensionAPI.on`.
 */
export type Surface = Record<string, Members>;

export const MODULES = "modules";
export const PUBLISHED = "published";
export const EVENTS = "events";
export const GUESSED = "guessed";
export const API = "ExtensionAPI";
export const STRING = "string";
export const RESULT = "()";
export const ELEMENT = "[]";
/** A type with this member takes any key. */
export const ANY_KEY = "[key]";

export function parameter(index: number): string {
	return `(${index})`;
}

export function modelsOf(provider: string): string {
	return `models:${provider}`;
}

/** Whether a member is a property, and not one of the marks above. */
export function isProperty(name: string): boolean {
	return !/^[([]/.test(name);
}

/** An entry of pi's changelog that changes the API. Names are as written there, such as `ModelRegistry.refresh`. */
export interface ChangelogEntry {
	version: string;
	kind: ChangeKind;
	/** What changed. */
	subjects: string[];
	/** What to use in its place. */
	replacements: string[];
	text: string;
}

/** A member's form from the release at index `first` to the one at `last`. */
export type Span = [first: number, last: number, member?: Member];

/** The surfaces of many releases, as data/history.json holds them. */
export interface History {
	/** Oldest first. `code` identifies the release's files, so that a changed copy is not mistaken for it. */
	releases: { version: string; code: string }[];
	types: Record<string, Record<string, Span[]>>;
	changelog: ChangelogEntry[];
	/** Digests of the changelog sections that `changelog` was parsed from. */
	parsedSections: string[];
}

/** All that is known of one pi. */
export interface Target {
	version: string;
	surface: Surface;
	/** The entries up to this release, oldest first. */
	changelog: ChangelogEntry[];
	history: History;
}

/** Own keys only: extensions use names such as `constructor`. */
export function own<T>(record: Record<string, T> | undefined, key: string): T | undefined {
	return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

const askedFor = new WeakMap<Surface, Map<string, Members | undefined> | undefined>();

/** A surface from the history is a proxy: it never changes, and it is slow for what every check asks all the time. */
export function membersOf(surface: Surface, type: string): Members | undefined {
	const members = askedFor.get(surface)?.get(type);
	if (members) return members;
	const known = remember(askedFor, surface, () => (types.isProxy(surface) ? new Map() : undefined));
	return known ? remember(known, type, () => own(surface, type)) : own(surface, type);
}

export function memberOf(surface: Surface, type: string, name: string): Member | undefined {
	return own(membersOf(surface, type), name);
}

/** What such a type lacks or forbids is in doubt: this pi may well differ. */
export function isGuessed(surface: Surface, type: string): boolean {
	return !!memberOf(surface, GUESSED, type);
}

/** pi answers under two scopes and TypeBox under two names. This drops the difference: `pi-ai/oauth`, `typebox`. */
export function moduleName(specifier: string): string {
	return specifier.replace(/^@[^/]+\//, "");
}

/** Whether a specifier names one of pi's packages or TypeBox, served or not. */
export function isPiSpecifier(specifier: string): boolean {
	return /^(@(earendil-works|mariozechner)\/pi-(coding-agent|agent-core|ai|tui)|(@sinclair\/)?typebox)(\/|$)/.test(
		specifier,
	);
}
