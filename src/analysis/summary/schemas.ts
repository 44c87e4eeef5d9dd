// The keywords in the JSON Schemas that an extension writes out for its tools.
import type { Summary } from "../../model/summary.ts";
import { entryOf } from "../flow/wiring/objects.ts";
import { descendants } from "../syntax/file.ts";
import { entryValue, keyOf } from "../syntax/nodes.ts";
import { resolved } from "../syntax/scopes.ts";
import type { Usage } from "../usage.ts";
import type { Sites } from "./sites.ts";

export function schemaKeywords({ meetings }: Usage, sites: Sites): Summary["schemaKeywords"] {
	const schemas = meetings.handedAs("ToolDefinition").flatMap(({ value }) => entryOf(value, "parameters") ?? []);
	const entries = schemas
		.flatMap((entry) => descendants(resolved(entryValue(entry) ?? entry)))
		.filter(({ type }) => type === "Property");
	const firstOfEach = new Map(entries.toReversed().map((entry) => [keyOf(entry) ?? "", entry]));
	return [...firstOfEach].map(([keyword, entry]) => ({ site: sites.of(entry), keyword }));
}
