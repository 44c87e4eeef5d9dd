// What the probe sees of a running pi, from inside an extension.

/** The lists of pi's own names. Both lists of keys hold `ACTION KEY`. */
export const BUILT_IN_LISTS = ["extensions", "commands", "reservedKeys", "keys"] as const;

/** The names on a value at run time. A class has `prototype` and `fields` too. */
export interface LiveNames {
	keys: string[];
	prototype?: string[];
	/** The names that the class's code uses on `this`. */
	fields?: string[];
}

export interface Inspection {
	/** The exports of each specifier that the loader serves. A primitive has no names. */
	modules: Record<string, Record<string, LiveNames | null>>;
	/** The members of the live objects that extensions are handed, by type name. */
	objects: Record<string, string[]>;
	/** The members of the contexts that have a getter and no setter. */
	getters: Record<string, string[]>;
	/** The ids in pi's own catalogue of models, by provider. */
	models: Record<string, string[]>;
	builtIns: Partial<Record<(typeof BUILT_IN_LISTS)[number], string[]>>;
}
