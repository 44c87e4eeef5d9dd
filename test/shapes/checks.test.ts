// The checks of shapes and of common misuse: each fault beside a near miss that stays quiet.
import assert from "node:assert/strict";
import { test } from "node:test";
import { extension } from "../support/sandbox.ts";
import { AGENT, AI, command, factsOf, faultsIn, TUI } from "../support/source.ts";

const IMPORTS = `import * as agent from "${AGENT}"; import { getModel } from "${AI}"; import { Text } from "${TUI}";
import { homedir } from "node:os"; import { join } from "node:path";`;
const OK = '({ content: [{ type: "text", text: "ok" }] })';

const inCommand = (body) => command(body, IMPORTS);
const inFactory = (body) => extension(body, IMPORTS);
const tool = (entries, before = "") =>
	inFactory(`${before}; pi.registerTool({ name: "t", parameters: {}, ${entries} });`);
const executing = (body, before) => tool(`async execute(id, params, signal, onUpdate, ctx) { ${body} }`, before);
const rendering = (renderer) => tool(`execute: async () => ${OK}, renderResult: ${renderer}`);
const completing = (list) =>
	inFactory(`pi.registerCommand("c", { handler() {}, getArgumentCompletions: (prefix) => ${list} });`);
const on = (event, body) => inFactory(`pi.on("${event}", async (event, ctx) => { ${body} });`);
const provider = (own, ofModel) =>
	inFactory(`pi.registerProvider("p", { ${own} models: [{ id: "m", cost, ${ofModel} }] });`);
const patching = (source) => inCommand(`const { AgentSession } = ${source}; AgentSession.prototype.prompt = () => {};`);

/** What is expected, how the source is made, the faulty part, its near miss, and the pi if not the newest. */
const CASES = [
	[
		"error wrong-argument fg",
		inCommand,
		'ctx.ui.theme.fg(args ? "dim" : "red", args)',
		'ctx.ui.theme.fg(args ? "dim" : args, args)',
	],
	[
		"warning wrong-argument bg",
		inCommand,
		'try { ctx.ui.theme.bg("accent", args) } catch {}',
		'ctx.ui.theme.bg("selectedBg", args)',
	],
	[
		"error wrong-argument setWidget",
		inCommand,
		'ctx.ui.setWidget("k", new Text("a"))',
		'ctx.ui.setWidget("k", () => new Text("a"))',
	],
	[
		"error wrong-argument setWidget",
		inCommand,
		'ctx.ui.setWidget("k", args.split(" ").join())',
		'ctx.ui.setWidget("k", args.split(" "))',
	],
	[
		"warning wrong-argument select",
		inCommand,
		'ctx.ui.select("t", [{ label: "a" }])',
		'ctx.ui.select("t", [{ label: "a" }].map((item) => item.label))',
	],
	[
		"error wrong-argument setActiveTools",
		inCommand,
		"pi.setActiveTools(pi.getAllTools())",
		"pi.setActiveTools(pi.getAllTools().map(({ name }) => name))",
	],
	["error wrong-argument sendMessage", inCommand, 'pi.sendMessage("Hi " + args)', "pi.sendMessage({ content: args })"],
	[
		"error wrong-argument handler",
		inFactory,
		'pi.registerShortcut("alt+y", { run() {} })',
		'pi.registerShortcut("alt+y", { ...globalThis.shortcut })',
	],
	[
		"warning wrong-argument compact",
		(rest) => on("session_before_compact", `agent.compact(event.preparation, ctx.model, "key", ${rest})`),
		'"Keep it."',
		'undefined, "Keep it."',
	],
	[
		"error wrong-argument execute",
		tool,
		`execute: async ({ path }) => ${OK}`,
		`execute: async (id, { path }) => ${OK}`,
	],
	[
		"error wrong-argument execute",
		tool,
		`execute: async (id, params, ctx) => ctx.cwd && ${OK}`,
		`execute: async (id, params, signal) => signal.aborted && ${OK}`,
	],
	["error wrong-argument handler", inCommand, 'args.join(" ")', 'Array.isArray(args) ? args.join(" ") : args.trim()'],
	[
		"error wrong-argument content",
		executing,
		`onUpdate({ details: 1 }); return ${OK}`,
		`onUpdate(${OK}); return ${OK}`,
	],
	[
		"error wrong-result content",
		executing,
		"return { ok: true }",
		`const result = { ok: true }; Object.assign(result, ${OK}); return result`,
	],
	[
		"error wrong-result content",
		(body) => executing("return reply(params.text)", `const reply = (text) => (${body})`),
		"{ content: String(text) }",
		"{ content: [{ type: 'text', text }] }",
	],
	[
		"error wrong-result execute",
		executing,
		"return JSON.stringify(params)",
		`const early = params.a ? "no" : ${OK}; return typeof early === "string" ? ${OK} : early`,
	],
	[
		"error wrong-result renderResult",
		rendering,
		'(result, options, theme) => theme.fg("dim", "a")',
		'(result, options, theme) => new Text(theme.fg("dim", "a"))',
	],
	["error wrong-result renderResult", rendering, 'async () => new Text("a")', "() => ({ render: () => [] })"],
	[
		"error wrong-result label",
		completing,
		'["a"].map((value) => ({ value })).filter(Boolean)',
		'["a"].map((value) => ({ value, label: value }))',
	],
	["error wrong-result getArgumentCompletions", completing, '["on", "off"]', "prefix ? [] : undefined"],
	[
		"error wrong-result cancelled",
		(rest) => on("user_bash", `return { result: { output: "", exitCode: 1, truncated: false, ${rest} } }`),
		"",
		"cancelled: false",
	],
	[
		"error lost-write systemPrompt",
		(body) => on("before_agent_start", body),
		'event.systemPrompt += "a"',
		'const copy = { ...event, systemPrompt: "" }; copy.systemPrompt += "a"',
	],
	["error lost-write model", inCommand, "ctx.model = undefined", 'Object.defineProperty(ctx, "model", { value: 1 })'],
	[
		"warning lost-write getAllTools",
		inCommand,
		'for (const tool of pi.getAllTools()) tool.description = ""',
		'for (const tool of pi.getAllTools()) Object.assign({}, tool, { description: "" })',
	],
	[
		"warning missing-model gpt-5.4",
		(id) => command(`agent.getBuiltinModel("openai-codex", "${id}")`, `import * as agent from "${AI}/providers/all";`),
		"gpt-5.4",
		"gpt-6-sol",
	],
	[
		"warning message-while-busy sendUserMessage",
		(body) => on("agent_end", body),
		'pi.sendUserMessage("a")',
		'if (ctx.hasUI) setTimeout(() => pi.sendUserMessage("a"))',
	],
	[
		"warning message-while-busy sendUserMessage",
		(rest) => executing(`pi.sendUserMessage("a", ${rest}); return ${OK}`),
		"{}",
		'{ deliverAs: "steer" }',
	],
	[
		"warning needs-terminal custom",
		(test) => inCommand(`if (${test}) (await ctx.ui.custom(globalThis.screen)).choice`),
		"ctx.hasUI",
		'ctx.mode === "tui"',
	],
	[
		"warning pi-files dist",
		patching,
		'await import(join(agent.getPackageDir(), "dist", "core", "agent-session.js"))',
		"agent",
	],
	["warning pi-files resolve", (name) => inCommand(`import.meta.resolve("${name}")`), AGENT, "yaml"],
	[
		"warning ignored-option compat",
		(where) => provider(...where),
		["compat: {},", "input: []"],
		["", "input: [], compat: {}"],
	],
	[
		"warning changed-behaviour createBashTool",
		(folder) => inFactory(`pi.registerTool({ ...agent.createBashTool(${folder}), name: "b" })`),
		'"/srv"',
		"process.cwd()",
	],
	[
		"warning changed-behaviour createReadTool",
		(context) =>
			executing(`return agent.createReadTool(join(homedir(), "a")).execute(id, params, signal, onUpdate, ${context})`),
		"ctx",
		"{ ...ctx, cwd: homedir() }",
	],
	[
		"error changed-behaviour oldText",
		(input) => inCommand(`agent.createEditTool(ctx.cwd).execute("id", { path: args, ${input} })`),
		'oldText: "a"',
		'edits: [{ oldText: "a", newText: "" }]',
	],
	[
		"warning changed-behaviour builtin",
		(prefix) => inCommand(`pi.getAllTools().filter((tool) => tool.sourceInfo.path.startsWith("${prefix}"))`),
		"<builtin:",
		"builtin:",
	],
	[
		"error changed-behaviour invalidate",
		(rest) => inCommand(`class Screen { render() { return []; } } ctx.ui.custom(() => new Screen(), ${rest})`),
		"",
		"{ overlay: true }",
	],
	[
		"error unbound-method find",
		inCommand,
		'const { find } = ctx.modelRegistry; find("a", "b")',
		'const find = ctx.modelRegistry.find.bind(ctx.modelRegistry); find("a", "b")',
	],
	[
		"warning missing-member tool",
		(test) => on("tool_call", `if (${test} === "bash") return { block: true }`),
		"event.tool",
		"(event.tool ?? event.toolName)",
	],
	[
		"warning missing-member ui",
		(parameters) => inFactory(`pi.on("session_start", (${parameters}) => ctx.ui?.notify("a"))`),
		"ctx",
		"event, ctx",
	],
	["warning wrong-argument setStatus", (given) => inCommand(`ctx.ui.setStatus(${given})`), '"3 jobs"', '"jobs"'],
	[
		"warning wrong-argument fg",
		(colour) => inCommand(`const colours = { a: "dim", b: "${colour}" }; ctx.ui.theme.fg(colours[args], args)`),
		"info",
		"accent",
	],
	[
		"warning needs-terminal custom",
		(rest) => inCommand(`await new Promise((resolve) => ctx.ui.custom(() => void resolve())${rest})`),
		"",
		".then(resolve)",
	],
	[
		"warning stale-context listener",
		(rest) =>
			inFactory(
				`let socket; pi.on("session_start", (_, ctx) => { socket = open().on("data", () => ctx.ui.notify("a")); }); ${rest}`,
			),
		"",
		'pi.on("session_shutdown", () => socket.end())',
	],
	[
		"warning wrong-result tool_call",
		(answer) => on("tool_call", `return args ? ${answer} : undefined`),
		"{ blocked: true }",
		"{ block: true, by: 1 }",
	],
	[
		"error wrong-result renderResult",
		(last) => rendering(`(result, options, theme) => { let text = theme.bold("a"); text += result; return ${last}; }`),
		"text",
		"new Text(text)",
	],
	["error wrong-argument input", (ofModel) => provider("", ofModel), "name: 'm'", 'input: ["text"]'],
	[
		"warning changed-behaviour isError",
		executing,
		"return { content: [], isError: true }",
		"throw new Error()",
		"0.84.4",
	],
];

for (const [expected, make, faulty, nearMiss, version] of CASES) {
	test(`${expected}: ${faulty}`, async () => {
		assert.deepEqual(await faultsIn(make(faulty), version), [expected]);
		assert.deepEqual(await faultsIn(make(nearMiss), version), []);
	});
}

test("what pi tolerates is a note, and all the gaps of one object are one", async () => {
	const source = inCommand(`ctx.ui.notify("a", "success"); pi.sendMessage({ content: "a" });
		join(homedir(), ".pi", "agent", "a.json"); ctx.modelRegistry.find("openai-codex", "gpt-5.4");`);
	const faults = (await factsOf(source)).faults.filter(({ code }) => code !== "changed-api");
	assert.deepEqual(faults.map(({ severity, code, symbol }) => `${severity} ${code} ${symbol}`).sort(), [
		"note fixed-agent-folder .pi/agent",
		"note missing-model gpt-5.4",
		"note wrong-argument customType",
		"note wrong-argument notify",
	]);
	assert.match(
		faults.find(({ symbol }) => symbol === "customType").message,
		/customType in argument 1 of pi.sendMessage is missing \(as is display\)/,
	);
});

test("a value that only another release gets is no fault", async () => {
	const source = inCommand('ctx.ui.theme.fg(ctx.modelRegistry.getApiKey ? "red" : "error", args)');
	assert.deepEqual(await faultsIn(source), []);
});

test("a tool that is wrapped on its way to pi may return what it likes", async () => {
	const source =
		inFactory(`const add = (tool) => pi.registerTool({ ...tool, execute: async (id, params) => ({ content: [{ type: "text", text: await tool.execute(params) }] }) });
		add({ name: "t", parameters: {}, execute: async ({ path }) => "text" });`);
	assert.deepEqual(await faultsIn(source), []);
});

test("a fault hides no other mismatch on its line", async () => {
	const source = inCommand('ctx.modelRegistry.getApiKey(); ctx.ui.theme.fg("red", args);');
	assert.deepEqual(await faultsIn(source), ["error missing-member getApiKey", "error wrong-argument fg"]);
});
