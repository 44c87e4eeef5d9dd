// What a rehearsal finds. Each test is four or more starts of pi, so each holds many extensions.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MODEL } from "../support/provider.ts";
import { assertValidReport } from "../support/report-schema.ts";
import { extension, piFolder, Sandbox } from "../support/sandbox.ts";

/** The analysis cannot see through it, so only a rehearsal finds what it hides. */
const opaque = (code) => `new Function("pi", "ctx", ${JSON.stringify(code)})(pi, ctx)`;
const tool = (name, rest, properties = {}, required = []) =>
	`pi.registerTool({ name: "${name}", label: "", description: "", parameters: ${JSON.stringify({ type: "object", properties, required })}, ${rest} });`;
const ANSWER = 'execute: async () => ({ content: [{ type: "text", text: "" }], details: {} })';

function serious({ findings }) {
	return findings
		.filter(({ severity }) => severity !== "note")
		.map(({ extension: id, severity, code, symbol, location }) =>
			[id, severity, code, symbol, `@${location.line}`].filter(Boolean).join(" "),
		)
		.sort();
}

test("it reports programming errors at their line, with their steps, and passes what merely declines", async () => {
	const box = new Sandbox({
		"completion.ts": extension(
			'pi.registerCommand("pick", { handler: async (word) => {\n if (word === "second") missing(); },\n getArgumentCompletions: () => ["first", "second"].map((value) => ({ value, label: value })) });',
		),
		"dialog.ts": extension(
			'pi.registerCommand("menu", { handler: async (_, ctx) => {\n if ((await ctx.ui.select("Which?", ["a", "b"])) === "b") missing(); } });',
		),
		"handler.ts": extension('pi.on("tool_result", () => {\n throw new Error("no disk"); });'),
		"payload.ts": extension('pi.on("before_provider_request", ({ payload }) => ({ ...payload, tools: [] }));'),
		"printer.ts": extension('pi.on("turn_end", () => {\n console.log("a"); });'),
		"provider.ts": extension(
			`pi.registerProvider("p", { baseUrl: "http://127.0.0.1:0", apiKey: "x", api: "p", models: [${JSON.stringify(MODEL)}], streamSimple: () => missing() });`,
		),
		"server.ts": extension(
			'pi.on("session_start", () => {\n createServer().listen(0, "127.0.0.1"); });',
			'import { createServer } from "node:net";',
		),
		"shortcut.ts": extension('pi.registerShortcut("ctrl+alt+j", { handler: () => missing() });'),
		"tools.ts": extension(
			[
				tool(
					"choose",
					'execute: async (_, { how }) => { if (how === "b") missing(); throw new Error("No."); }',
					{ how: { type: "string", enum: ["a", "b"] } },
					["how"],
				),
				tool("sparse", 'execute: async (_, { text }) => ({ content: [{ type: "text", text: text.trim() }] })', {
					text: { type: "string" },
				}),
				tool("view", `${ANSWER}, renderResult: () => missing()`),
			].join("\n"),
		),
		"healthy.ts": extension(
			[
				tool("search", 'execute: async () => { throw new Error("Set SEARCH_API_KEY."); }'),
				tool("typed", 'execute: async () => { throw new TypeError("Give a real path."); }'),
				'pi.registerCommand("leave", { handler: async (_, ctx) => ctx.shutdown() });',
				'pi.registerCommand("loop", { handler: async (_, ctx) => { while (await ctx.ui.select("Again?", ["a", "b"])); } });',
				'pi.registerMessageRenderer("mine", ({ details }) => details.component);',
				'pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: systemPrompt + " Be brief." }));',
				'pi.on("turn_end", (_, ctx) => { if (!ctx.hasUI) console.log("a"); else console.error("no key"); });',
				'pi.on("session_start", () => pi.registerCommand(["la", "te"].join(""), { handler: async () => {} }));',
			].join("\n"),
		),
	});
	const { exit, report } = await box.json([".", "--exercise"]);
	assertValidReport(report);
	assert.deepEqual(serious(report), [
		"completion error handler-threw command:pick @4",
		"dialog error handler-threw command:menu @4",
		"handler error handler-threw tool_result @4",
		"payload error request-damaged before_provider_request @3",
		"printer warning console-output console @4",
		"provider error handler-threw provider:p @3",
		"server warning never-exits @4",
		"shortcut error handler-threw shortcut:ctrl+alt+j @3",
		"tools error handler-threw tool:choose @3",
		"tools warning handler-threw tool:sparse @4",
		"tools warning handler-threw tool:view @5",
	]);
	const messageOf = (id) => report.findings.find((finding) => finding.extension === id).message;
	assert.match(
		messageOf("dialog"),
		/missing is not defined\. Steps, in .*: run \/menu, then press Down, then press Enter\.$/,
	);
	assert.match(messageOf("payload"), /has no tools/);
	const healthy = report.extensions.find(({ id }) => id === "healthy");
	assert.deepEqual([exit, healthy.verdict, healthy.registrations.includes("command:late")], [1, "ok", true]);
	assert.match(healthy.rehearsed, /3 commands.* in the TUI at two widths, RPC mode and print mode/);
});

test("on the oldest pi it goes on after a crash, and a fault that the analysis found is one finding", async () => {
	const box = new Sandbox({
		"colour.ts": extension(
			`pi.registerCommand("alarm", { handler: async (_, ctx) => ctx.ui.setWidget("a", () => ({ invalidate() {},\n render: () => [${opaque('return ctx.ui.theme.fg("critical", "!")')}] })) });`,
		),
		"stale.ts": extension(
			'pi.on("session_start", (_, ctx) => {\n setInterval(() => ctx.ui.setStatus("a", "b"), 60_000).unref(); });',
		),
		"wide.ts": extension(
			'pi.registerCommand("table", { handler: async (_, ctx) => { if (ctx.hasUI)\n ctx.ui.setWidget("w", () => ({ render: () => ["-".repeat(90)], invalidate() {} })); } });',
		),
	});
	const { report } = await box.json([".", "--exercise", "--pi", await piFolder("0.74.0")]);
	assert.deepEqual(serious(report), [
		"colour error handler-threw command:alarm @4",
		"stale error stale-context setInterval @4",
		"wide error line-too-wide command:table @4",
	]);
	assert.ok(report.findings.every(({ severity, evidence }) => severity === "note" || evidence === "observed"));
});

test("the scripted model answers on a pi that resets fetch after the load", async () => {
	const box = new Sandbox({ "index.ts": extension(tool("t", "execute: async () => missing()")) });
	const { report } = await box.json([".", "--exercise", "--pi", await piFolder("0.78.0")]);
	assert.deepEqual(
		report.findings.filter(({ code }) => code === "handler-threw").map(({ symbol }) => symbol),
		["tool:t"],
	);
});
