// The story of one name: when pi had it, and what to use on a pi that does not.

import compare from "semver/functions/compare.js";
import type { Change } from "../model/finding.ts";
import { handleOf } from "../model/handles.ts";
import {
	type ChangelogEntry,
	EVENTS,
	type History,
	type Member,
	MODULES,
	memberOf,
	moduleName,
	own,
	type Span,
	type Target,
} from "../model/surface.ts";
import { remember, unique } from "../util/lists.ts";
import { lastName } from "../util/text.ts";
import { releaseIndex, spansOf } from "./history.ts";
import { SUCCESSORS, type Successor } from "./successors.ts";

export interface Story {
	status: "removed" | "too-new" | "unknown";
	/** The first known release without it, or with it if it is too new. */
	version?: string;
	/** How it was declared in the nearest release that has it. */
	member?: Member;
	entry?: ChangelogEntry;
	successor?: Successor;
	/** What to use instead. All of these exist on this pi. */
	replacements: string[];
}

export function isTopLevel(type: string): boolean {
	return type === EVENTS || type === MODULES || type.startsWith("module:");
}

/** A member as people write it: `ctx.ui.select`, `SessionManager.open`, or an export's bare name. */
export function displayName(type: string, name: string): string {
	if (isTopLevel(type)) return name;
	const owner = handleOf(type) ?? type.replace(/^typeof /, "");
	return /^[\w.]+$/.test(owner) ? `${owner}.${name}` : name;
}

/** Whether a name in the changelog, such as `ctx.isIdle` or `keyHint`, means this member and no namesake. */
export function denotes(written: string, type: string, name: string): boolean {
	if (isTopLevel(type)) return written === name || (type === MODULES && moduleName(written) === moduleName(name));
	return written === `${type.replace(/^typeof /, "")}.${name}` || written === displayName(type, name);
}

export class Past {
	readonly target: Target;
	private readonly index: number;
	private readonly stories = new Map<string, Story>();

	constructor(target: Target) {
		this.target = target;
		this.index = releaseIndex(target.history, target.version);
	}

	/** For a name that this pi lacks on `type`. */
	storyOf(type: string, name: string): Story {
		return remember(this.stories, `${type} ${name}`, () => {
			const story = this.dates(type, name);
			return { ...story, replacements: story.status === "too-new" ? [] : this.replacementsOf(type, name, story, 0) };
		});
	}

	/** The first known release from which `type` has had the name without a break. */
	addedIn(type: string, name: string): string {
		const { history, version } = this.target;
		const spans = spansOf(history, type, name);
		const covering = (index: number): Span | undefined =>
			spans.find(([first, last]) => first <= index && index <= last);
		let first = covering(this.index)?.[0];
		while (first !== undefined && covering(first - 1)) first = covering(first - 1)?.[0];
		return history.releases[first ?? -1]?.version ?? version;
	}

	private dates(type: string, name: string): Omit<Story, "replacements"> {
		const { history, version: current } = this.target;
		const spans = lifetimeOf(history, type, name);
		const before = spans.filter(([first]) => first <= this.index).sort((a, b) => b[1] - a[1])[0];
		const after = spans.filter(([first]) => first > this.index).sort((a, b) => a[0] - b[0])[0];
		const curated = own(SUCCESSORS, isTopLevel(type) ? name : `${type}.${name}`);
		const successor = curated ?? (before && (own(SUCCESSORS, `.${name}`) ?? own(SUCCESSORS, type)));
		// A name that comes back later is one to upgrade for.
		if (after && (!before || before[1] < this.index))
			return { status: "too-new", version: history.releases[after[0]]?.version, member: after[2] };
		const goneBy = before && before[1] < this.index ? (history.releases[before[1] + 1]?.version ?? current) : current;
		const entry = this.entryOnRemoval(type, name, before, goneBy);
		const isDated = !!curated?.version && compare(curated.version, current) <= 0;
		if (!before && !entry && !isDated) return { status: "unknown", successor: curated };
		const version =
			[entry?.version, successor?.version].find((known) => known && compare(known, current) <= 0) ?? goneBy;
		return { status: "removed", version, member: before?.[2], entry, successor };
	}

	/** `before` is the last span in which pi had the name, if it ever did. */
	private entryOnRemoval(
		type: string,
		name: string,
		before: Span | undefined,
		goneBy: string,
	): ChangelogEntry | undefined {
		const { history, version, changelog } = this.target;
		const removals = changelog.filter(({ kind }) => kind !== "changed" && kind !== "deprecated");
		if (!before) return removals.findLast(({ subjects }) => subjects.some((subject) => denotes(subject, type, name)));
		// Inside the gap where it went, even a bare mention is about this name.
		const lastSeen = history.releases[Math.min(before[1], this.index)]?.version ?? version;
		return removals
			.filter(({ subjects }) => subjects.some((subject) => lastName(subject) === name || subject === name))
			.findLast((entry) => compare(entry.version, lastSeen) >= 0 && compare(entry.version, goneBy) <= 0);
	}

	/** Follows advice forward: a replacement that has gone too gives way to its own. */
	private replacementsOf(
		type: string,
		name: string,
		{ successor, entry }: Omit<Story, "replacements">,
		depth: number,
	): string[] {
		const moved = type.startsWith("module:") && this.moduleExporting(name);
		const advised = (successor?.use ?? entry?.replacements ?? []).flatMap((written) => {
			const places = this.placesOf(written, type);
			const found = places.find(([owner, member]) => memberOf(this.target.surface, owner, member));
			if (found) return [found[0] === type ? found[1] : displayName(...found)];
			const gone = places
				.map((place) => [place, this.dates(...place)] as const)
				.find(([, story]) => story.status === "removed");
			return gone && depth < 3 ? this.replacementsOf(...gone[0], gone[1], depth + 1) : [];
		});
		return unique([...(moved ? [`${name} from ${moved}`] : []), ...advised]);
	}

	/** The specifier under which this pi serves an export of that name. */
	moduleExporting(name: string): string | undefined {
		const { surface } = this.target;
		const specifiers = Object.entries(surface[MODULES] ?? {}).filter(
			([specifier, { to = "" }]) => !specifier.includes("typebox") && memberOf(surface, to, name),
		);
		return specifiers
			.map(([specifier]) => specifier)
			.sort((a, b) => a.split("/").length - b.split("/").length || (a < b ? -1 : 1))[0];
	}

	/** Where a name from the changelog may live, seen from the type that it is advised for. */
	private placesOf(written: string, type: string): [type: string, name: string][] {
		const [first = "", second] = written.split(".");
		if (type === MODULES) return [[MODULES, written]];
		if (second)
			return [
				[first, second],
				[`typeof ${first}`, second],
				[type, first],
			];
		const served = Object.values(this.target.history.types[MODULES] ?? {}).flatMap((spans) =>
			spans.map((span) => span[2]?.to ?? ""),
		);
		return [type, ...unique(served).filter((module) => module.startsWith("module:pi-"))].map((owner) => [owner, first]);
	}
}

/** The members that a name such as `ctx.ui.confirm`, `pi-tui.Text`, `SessionManager.open` or `session_start` can mean, on any known pi. */
export function placesNamed(
	{ surface, history }: Pick<Target, "surface" | "history">,
	written: string,
): [type: string, name: string][] {
	if (written.includes("@")) return [[MODULES, written]];
	const [root = "", ...path] = written
		.replace(/^event:/, "")
		.replace(/\(.*\)$/, "")
		.split(".");
	const name = path.pop();
	const allTypes = unique([...Object.keys(surface), ...Object.keys(history.types)]);
	if (name === undefined) return allTypes.filter(isTopLevel).map((type) => [type, root]);
	const roots = allTypes.filter(
		(type) => type === root || type === `typeof ${root}` || type === `module:${root}` || handleOf(type) === root,
	);
	const stepInto = (types: string[], step: string): string[] =>
		types.flatMap((type) => memberOf(surface, type, step)?.to ?? spansOf(history, type, step).at(-1)?.[2]?.to ?? []);
	return unique(path.reduce(stepInto, roots)).map((type) => [type, name]);
}

export function changeOf({ status, version, entry, successor, replacements }: Story): Change | undefined {
	if (status !== "removed") return undefined;
	const isRenamed = replacements.length > 0 && (successor?.isRename || entry?.kind === "renamed");
	return {
		kind: isRenamed ? "renamed" : "removed",
		version,
		replacement: replacements.join(", ") || undefined,
		entry: entry?.text,
	};
}

const predecessors = new WeakMap<History, Map<string, Span[]>>();

/** The spans in which `type` had the name, or else those in which another type that stood in its place did. */
export function lifetimeOf(history: History, type: string, name: string): Span[] {
	const spans = spansOf(history, type, name);
	if (spans.length > 0) return spans;
	const isClass = (other = ""): boolean => `typeof ${other}` in history.types;
	const standIns = (standInsOf(history).get(type) ?? []).flatMap(([first, last, place]) => {
		// A class that took over some of another's work is not that class.
		if (isClass(type) && isClass(place?.to)) return [];
		return spansOf(history, place?.to ?? "", name).map(
			([from, to, member]): Span => [Math.max(first, from), Math.min(last, to), member],
		);
	});
	return standIns.filter(([first, last]) => first <= last);
}

/** A parameter or property can change its type between releases, as a stream's `Context` became a `TranscriptContext`. */
function standInsOf(history: History): Map<string, Span[]> {
	const known = predecessors.get(history);
	if (known) return known;
	const standIns = new Map<string, Span[]>();
	for (const type in history.types) {
		const members = history.types[type];
		for (const name in members) {
			const spans = members[name] as Span[];
			if (spans.length < 2 || spans.every((span) => span[2]?.to === spans[0]?.[2]?.to)) continue;
			for (const span of spans) {
				const others = spans.filter((other) => other[2]?.to && other[2].to !== span[2]?.to);
				if (span[2]?.to && others.length > 0) remember(standIns, span[2].to, () => []).push(...others);
			}
		}
	}
	predecessors.set(history, standIns);
	return standIns;
}
