// What a recipe is given: one fault, the code around it, and the pi that the repair is for.
import gt from "semver/functions/gt.js";
import type { Edit, Fault, Location } from "../../model/finding.ts";
import { MODULES, memberOf } from "../../model/surface.ts";
import type { Past } from "../past.ts";
import { type Imported, importOf } from "./imports.ts";
import { refuse } from "./refusal.ts";
import type { Source } from "./source.ts";
import type { Node } from "./syntax.ts";

/** An edit is for the fault's file, unless it names another. */
export type FileEdit = Edit & { file?: string };

export interface Recipe {
	/** Must not parse. */
	matches(fault: Fault, past: Past): boolean;
	/** Repairs every place of the fault, or refuses. */
	rewrite(hit: Hit): FileEdit[];
}

export class Hit {
	readonly fault: Fault;
	readonly past: Past;
	readonly source: Source;
	/** The extension's own files, `source` included. */
	readonly sources: Source[];
	/** The first release on which the repair works, going by all that it has said it needs. */
	worksFrom: string;

	constructor(fault: Fault, past: Past, source: Source, sources: Source[]) {
		this.fault = fault;
		this.past = past;
		this.source = source;
		this.sources = sources;
		this.worksFrom = "0.0.0";
	}

	get places(): Location[] {
		return this.fault.places ?? [this.fault.location as Location];
	}

	get nodes(): Node[] {
		return this.places.map((place) => this.source.nodeAt(place));
	}

	/** Every name or string with this text, in all the extension's own files. */
	everywhere(word: string): Node[] {
		return this.sources.flatMap((source) => source.occurrences(word));
	}

	needsRelease(version: string): void {
		if (gt(version, this.past.target.version)) refuse(`The repair needs pi ${version}.`);
		if (gt(version, this.worksFrom)) this.worksFrom = version;
	}

	/** Returns the name, once it is sure that this pi has it. */
	needs(type: string, name: string): string {
		const { surface, version, history } = this.past.target;
		if (!memberOf(surface, type, name)) refuse(`The repair needs ${name}, which pi ${version} lacks.`);
		const since = this.past.addedIn(type, name);
		if (since !== history.releases[0]?.version) this.needsRelease(since);
		return name;
	}

	/** An export of one of pi's packages, such as `pi-ai`. */
	import(name: string, module: string, source = this.source): Imported {
		const specifiers = ["@earendil-works", "@mariozechner"].map((scope) => `${scope}/${module}`);
		const served = specifiers.find((specifier) => memberOf(this.past.target.surface, MODULES, specifier));
		const imported = importOf(source, this.needs(`module:${module}`, name), served ?? module);
		if (served && imported.edits.some(({ text }) => text.includes(served))) this.needs(MODULES, served);
		return imported;
	}
}

/** For a name that pi has removed from `owner`. */
export function missing(owner: string | RegExp, ...symbols: string[]): Recipe["matches"] {
	return (fault) =>
		/^missing-(member|export)$/.test(fault.code) &&
		symbols.includes(fault.symbol ?? "") &&
		(typeof owner === "string" ? fault.owner === owner : owner.test(fault.owner ?? ""));
}

/** For the change in behaviour that came with `version`. */
export function changedIn(version: string, ...symbols: string[]): Recipe["matches"] {
	return ({ code, change, symbol = "" }) =>
		code === "changed-behaviour" && change?.version === version && (symbols.length === 0 || symbols.includes(symbol));
}

/** For a place whose code has none of the forms that the recipe knows. */
export function unknownForm(): never {
	return refuse("It is written in a form that cannot be rewritten safely.");
}
