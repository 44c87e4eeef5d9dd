import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { parseRegistry } from "../../src/inputs/registry/read.ts";
import { registry, Sandbox } from "../support/sandbox.ts";

const parse = (text) => parseRegistry(text, "c.json", "project");
const pretty = (...args) => JSON.stringify(registry(...args), null, 1);

test("a registry in format 1 opens", () => {
	const { piRange, contracts } = parse(readFileSync(new URL("format-1.txt", import.meta.url), "utf8"));
	assert.deepEqual(
		[piRange, contracts.map(({ id, entry, package: source, failureMode }) => [id, entry ?? source, failureMode])],
		[
			">=0.74.0",
			[
				["guard", "guard.ts", "fatal"],
				["audit", "npm:audit", "degrade"],
			],
		],
	);
});

const invalid = [
	["", "1:1: Not valid JSON: value expected."],
	['{\n"schemaVersion": 1\n"extensions": []}', "3:1: Not valid JSON: comma expected."],
	["null", "1:1: null must be an object."],
	["[".repeat(100_000), "1:65: It is nested more than 64 levels deep."],
	['{"schemaVersion": 2}', "1:2: schemaVersion: Format 2 is from a newer pi-contract-doctor. Upgrade it."],
	[
		'{"schemaVersion": 1, "extensions": [], "extensions": []}',
		'1:40: The field "extensions" is given twice. Keep one.',
	],
	['{"schemaVersion": 1, "extension": []}', '1:22: extension: No such field. Did you mean "extensions"?'],
	[
		pretty({ a: { failureMode: "fatel" } }),
		'7:4: extensions[0].failureMode: "fatel" is not one of fatal, degrade. Did you mean "fatal"?',
	],
	[
		pretty({ a: { piRange: "new" } }),
		'8:4: extensions[0].piRange: "new" is not a version range. Write one such as ">=1.0.0 <2.0.0".',
	],
	[
		pretty({ a: { provides: ["search"] } }),
		'9:5: extensions[0].provides[0]: "search" must be a kind and a name, such as "tool:search" or "core:policy".',
	],
	[pretty({ a: { provides: ["Tool:x"] } }), '9:5: extensions[0].provides[0]: Did you mean "tool:x"?'],
	[
		pretty({ a: { package: "notes" } }),
		`7:4: extensions[0].package: Name it as pi's settings do. Did you mean "npm:notes"?`,
	],
	[pretty({ a: { entry: undefined } }), '4:3: extensions[0]: Give either "entry" or "package".'],
	[pretty({ a: {}, b: { id: "a" } }), '10:4: extensions[1].id: "a" is the id of an earlier contract too.'],
	[
		pretty({ a: {}, b: { entry: "./a.ts" } }),
		'11:4: extensions[1].entry: The contract "a" covers it already. Merge the two.',
	],
	[
		pretty({ a: { ignore: [{ code: "missing-event" }] } }),
		'9:5: extensions[0].ignore[0]: The field "reason" is missing.',
	],
	[
		pretty({ a: { ignore: [{ code: "missing-evnt", reason: "x" }] } }),
		'10:6: extensions[0].ignore[0].code: "missing-evnt" is not a finding code. Did you mean "missing-event"?',
	],
];
for (const [text, message] of invalid) {
	test(`refuses with ${message}`, () => assert.throws(() => parse(text), { message: `c.json:${message}` }));
}

test("sync does not damage a comment in another encoding", async () => {
	const contents = Buffer.from(`// Café.\n${pretty({})}`, "latin1");
	const box = new Sandbox({
		".pi/extensions/contracts.json": contents,
		".pi/extensions/a.ts": "export default () => {};",
	});
	const { exit, report } = await box.json(["sync", "--approve"]);
	assert.deepEqual([exit, report.error.advice], [2, "Save it as UTF-8, then try again."]);
	assert.deepEqual(readFileSync(box.path(".pi/extensions/contracts.json")), contents);
});

test("a file that is no registry is named, and sync leaves it alone", async () => {
	const file = ".pi/extensions/contracts.json";
	const cases = [
		[Buffer.from(`\ufeff${pretty({})}`, "utf16le"), ":1:1: The file is not UTF-8 text. Save it as UTF-8."],
		[" ".repeat(6 * 2 ** 20), " is larger than 5 MB."],
	];
	for (const [contents, message] of cases) {
		const box = new Sandbox({ [file]: contents });
		const { exit, report } = await box.json(["sync", "--approve"]);
		assert.deepEqual([exit, report.error.message, box.read(file)], [2, file + message, contents.toString()]);
	}
});
