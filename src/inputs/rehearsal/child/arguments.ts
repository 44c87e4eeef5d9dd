// Makes up a tool's arguments from its JSON schema.
import { SAMPLE_FILE } from "../protocol.ts";

interface Schema {
	type?: string | string[];
	const?: unknown;
	default?: unknown;
	enum?: unknown[];
	anyOf?: Schema[];
	oneOf?: Schema[];
	allOf?: Schema[];
	properties?: Record<string, Schema>;
	required?: string[];
	items?: Schema | Schema[];
	minItems?: number;
	minLength?: number;
	maxLength?: number;
	minimum?: number;
	maximum?: number;
}

export interface Manner {
	/** Which of an enum's or a union's alternatives to take. It wraps around. */
	choice: number;
	/** Whether to leave out the optional properties. */
	isSparse: boolean;
}

const DEEPEST = 6;
/** Text by the name of its property, so that fewer tools decline it at once. */
const TEXTS: [name: RegExp, text: string][] = [
	[/dir|folder|cwd/i, "."],
	[/path|file/i, SAMPLE_FILE],
	[/ur[il]/i, "http://127.0.0.1:0/"],
	[/command|cmd/i, "echo hello"],
];

export function argumentsFor(parameters: unknown, manner: Manner): unknown {
	return valueFor(Object(parameters), manner, "", 0) ?? {};
}

function valueFor(schema: Schema, manner: Manner, name: string, depth: number): unknown {
	const pick = <T>(alternatives: T[]): T | undefined => alternatives[manner.choice % alternatives.length];
	const inner = (part: Schema | undefined, key = name): unknown => valueFor(Object(part), manner, key, depth + 1);
	const union = schema.anyOf ?? schema.oneOf;
	if (depth > DEEPEST) return undefined;
	if ("const" in schema) return schema.const;
	if (Array.isArray(schema.enum)) return pick(schema.enum);
	if (Array.isArray(union) && !schema.properties) return inner(pick(union));
	if (Array.isArray(schema.allOf)) return Object.assign({}, ...schema.allOf.map((part) => inner(part)));
	if (schema.default !== undefined) return schema.default;
	switch ([schema.type].flat()[0] ?? (schema.properties && "object")) {
		case "object": {
			const wanted = Object.entries(schema.properties ?? {}).filter(
				([key]) => !manner.isSparse || schema.required?.includes(key),
			);
			return Object.fromEntries(wanted.map(([key, part]) => [key, inner(part, key)]));
		}
		case "array": {
			const { items, minItems = 1 } = schema;
			if (Array.isArray(items)) return items.map((item) => inner(item));
			return Array.from({ length: Math.min(Math.max(minItems, 1), 20) }, () => inner(items));
		}
		case "integer":
		case "number":
			return Math.min(Math.max(1, schema.minimum ?? 1), schema.maximum ?? Number.POSITIVE_INFINITY);
		case "boolean":
			return pick([false, true]);
		case "null":
			return null;
		case "string":
			return textFor(schema, name);
		default:
			// Whatever we made up for a value of any type could be the wrong one.
			return {};
	}
}

function textFor({ minLength = 0, maxLength }: Schema, name: string): string {
	const [, text = "hello"] = TEXTS.find(([pattern]) => pattern.test(name)) ?? [];
	return text.padEnd(Math.min(minLength, 1000), "o").slice(0, maxLength);
}
