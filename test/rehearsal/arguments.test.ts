// The arguments that a rehearsal makes up fit the tool's schema, or pi would never call the tool.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Ajv } from "ajv";
import fc from "fast-check";
import { argumentsFor } from "../../src/inputs/rehearsal/child/arguments.ts";

const { object } = fc.letrec((tie) => ({
	value: fc.oneof(
		{ maxDepth: 2 },
		fc.constantFrom(
			{ type: "string", minLength: 12 },
			{ type: "string", maxLength: 2 },
			{ type: "integer", minimum: 5 },
			{ type: "number", maximum: 0 },
			{ type: ["boolean", "null"] },
			{ enum: ["a", "b"] },
			{ const: 3 },
		),
		tie("value").map((items) => ({ type: "array", items, minItems: 2 })),
		fc.array(tie("value"), { minLength: 1, maxLength: 3 }).map((anyOf) => ({ anyOf })),
		tie("object"),
	),
	object: fc
		.dictionary(fc.constantFrom("path", "url", "text"), tie("value"))
		.map((properties) => ({ type: "object", properties, required: Object.keys(properties).slice(1) })),
}));

test("made-up arguments are valid", () => {
	const ajv = new Ajv({ strict: false });
	const isValid = (schema, choice, isSparse) =>
		assert.ok(ajv.validate(schema, argumentsFor(schema, { choice, isSparse })), ajv.errorsText());
	fc.assert(fc.property(object, fc.nat(5), fc.boolean(), isValid), { seed: 1, numRuns: 60 });
});

test("a schema that contains itself has an end", () => {
	const node = { type: "object", properties: {} };
	node.properties.next = node;
	assert.match(JSON.stringify(argumentsFor(node, { choice: 0, isSparse: false })), /^(\{"next":)+\{\}+$/);
});
