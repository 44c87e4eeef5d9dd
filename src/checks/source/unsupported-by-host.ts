// What an extension loses on a host that implements only a part of pi's API.
import { keyNodeOf, keyOf, type Syntax } from "../../analysis/syntax.ts";
import { entriesOf } from "../../analysis/wiring/objects.ts";
import { SUBSCRIBE } from "../../analysis/wiring/pi.ts";
import type { Fault } from "../../model/finding.ts";
import { own } from "../../model/surface.ts";
import { displayName } from "../../pi/past.ts";
import type { SourceInput } from "./input.ts";

export function* unsupportedByHost({ usage, profile }: SourceInput): Iterable<Fault> {
	if (!profile) return;
	const lost: [node: Syntax, symbol: string, message: string][] = [];
	for (const { owners, name, node } of usage.uses) {
		const api = displayName(owners[0] ?? "", name);
		const loss = own(profile.apis, api) ?? own(profile.apis, api.replace(/\w+$/, "*"));
		if (loss) lost.push([keyNodeOf(node) ?? node, name, `${api} ${loss}`]);
	}
	for (const { name, node } of usage.callsOf(SUBSCRIBE).flatMap(({ args }) => usage.stringsOf(args[0]))) {
		if (node && !profile.events.includes(name)) lost.push([node, name, `The event ${name} never fires`]);
	}
	for (const [node, name] of schemaParts(usage)) {
		if (profile.unvalidatedSchemas.includes(name))
			lost.push([node, name, `A tool schema that uses ${name} is not validated`]);
	}
	for (const [node, symbol, message] of lost.filter(([node]) => usage.reach.runs(node))) {
		const advice = `Make sure that the extension is of use in ${profile.name} without it.`;
		yield {
			code: "unsupported-by-host",
			severity: "warning",
			evidence: "static",
			use: "runtime-call",
			symbol,
			location: node.location,
			message: `${message} in ${profile.name}.`,
			advice,
		};
	}
}

/** The TypeBox builders and JSON Schema keywords in the schemas of the extension's tools. */
function schemaParts(usage: SourceInput["usage"]): [Syntax, string][] {
	const schemas = usage.handedAs("ToolDefinition").flatMap(({ value }) => usage.valueAt(value, "parameters") ?? []);
	if (schemas.length === 0) return [];
	const objects = schemas
		.flatMap((schema) => [schema, ...usage.flow.valuesOf(schema).flatMap(({ node }) => node ?? [])])
		.flatMap((schema) => schema.findAll("object"));
	return [
		...usage.uses
			.filter(({ owners }) => owners.includes("Type"))
			.map(({ node, name }): [Syntax, string] => [node, `Type.${name}`]),
		...objects
			.flatMap((object) => entriesOf(usage.flow.make("object", object)))
			.map((entry): [Syntax, string] => [entry, keyOf(entry) ?? ""]),
	];
}
