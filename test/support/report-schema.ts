// Checks a report against the published schema.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Ajv } from "ajv";

// The schema lets later releases add fields. Here a field that it does not describe is a mistake.
const closed = (_, value) => (value?.properties ? { ...value, additionalProperties: false } : value);
const schema = JSON.parse(readFileSync(new URL("../../schemas/report.schema.json", import.meta.url), "utf8"), closed);
const validate = new Ajv({ allowUnionTypes: true }).compile(schema);

export function assertValidReport(report) {
	assert.ok(validate(report), JSON.stringify(validate.errors));
}
