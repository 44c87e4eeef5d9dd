// A summary as it reads on one pi: what its paths lead to there, and what becomes of its code.
import type { Location } from "../../model/finding.ts";
import { isModule } from "../../model/handles.ts";
import type { Access, Alternative, Guard, Link, Summary } from "../../model/summary.ts";
import type { AccessId, PathId, RouteId, SiteId } from "../../model/summary-ids.ts";
import { ANY_KEY, type Member, memberOf, membersOf, RESULT, type Target } from "../../model/surface.ts";
import { lifetimeOf, type Past } from "../../pi/past.ts";
import { Evaluator, isKnown, PiObject, type Result, type World } from "../../terms/evaluate.ts";
import { groupBy, remember, unique } from "../../util/lists.ts";

/**
 * What becomes of a piece of code, from harmless to certain:
 * - `Unreached`: nothing leads there.
 * - `Avoided`: it is there for other releases, or other code does its job.
 * - `Elsewhere`: it runs only in an unusual world, such as a fork or with a variable set.
 * - `Skipped`: a test for something that this pi lacks leaves it out, and nothing takes its place.
 * - `Doubtful`: whether it runs cannot be decided.
 * - `Swallowed`: it runs, and its error is caught and dropped.
 */
export const Fate = {
	Unreached: 0,
	Avoided: 1,
	Elsewhere: 2,
	Skipped: 3,
	Doubtful: 4,
	Swallowed: 5,
	Certain: 6,
} as const;
export type Fate = (typeof Fate)[keyof typeof Fate];

export interface Question {
	/** The fault is an exception, which a `catch` can stop. */
	throws?: boolean;
	/** Whether a call of pi's does the job that the fault loses. */
	standsIn?(access: Access): boolean;
}

const alike = new WeakMap<Access[], AccessId[][]>();

/** Most accesses repeat a name on the same receivers. */
function groupsOfAlike(accesses: Access[]): AccessId[][] {
	const keyOf = (id: AccessId): string => `${accesses[id]?.receivers} ${accesses[id]?.name}`;
	return remember(alike, accesses, () => [...groupBy(accesses.keys(), keyOf).values()]);
}

export class Reading implements World {
	readonly summary: Summary;
	readonly target: Target;
	readonly past: Past;
	/** The sites that a check asked about, and that the summary has no route for. */
	readonly shallow = new Set<SiteId>();
	private readonly evaluator: Evaluator;
	private readonly types = new Map<PathId, string | undefined>();
	private foundLacking?: Access[];

	constructor(summary: Summary, past: Past) {
		this.summary = summary;
		this.past = past;
		this.target = past.target;
		this.evaluator = new Evaluator(summary.terms, this);
	}

	locationOf(site: SiteId): Location {
		const { file = 0, line = 1, column = 1 } = this.summary.sites[site] ?? {};
		return { file: this.summary.files[file] as string, line, column };
	}

	/** The fields of a fault that say where it is. */
	placeOf(site: SiteId): { location: Location; affects?: string[] } {
		const affects = this.summary.sites[site]?.affects;
		return { location: this.locationOf(site), affects: affects?.length ? affects : undefined };
	}

	/** Undefined where this pi has nothing at that path, or nothing that is described. */
	typeOf(path: PathId): string | undefined {
		return remember(this.types, path, () => {
			const { type } = this.summary.paths[path] ?? {};
			const found = type && membersOf(this.target.surface, type) ? type : this.memberAt(path)?.to;
			// A module can be served with no exports left.
			return found && (isModule(found) || membersOf(this.target.surface, found)) ? found : undefined;
		});
	}

	/** How this pi declares the last step of a path. */
	memberAt(path: PathId): Member | undefined {
		const { from, step = "" } = this.summary.paths[path] ?? {};
		const owner = from === undefined ? undefined : this.typeOf(from);
		return owner === undefined ? undefined : memberOf(this.target.surface, owner, step);
	}

	typesOf(paths: PathId[]): string[] {
		const [only] = paths;
		const type = paths.length === 1 ? this.typeOf(only as PathId) : undefined;
		return type ? [type] : unique(paths.flatMap((path) => this.typeOf(path) ?? [])).sort();
	}

	/** The accesses of the members that pass a test, in their order. */
	accessesWhere(test: (member: Pick<Access, "name" | "receivers">) => unknown): Access[] {
		const { accesses } = this.summary;
		const ids = groupsOfAlike(accesses).filter(([first = 0]) => test(accesses[first] as Access));
		return ids
			.flat()
			.sort((a, b) => a - b)
			.map((id) => accesses[id] as Access);
	}

	/** The accesses of the names that this pi lacks. */
	get lacking(): Access[] {
		this.foundLacking ??= this.accessesWhere((member) => this.lacks(member));
		return this.foundLacking;
	}

	/** Whether the code reads this name from anything that has it on this pi. */
	usesLive(name: string): boolean {
		return this.summary.accesses.some((access) => access.name === name && !this.lacks(access));
	}

	/** Whether none of the receiver's types has the name on this pi. */
	lacks({ name, receivers }: Pick<Access, "name" | "receivers">): boolean {
		const { surface } = this.target;
		const owners = this.typesOf(receivers);
		return (
			owners.length > 0 &&
			owners.every((owner) => !memberOf(surface, owner, name) && !memberOf(surface, owner, ANY_KEY))
		);
	}

	routeOf(site: SiteId): RouteId | undefined {
		const route = this.summary.sites[site]?.route;
		if (route === undefined) this.shallow.add(site);
		return route;
	}

	fateOf(site: SiteId, question: Question = {}): Fate {
		const route = this.routeOf(site);
		return route === undefined ? Fate.Doubtful : this.fateAlong(route, question);
	}

	/** Whether the code can run on this pi at all. */
	runs(site: SiteId): boolean {
		const fate = this.fateOf(site);
		return fate > Fate.Avoided && fate !== Fate.Skipped;
	}

	/** Whether nothing but plain calls lies between the load and this route. */
	isOnlyAtLoad(route: RouteId, seen = new Set<RouteId>()): boolean {
		if (seen.has(route)) return true;
		const links = this.summary.routes[route]?.from ?? [];
		return links.every(([from, kind]) => kind === "call" && this.isOnlyAtLoad(from, seen.add(route)));
	}

	fateAlong(start: RouteId, question: Question): Fate {
		const known = new Map<number, Fate>();
		const follow = (id: RouteId, throws: boolean): Fate => {
			const key = id * 2 + Number(throws);
			if (known.has(key)) return known.get(key) as Fate;
			// A way that leads back to itself adds nothing.
			known.set(key, Fate.Unreached);
			const { guards = [], handler, from, mentions } = this.summary.routes[id] ?? {};
			const best = (links: Link[] | undefined, isUncaught: boolean): Fate =>
				links?.reduce<Fate>(
					(fate, [route, kind]) =>
						fate === Fate.Certain
							? fate
							: (Math.max(
									fate,
									Math.min(
										follow(route, isUncaught && kind === "call"),
										kind === "guess" ? Fate.Doubtful : Fate.Certain,
									),
								) as Fate),
					Fate.Unreached,
				) ?? Fate.Certain;
			const caught =
				!throws || !handler
					? Fate.Certain
					: this.doesTheJob(handler, question)
						? Fate.Avoided
						: handler.showsTheError
							? Fate.Certain
							: Fate.Swallowed;
			const fate = Math.min(
				caught,
				...guards.map((guard) => this.fateBehind(guard, question)),
				best(from, throws && !handler),
				best(mentions, false),
			) as Fate;
			known.set(key, fate);
			return fate;
		};
		return follow(start, !!question.throws);
	}

	fateBehind({ test, otherwise }: Guard, question: Question): Fate {
		const result = this.evaluator.resultOf(test);
		if (!isKnown(result)) return result === "free" ? Fate.Certain : Fate.Doubtful;
		if (result.value) return Fate.Certain;
		if (result.origin === "habit") return Fate.Elsewhere;
		return result.origin === "absence" && !this.doesTheJob(otherwise, question) ? Fate.Skipped : Fate.Avoided;
	}

	resultOf({ test }: Guard): Result {
		return this.evaluator.resultOf(test);
	}

	/** More dead code is no fallback. */
	doesTheJob({ hasWork, uses }: Alternative, { standsIn }: Question): boolean {
		const used = uses.flatMap((id) => this.summary.accesses[id] ?? []);
		const live = used.filter((access) => !this.lacks(access));
		return live.some((access) => standsIn?.(access)) || (hasWork && (live.length > 0 || used.length === 0));
	}

	objectAt(paths: PathId[]): Result {
		const types = this.typesOf(paths);
		return types.length > 0 ? { value: new PiObject(types), origin: "habit" } : "free";
	}

	has(object: PiObject, name: string): Result {
		const members = object.types.flatMap((type) => memberOf(this.target.surface, type, name) ?? []);
		if (members.length === 0) return { value: false, origin: "absence" };
		// Code looks at a private member only to tell releases apart.
		if (members.some(({ internal }) => internal)) return "doubt";
		return members.length < object.types.length || members.some(({ optional }) => optional)
			? "free"
			: { value: true, origin: this.isFeature(object, name) ? "host" : undefined };
	}

	read(object: PiObject, name: string): Result {
		const { surface, version } = this.target;
		const presence = this.has(object, name);
		if (!isKnown(presence)) return presence;
		if (!presence.value) return { ...presence, value: undefined };
		if (name === "VERSION") return { value: version, origin: "host" };
		const types = object.types.flatMap((type) => memberOf(surface, type, name)?.to ?? []);
		if (types.some((type) => memberOf(surface, type, RESULT))) return { ...presence, value: Function.prototype };
		const isObject = types.length > 0 && types.every((type) => membersOf(surface, type) && !type.endsWith("[]"));
		return isObject ? { ...presence, value: new PiObject(types) } : "free";
	}

	private isFeature({ types }: PiObject, name: string): boolean {
		const { history } = this.target;
		return types.some((type) => {
			const spans = lifetimeOf(history, type, name);
			return spans[0]?.[0] !== 0 || spans.at(-1)?.[1] !== history.releases.length - 1;
		});
	}
}
