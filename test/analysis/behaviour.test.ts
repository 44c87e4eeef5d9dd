// Each change in pi's behaviour, with code that it breaks and code that it does not.
import assert from "node:assert/strict";
import { test } from "node:test";
import { INTERFACE_RULES } from "../../src/pi/behaviour/interface.ts";
import { PROVIDER_RULES } from "../../src/pi/behaviour/providers.ts";
import { SESSION_RULES } from "../../src/pi/behaviour/sessions.ts";
import { STALE_CONTEXT_RULES } from "../../src/pi/behaviour/stale-context.ts";
import { TOOL_RULES } from "../../src/pi/behaviour/tools.ts";
import { extension } from "../support/sandbox.ts";
import { AGENT, AI, CORE, command, factsOf, faultsIn, TUI } from "../support/source.ts";

// The old names are served by every release.
const IMPORTS =
	`import * as host from "${AGENT}"; import * as ai from "${AI}"; import * as core from "${CORE}"; import * as tui from "${TUI}"; import { Type } from "@sinclair/typebox";`.replaceAll(
		"@earendil-works",
		"@mariozechner",
	);
const loading = (body) => extension(body, IMPORTS);
const running = (body) => command(body, IMPORTS);
const tool = (rest) => loading(`pi.registerTool({ name: "t", promptSnippet: "t", parameters: {}, ${rest} });`);
const provider = (rest) => loading(`pi.registerProvider("p", { ${rest} });`);
const starting = (body) => loading(`pi.on("before_agent_start", (event, ctx) => { ${body} });`);
const session = (body) => running(`const { session } = await host.createAgentSession({}); ${body}`);
const child = (body) =>
	running(`spawn("pi", ["--mode", "json"]).on("line", (line) => { const e = JSON.parse(line); ${body} });`);

/** The finding, the faulty code, the healthy code, and a release on which the faulty code is still fine. */
const CASES = [
	[
		"error changed-behaviour execute",
		tool("execute(a, b, c, d) { return d.cwd; }"),
		tool("execute(a, b, c, d, e) { d?.(c.aborted); return e.cwd; }"),
		"0.50.7",
	],
	[
		"warning changed-behaviour template",
		running('pi.getCommands().filter((c) => c.source === "template");'),
		running('pi.getCommands().filter((c) => c.source === "prompt"); args === "template";'),
	],
	[
		"warning changed-behaviour percent",
		running("ctx.getContextUsage().percent.toFixed();"),
		running('const u = ctx.getContextUsage(); u.percent === null ? "?" : u.percent.toFixed();'),
		"0.51.6",
	],
	[
		"warning changed-behaviour flush",
		running('const s = host.SettingsManager.create("."); s.setTheme("a"); readFileSync(settingsPath);'),
		running(
			'const s = host.SettingsManager.create("."); s.setTheme("a"); await s.flush(); readFileSync(settingsPath);',
		),
		"0.52.12",
	],
	[
		"note changed-behaviour promptSnippet",
		loading('pi.registerTool({ name: "t", parameters: {} });'),
		tool(""),
		"0.58.4",
	],
	[
		"warning changed-behaviour expandTools",
		running('host.keyHint("expandTools", "more");'),
		running('host.keyHint("app.tools.expand", "expandTools");'),
	],
	[
		"warning changed-behaviour selectConfirm",
		running('ctx.ui.custom((t, theme, keys) => ({ handleInput: (data) => keys.matches(data, "selectConfirm") }));'),
		running(
			'ctx.ui.custom((t, theme, keys) => ({ handleInput: (data) => keys.matches(data, "tui.select.confirm") || keys.matches(data, "selectConfirm") }));',
		),
	],
	[
		"warning changed-behaviour renderCall",
		tool("renderCall(a) { if (!a) return; return new tui.Text(); }"),
		tool("renderCall(a) { a.forEach(() => { return; }); return new tui.Text(); }"),
	],
	[
		"warning missing-member path",
		running("for (const c of pi.getCommands()) show(c.path);"),
		running("for (const c of pi.getCommands()) show(c.sourceInfo?.path ?? c.path);"),
		"0.61.1",
	],
	[
		"error missing-member source",
		running('show(host.loadSkills({ cwd: ".", agentDir: "." }).skills[0].source);'),
		running('show(host.loadSkills({ cwd: ".", agentDir: "." }).skills[0].sourceInfo);'),
	],
	[
		"error changed-behaviour tools",
		running('host.createAgentSession({ tools: host.createCodingTools(".") });'),
		running('host.createAgentSession({ tools: ["read"] });'),
	],
	[
		"error changed-behaviour agentDir",
		running('new host.DefaultResourceLoader({ cwd: "." });'),
		running('new host.DefaultResourceLoader({ cwd: ".", ...others() });'),
	],
	[
		"error stale-context fork",
		running('await ctx.fork("a"); pi.sendUserMessage("a");'),
		running(
			'const { cancelled } = await ctx.fork("a", { withSession: (next) => next.ui.notify("a") }); if (cancelled) ctx.ui.notify("no");',
		),
	],
	[
		"error stale-context newSession",
		running("await ctx.newSession(); ctx.cwd;"),
		running("const { cwd } = ctx; await ctx.newSession(); use(cwd);"),
	],
	[
		"warning stale-context await",
		loading(
			'async function poll(c) { await work(); c.ui.setStatus("a"); } pi.on("session_start", (_, c) => void poll(c));',
		),
		loading(
			'let over; async function poll(c) { await work(); if (!over) c.ui.setStatus("a"); } pi.on("session_start", (_, c) => void poll(c)); pi.on("session_shutdown", () => { over = true; });',
		),
	],
	[
		"error stale-context reload",
		running('if (args) { await ctx.reload(); } ctx.ui.notify("a");'),
		running('if (args) { await ctx.reload(); return; } ctx.ui.notify("a");'),
	],
	[
		"warning stale-context setInterval",
		loading(
			'let t; const draw = (c) => c.ui.setStatus("a"); pi.on("session_start", (_, c) => { clearInterval(t); t = setInterval(() => draw(c), 9); });',
		),
		running(
			'const t = setInterval(() => ctx.ui.setStatus("a"), 9); try { await work(); } finally { clearInterval(t); }',
		),
	],
	[
		"error missing-module @sinclair/typebox/compiler",
		extension("TypeCompiler.Compile();", 'import { TypeCompiler } from "@sinclair/typebox/compiler";'),
		extension("Compile();", 'import { Compile } from "typebox/compile";'),
	],
	[
		"warning ignored-option reasoningEffortMap",
		provider("models: [{ compat: { reasoningEffortMap: {} } }]"),
		provider("models: [{ thinkingLevelMap: {}, compat: {} }]"),
		"0.70.6",
	],
	[
		"warning changed-behaviour apiKey",
		provider('apiKey: "MY_API_KEY"'),
		provider('apiKey: "$MY_API_KEY", headers: { "X-Mode": "FAST_LANE" }'),
		"0.79.3",
	],
	[
		"warning ignored-option sendSessionIdHeader",
		provider("models: [{ compat: { sendSessionIdHeader: false } }]"),
		provider('models: [{ compat: { sessionAffinityFormat: "openai" } }]'),
		"0.79.10",
	],
	[
		"warning ignored-option authStorage",
		running("host.createAgentSession({ authStorage });"),
		running("host.createAgentSession({ modelRuntime });"),
		"0.79.10",
	],
	[
		"warning changed-behaviour refresh",
		running("ctx.modelRegistry.refresh(); ctx.modelRegistry.find();"),
		running("await ctx.modelRegistry.refresh(); ctx.modelRegistry.find();"),
		"0.79.10",
	],
	[
		"warning changed-behaviour complete",
		running("ai.complete(ctx.model, {});"),
		running("ctx.modelRegistry.complete(ctx.model, {});"),
		"0.79.10",
	],
	[
		"error changed-behaviour ModelRegistry",
		running("new host.ModelRegistry({ get() {} });"),
		running("new host.ModelRegistry(await host.ModelRuntime.create());"),
	],
	[
		"warning wrong-argument ModelSelectorComponent",
		running('new host.ModelSelectorComponent(t, m, host.SettingsManager.create("."), ctx.modelRegistry);'),
		running("new host.ModelSelectorComponent(t, m, await host.ModelRuntime.create());"),
		"0.79.10",
	],
	[
		"warning changed-behaviour message_update",
		child('if (e.type === "message_update") show(e.message.content);'),
		child('if (e.type === "message_end") show(e.message.content);'),
		"0.83.0",
	],
	[
		"note changed-behaviour headers",
		running("const auth = await ctx.modelRegistry.getApiKeyAndHeaders(m); fetch(url, { headers: auth.headers });"),
		running(
			"const auth = await ctx.modelRegistry.getApiKeyAndHeaders(m); ai.complete(m, {}, { headers: auth.headers });",
		),
		"0.83.0",
	],
	[
		"error missing-member store",
		provider("refreshModels: (context) => context.store.read()"),
		provider("refreshModels: (context) => context.stored"),
		"0.83.0",
	],
	[
		"error changed-behaviour registerFlag",
		loading('pi.registerFlag("f", { type: "string", default: false });'),
		loading('pi.registerFlag("f", { type: "boolean", default: false });'),
		"0.84.2",
	],
	[
		"error changed-behaviour parameters",
		loading('pi.registerTool({ name: "t", execute() {} });'),
		loading('const base = { name: "t", execute() {} }; pi.registerTool({ ...base, parameters: {} });'),
		"0.85.1",
	],
	[
		"error missing-member systemPrompt",
		provider("streamSimple: (model, context) => send(context.systemPrompt)"),
		provider(
			"streamSimple: (model, context) => send(context.systemPrompt ?? ai.getCurrentSystemPrompt(context.messages))",
		),
		"0.85.1",
	],
	[
		"error ignored-option systemPrompt",
		running('ai.streamSimpleAnthropic(m, { systemPrompt: "a", messages: [] });'),
		running('ai.streamSimpleAnthropic(m, ai.normalizeContext({ systemPrompt: "a", messages: [] }));'),
		"0.85.1",
	],
	[
		"error ignored-option systemPrompt",
		running('core.agentLoop([], { systemPrompt: "a", messages: [] }, {});'),
		running("core.agentLoop([], { messages: [] }, {});"),
		"0.85.1",
	],
	[
		"error changed-behaviour systemPrompt",
		running('new core.Agent({}).state.systemPrompt = "a";'),
		running('new core.Agent({ initialState: { systemPrompt: "a" } });'),
		"0.85.1",
	],
	[
		"error changed-behaviour user_bash",
		loading('pi.on("user_bash", (e) => (e.command ? {} : undefined));'),
		loading('pi.on("user_bash", (e) => (e.command ? { result } : undefined));'),
		"0.85.1",
	],
	[
		"warning changed-behaviour messages",
		session("session.agent.state.messages = [];"),
		running("new core.Agent({}).state.messages = [];"),
		"0.86.1",
	],
	[
		"warning ignored-option shouldStopAfterTurn",
		running("new core.Agent({ shouldStopAfterTurn: () => true });"),
		running("new core.Agent({ finishTurn() {} });"),
		"0.86.1",
	],
	[
		"error changed-behaviour registerCommand",
		loading('pi.registerCommand("c", { execute() {} });'),
		loading('pi.registerCommand("c", { handler() {} });'),
		"0.99.1",
	],
	[
		"warning changed-behaviour azure-openai-responses",
		running('ctx.modelRegistry.find("azure-openai-responses", "m");'),
		running('ctx.model.api === "azure-openai-responses";'),
		"0.99.1",
	],
	[
		"warning changed-behaviour prompt",
		starting("event.prompt.trim();"),
		starting("if (!event.prompt) return; event.prompt.trim();"),
		"1.0.3",
	],
	[
		"error changed-behaviour sendUserMessage",
		starting('pi.sendUserMessage("a");'),
		starting('pi.sendUserMessage("a", { deliverAs: "followUp" });'),
		"1.0.3",
	],
	["warning changed-behaviour isIdle", starting("ctx.isIdle();"), starting("setTimeout(() => ctx.isIdle());"), "1.0.3"],
	[
		"warning changed-behaviour Refine",
		tool("parameters: Type.Refine(Type.String(), check)"),
		tool("parameters: Type.Object({ a: Type.BigInt(), b: Type.Undefined() })"),
		"1.4.0",
	],
	[
		"warning changed-behaviour Format.Set",
		{
			"index.ts": `import Format from "typebox/format"; Format.Set("a", check); ${tool("")}`,
			"node_modules/typebox/package.json": { name: "typebox" },
			"node_modules/typebox/format.js": "",
		},
		`const Format = other(); Format.Set("a", check); ${tool("")}`,
		"1.4.0",
	],
	[
		"warning changed-behaviour readFile",
		running('host.createGrepTool(".", { operations: { readFile() {} } });'),
		running('host.createReadTool(".", { operations: { readFile() {} } });'),
		"1.5.0",
	],
	[
		"warning changed-behaviour render",
		running(
			'class A extends tui.Container { render(w) { const l = super.render(w); l.push(""); return l; } } show(new A());',
		),
		running(
			'class A extends tui.Container { render(w) { const l = [...super.render(w)]; l.push(""); return l; } } show(new A());',
		),
		"1.5.2",
	],
	[
		"warning changed-behaviour render",
		running(
			'const text = new tui.Text(); show({ render: (w) => { const l = text.render(w); l.push(""); return l; } });',
		),
		running('show({ render: (w) => { const l = new tui.Text().render(w); l.push(""); return l; } });'),
	],
	[
		"note changed-behaviour getShellConfig",
		running("const { shell, args: a } = host.getShellConfig(); spawn(shell, [...a, args]);"),
		running(
			"const { shell, args: a, commandTransport } = host.getShellConfig(); spawn(shell, commandTransport ? a : [...a, args]);",
		),
		"1.6.0",
	],
	[
		"warning changed-behaviour open",
		running("host.SessionManager.open(args).newSession();"),
		running("host.SessionManager.open(args).getEntries();"),
		"1.6.0",
	],
	[
		"note changed-behaviour reachesTools",
		running("pi.getAllTools()[0].reachesTools();"),
		running("pi.getAllTools()[0].name;"),
		"1.9.1",
	],
	[
		"warning wrong-argument select",
		running('ctx.ui.select("a", items.map((i) => ({ label: i })));'),
		running('ctx.ui.select("a", items.map((i) => i.label));'),
	],
];

async function allFaults(source, version) {
	return (await factsOf(source, version)).faults.map(({ severity, code, symbol }) => `${severity} ${code} ${symbol}`);
}

for (const [expected, faulty, healthy, before] of CASES) {
	test(expected, async () => {
		const isRelevant = (fault) => fault === expected || !/^note|deprecated-api|wrong-(result|argument)/.test(fault);
		assert.deepEqual((await allFaults(faulty)).filter(isRelevant), [expected]);
		assert.deepEqual((await allFaults(healthy)).filter(isRelevant), []);
		if (before) assert.deepEqual((await allFaults(faulty, before)).filter(isRelevant), []);
	});
}

/** Code that is written for a later pi: the finding, the faulty code, and the healthy code. */
const TOO_NEW = [
	["warning changed-behaviour apiKey", provider('apiKey: "$MY_KEY"'), provider('apiKey: "MY_KEY"')],
	["warning changed-behaviour apiKey", provider(`apiKey: \`$\${name}\``), provider("apiKey: name")],
	[
		"error changed-behaviour on",
		loading('const stop = pi.on("turn_end", go); pi.on("agent_end", () => stop());'),
		loading('const stop = pi.on("turn_end", go); pi.on("agent_end", () => stop?.());'),
	],
];

for (const [expected, faulty, healthy] of TOO_NEW) {
	test(`${expected}, on an older pi`, async () => {
		assert.deepEqual(await faultsIn(faulty, "0.74.0"), [expected]);
		assert.deepEqual(await faultsIn(healthy, "0.74.0"), []);
		assert.deepEqual(await faultsIn(faulty), []);
	});
}

test("every rule about a change has a case", () => {
	const untested = [
		...TOOL_RULES,
		...PROVIDER_RULES,
		...SESSION_RULES,
		...STALE_CONTEXT_RULES,
		...INTERFACE_RULES,
	].filter(
		({ symbol }) =>
			!["keybinding", "listener", "cost"].includes(symbol) &&
			![...CASES, ...TOO_NEW].some(([expected]) => expected.endsWith(` ${symbol}`)),
	);
	assert.deepEqual(untested, []);
});
