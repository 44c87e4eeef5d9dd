// A host other than pi that runs pi's extensions in part. Each is one file in data/profiles.

export interface Profile {
	name: string;
	/** The events that it emits. */
	events: string[];
	/** What becomes of an API there, as the rest of a sentence. `ctx.ui.*` stands for every member. */
	apis: Record<string, string>;
	/** TypeBox builders and JSON Schema keywords for which it skips validation. */
	unvalidatedSchemas: string[];
}
