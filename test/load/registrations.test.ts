// What one load shows besides a failure.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MODEL } from "../support/provider.ts";
import { extension, piFolder, Sandbox } from "../support/sandbox.ts";

const tool = (name, parameters, execute = "execute: async () => ({ content: [], details: {} })") =>
	extension(
		`pi.registerTool({ name: "${name}", label: "", description: "", promptSnippet: "", parameters: ${JSON.stringify(parameters)}, ${execute} });`,
	);
const withProperty = (schema) => ({ type: "object", properties: { a: schema } });
const provider = (name, api, rest = "") =>
	extension(
		`pi.registerProvider("${name}", { baseUrl: "http://127.0.0.1:0", apiKey: "x", api: "${api}", models: [${JSON.stringify(MODEL)}], ${rest} });`,
	);

function observed({ findings }) {
	return findings
		.filter(({ evidence }) => evidence === "observed")
		.map(({ extension: id, severity, code, symbol }) => [id, severity, code, symbol].filter(Boolean).join(" "))
		.sort();
}

test("tools, schemas, providers, keys and open handles", async () => {
	const box = new Sandbox({
		"a-no-execute.ts": tool("a", withProperty({ type: "string" }), ""),
		"b-union.ts": tool("b", { anyOf: [withProperty({ type: "string" })] }),
		"c-enum.ts": tool("c", withProperty({ type: "array", items: { enum: ["x"] } })),
		"d-record.ts": tool("d", withProperty({ type: "object", patternProperties: { ".*": { type: "string" } } })),
		"e-fine.ts": tool("e", {
			type: "object",
			properties: { enum: { type: "string" }, patternProperties: { type: "string", enum: ["x"] } },
		}),
		"f-api.ts": provider("f", "openai-chat"),
		"g-fine.ts": provider("g", "openai-completions"),
		"h-fine.ts": provider("h", "its-own", "streamSimple() {}"),
		"i-invalid.ts": extension('pi.registerProvider("i", { models: [{ id: "m" }] });'),
		"j-reserved.ts": extension('pi.registerShortcut("ctrl+c", { handler() {} });'),
		"j-taken.ts": extension('pi.registerShortcut("ctrl+j", { handler() {} });'),
		"k-fine.ts": extension('pi.registerShortcut("ctrl+alt+j", { handler() {} });'),
		"l-interval.ts": extension("setInterval(() => {}, 1000);"),
		"m-watcher.ts": extension('watch(".");', 'import { watch } from "node:fs";'),
		"n-stopped.ts": extension(
			'const timer = setInterval(() => {}, 1000); pi.on("session_shutdown", () => clearInterval(timer));',
		),
		"o-brief.ts": extension("setTimeout(() => {}, 5000);"),
		"q-name.ts": extension('pi.registerTool({ name: "q.run", parameters: { type: "object" }, execute() {} });'),
		"p-fine.ts": extension("setInterval(() => {}, 1000).unref(); clearInterval(setInterval(() => {}, 1000));"),
	});
	assert.deepEqual(observed((await box.json(["."])).report), [
		"a-no-execute error invalid-tool tool:a",
		"b-union warning unportable-schema tool:b",
		"c-enum note unportable-schema tool:c",
		"d-record note unportable-schema tool:d",
		"f-api error unknown-provider-api provider:f",
		"i-invalid error invalid-provider provider:i",
		"j-reserved warning shortcut-clash shortcut:ctrl+c",
		"j-taken warning shortcut-clash shortcut:ctrl+j",
		"l-interval warning background-work",
		"m-watcher warning background-work",
		"n-stopped note background-work",
		"o-brief note background-work",
		"q-name warning unportable-schema tool:q.run",
	]);
});

test("on the oldest pi, which accepts a tool without parameters", async () => {
	const box = new Sandbox({
		"a.ts": tool("a", undefined),
		"b.ts": provider("b", "openai-chat"),
		"c.ts": provider("c", "its-own", "streamSimple() {}"),
	});
	assert.deepEqual(observed((await box.json([".", "--pi", await piFolder("0.74.0")])).report), [
		"a error invalid-tool tool:a",
		"b error unknown-provider-api provider:b",
	]);
});

test("without a load, dependencies that are not installed leave it unchecked, and a missing file is an error", async () => {
	const box = new Sandbox({
		"package.json": { dependencies: { one: "*", two: "*" } },
		"fresh.ts": extension("one(two);", 'import one from "one"; import two from "two";'),
		"gone.ts": extension("helper();", 'import helper from "./helper.ts";'),
	});
	const fresh = await box.json(["fresh.ts", "--static"]);
	assert.deepEqual([fresh.exit, fresh.codes, fresh.report.extensions[0].verdict], [2, [], "unchecked"]);
	assert.equal(fresh.report.skipped.filter(({ reason }) => reason.includes("`npm install`")).length, 1);
	assert.deepEqual((await box.json(["gone.ts", "--static"])).codes, ["error missing-module ./helper.ts"]);
});
