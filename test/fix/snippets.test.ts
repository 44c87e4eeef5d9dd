import assert from "node:assert/strict";
import { test } from "node:test";
import { shippedInstall, targetOf } from "../../src/inputs/surface/target.ts";
import { RULES } from "../../src/pi/behaviour/index.ts";
import { deprecationAdvice } from "../../src/pi/deprecation-advice.ts";
import { SUCCESSORS } from "../../src/pi/successors.ts";
import { serve } from "../support/loopback.ts";
import { extension, PI_VERSION, Sandbox } from "../support/sandbox.ts";
import { trialFor } from "./snippet-trials.ts";
import { repairAll } from "./support.ts";

const target = targetOf(shippedInstall(PI_VERSION));

/** Imports each export of pi's that the code mentions. */
function importsFor(code) {
	const words = new Set(code.match(/\w+/g));
	return ["pi-coding-agent", "pi-ai", "pi-tui", "pi-agent-core"].map((module) => {
		const names = Object.keys(target.surface[`module:${module}`]).filter((name) => words.delete(name));
		return `import { ${names.join(", ")} } from "@earendil-works/${module}";`;
	});
}

function extensionWith(trials, address) {
	const code = `
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const transcripts = [];
const text = (text) => ({ content: [{ type: "text", text }] });
const TOOL = { name: "probe", parameters: { type: "object", properties: {} }, execute: async () => text("ran") };
const MODEL = { id: "m", name: "m", reasoning: true, input: ["text"], cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }, contextWindow: 99000, maxTokens: 900 };

function answer(model, toolName) {
	const message = fauxAssistantMessage(toolName ? fauxToolCall(toolName, {}) : "answered", { stopReason: toolName ? "toolUse" : "stop" });
	const events = createAssistantMessageEventStream();
	events.push({ type: "done", reason: message.stopReason, message });
	return events;
}

const PROVIDER = { baseUrl: "http://127.0.0.1:9", apiKey: "key", api: "own", models: [{ ...MODEL, thinkingLevelMap: { xhigh: "xhigh" } }],
	streamSimple(model, context) {
		transcripts.push(context);
		return answer(model, JSON.stringify(context.messages.at(-1)).includes("call probe") && "probe");
	} };

export default function (pi) {
	pi.registerProvider("own", PROVIDER);
	pi.registerCommand("trials", { handler: async (_, ctx) => {
		const { cwd, model } = ctx;
		const [provider, command] = ["own", pi.getCommands().find(({ name }) => name === "trials")];
		const errors = [];
		async function sessionWith(factory = () => {}, options = {}) {
			const resourceLoader = new DefaultResourceLoader({ cwd, agentDir: getAgentDir(), noExtensions: true, extensionFactories: [factory] });
			await resourceLoader.reload();
			const { session } = await createAgentSession({ model, modelRuntime: ctx.modelRegistry["runtime"], resourceLoader, sessionManager: SessionManager.inMemory(), ...options });
			await session.bindExtensions({ onError: ({ error }) => errors.push(error) });
			return session;
		}
		/** What pi sends for a model with these fields, as the test's server repeats it. */
		async function requestFor(fields) {
			const asked = { ...MODEL, provider: "openai", baseUrl: "${address}", ...fields };
			await completeSimple(asked, { messages: [{ role: "user", content: "a" }] }, { apiKey: "x", reasoning: "xhigh", sessionId: "s", maxRetries: 0 });
			return (await fetch("${address}/last")).json();
		}
		await (await sessionWith()).prompt("hello");
		const [context] = transcripts;
		const failures = {};
		const run = (name, trial) => trial().then(() => assert.deepEqual(errors.splice(0), [])).catch((error) => { failures[name] = error.message; });
		${trials.map(([name, trial]) => `await run(${JSON.stringify(name)}, async () => { ${trial} });`).join("\n")}
		writeFileSync("failures.json", JSON.stringify(failures));
		process.exit();
	} });
}`;
	return [...importsFor(code), code].join("\n");
}

test("the new code of every snippet does its job in the real pi", async (t) => {
	const snippets = new Map(
		[...Object.values(SUCCESSORS), ...RULES].flatMap(({ snippet }) => (snippet ? [snippet] : [])),
	);
	assert.deepEqual(
		[...snippets.keys()].filter((before) => !trialFor(before)),
		[],
		"Add these to snippet-trials.ts.",
	);
	// This one is worded for the method that was called. It ends the session, so it runs last.
	const stale =
		'pi.registerCommand("c", { handler: async (_, ctx) => { await ctx.newSession(); ctx.ui.notify("a"); } });';
	const [{ snippets: worded }] = await repairAll([extension(stale)]);
	assert.equal(worded.length, 1);
	for (const { before, after } of worded) snippets.set(before, after);
	let last: unknown;
	const address = await serve(t, ({ url, headers }, body, response) => {
		if (url !== "/last") last = { headers, body };
		response.writeHead(url === "/last" ? 200 : 400).end(JSON.stringify(last));
	});
	const trials = [...snippets].map(([before, after]) => [before, trialFor(before)(after)]);
	const sandbox = new Sandbox({
		"trials.ts": extensionWith(trials, address),
		"~/.pi/agent/skills/notes/SKILL.md": "---\nname: notes\ndescription: Takes notes.\n---\n",
		// The key hints are those of the TUI, which this lets pi start without a terminal.
		"terminal.cjs":
			"for (const stream of [process.stdin, process.stdout]) Object.assign(stream, { isTTY: true, columns: 80, rows: 24, setRawMode() {} });",
	});
	const { done } = sandbox.start("pi", ["--no-session", "-e", "trials.ts", "--model", "own/m", "/trials"], {
		env: { NODE_OPTIONS: "--require ./terminal.cjs" },
	});
	const { exit, stderr } = await done;
	assert.equal(exit, 0, stderr);
	assert.deepEqual(JSON.parse(sandbox.read("failures.json")), {});
});

test("no deprecation's advice names a module that this pi does not serve", () => {
	const marks = Object.values(target.surface).flatMap((members) =>
		Object.values(members).flatMap(({ deprecated }) => deprecated ?? []),
	);
	const named = marks.flatMap((mark) => deprecationAdvice(mark, target).match(/@earendil-works\/[\w/-]+/g) ?? []);
	assert.deepEqual([...new Set(named)], ["@earendil-works/pi-ai/providers/all"]);
	assert.equal(
		deprecationAdvice(target.surface["module:pi-ai"].streamSimpleAnthropic.deprecated, target),
		"Use `anthropicMessagesApi().streamSimple`.",
	);
	assert.equal(deprecationAdvice("Use `@earendil-works/pi-ai/api/x`.", target), "Move off it before pi removes it.");
});
