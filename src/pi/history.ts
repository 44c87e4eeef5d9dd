// Questions to the shipped history of pi's releases.
import compare from "semver/functions/compare.js";
import { type History, type Members, own, type Span, type Surface } from "../model/surface.ts";
import { bisect } from "../util/lists.ts";

/** The index of the newest known release that is not newer than `version`, or of the oldest. */
export function releaseIndex(history: History, version: string): number {
	return Math.max(0, bisect(history.releases, (release) => compare(release.version, version) <= 0) - 1);
}

/** Each type is worked out when it is first asked for: a check needs a few hundred of some thousands. */
export function surfaceAt(history: History, index: number): Surface {
	const surface: Surface = Object.create(null);
	const tried = new Set<string>();
	const filled = (type: string | symbol): Surface => {
		if (typeof type !== "string" || tried.has(type)) return surface;
		tried.add(type);
		const spansByName = own(history.types, type);
		const members: Members = {};
		for (const name in spansByName) {
			const span = spansByName[name]?.find(([first, last]) => first <= index && index <= last);
			if (!span) continue;
			members[name] = span[2] ?? {};
			surface[type] = members;
		}
		return surface;
	};
	return new Proxy(surface, {
		get: (_, type) => filled(type)[type as string],
		has: (_, type) => type in filled(type),
		getOwnPropertyDescriptor: (_, type) => Reflect.getOwnPropertyDescriptor(filled(type), type),
		ownKeys: () => Object.keys(history.types).filter((type) => type in filled(type)),
	});
}

export function spansOf(history: History, type: string, name: string): Span[] {
	return own(own(history.types, type), name) ?? [];
}

/** Folds the surfaces of consecutive releases into spans. */
export function toSpans(surfaces: Surface[]): History["types"] {
	const types: History["types"] = {};
	for (const [index, surface] of surfaces.entries()) {
		for (const [type, members] of Object.entries(surface)) {
			const spansByName: Record<string, Span[]> = own(types, type) ?? Object.create(null);
			types[type] = spansByName;
			for (const [name, member] of Object.entries(members)) {
				spansByName[name] ??= [];
				const last = spansByName[name].at(-1);
				if (last?.[1] === index - 1 && JSON.stringify(last[2] ?? {}) === JSON.stringify(member)) last[1] = index;
				else spansByName[name].push(Object.keys(member).length > 0 ? [index, index, member] : [index, index]);
			}
		}
	}
	return types;
}
