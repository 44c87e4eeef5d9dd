// All that any known pi has offered. Tracing against this, and not one release, is what makes a summary hold for all.
import { OLDEST_LOADABLE_PI } from "../../model/host.ts";
import { type History, own, type Span } from "../../model/surface.ts";
import { remember, unique } from "../../util/lists.ts";

export class KnownTypes {
	private readonly types: History["types"];
	private readonly oldest: number;
	private readonly lifetimes = new Map<string, Span>();

	constructor({ types, releases }: History) {
		this.types = types;
		this.oldest = releases.findIndex(({ version }) => version === OLDEST_LOADABLE_PI);
	}

	isType(name: string): boolean {
		return Object.hasOwn(this.types, name);
	}

	has(owners: string[], name: string): boolean {
		return owners.some((owner) => this.spansOf(owner, name).length > 0);
	}

	namesOn(owners: string[]): string[] {
		return unique(owners.flatMap((owner) => Object.keys(own(this.types, owner) ?? {})));
	}

	/** The types that a member has had. */
	typesOf(owners: string[], name: string): string[] {
		return unique(owners.flatMap((owner) => this.spansOf(owner, name).flatMap((span) => span[2]?.to ?? []))).sort();
	}

	/** Whether each of these types has had the name for as long as it has existed in the releases that can be loaded, and never deprecated it. */
	isStable(owners: string[], name: string): boolean {
		const hasAlwaysHad = (owner: string): boolean => {
			const [first, last] = this.lifetimeOf(owner);
			let next = Math.max(first, this.oldest);
			for (const [from, to, member] of this.spansOf(owner, name))
				if (from <= next && to >= next && member?.deprecated === undefined) next = to + 1;
			return next > last;
		};
		return this.has(owners, name) && owners.every(hasAlwaysHad);
	}

	private spansOf(owner: string, name: string): Span[] {
		return own(own(this.types, owner), name) ?? [];
	}

	private lifetimeOf(type: string): Span {
		return remember(this.lifetimes, type, () => {
			const spans = Object.values(own(this.types, type) ?? {}).flat();
			return [Math.min(...spans.map(([first]) => first)), Math.max(...spans.map(([, last]) => last))];
		});
	}
}
