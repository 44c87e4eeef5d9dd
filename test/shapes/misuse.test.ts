// Faults of the kinds that people report: each beside a near miss that stays quiet.
import assert from "node:assert/strict";
import { test } from "node:test";
import { extension } from "../support/sandbox.ts";
import { AI, CORE, command, factsOf, faultsIn } from "../support/source.ts";

const IMPORTS = `import * as ai from "${AI}"; import * as core from "${CORE}"; import { spawn } from "node:child_process"; import { watch } from "node:fs"; import { createRequire } from "node:module";`;

const inCommand = (body) => command(body, IMPORTS);
const inFactory = (body) => extension(body, IMPORTS);
const on =
	(event, rest = "") =>
	(body) =>
		inFactory(`pi.on("${event}", async (event, ctx) => { ${body} }); ${rest}`);
const starting = on("session_start");
const tool = (execute) =>
	inFactory(`const cwdOf = (ctx) => ctx.cwd; pi.registerTool({ name: "t", parameters: {}, execute: ${execute} });`);
const flagged = (body) => inFactory(`pi.registerFlag("x", { type: "boolean" }); ${body}`);

/** What is expected, how the source is made, the faulty part, its near miss, and the pi if not the newest. */
const CASES = [
	[
		"warning stale-context await",
		starting,
		'fetch(url).then(() => ctx.ui.notify("a"))',
		'fetch(url).then(() => ctx.ui.notify("a")).catch(() => {})',
	],
	[
		"warning stale-context await",
		starting,
		"void (async () => { await fetch(url); ctx.cwd; })()",
		"await (async () => { await fetch(url); ctx.cwd; })()",
	],
	[
		"warning stale-context await",
		(pause) => starting(`const show = () => ctx.cwd; setTimeout(async () => { ctx.cwd; await ${pause}; show(); })`),
		"fetch(url)",
		'ctx.ui.input("a")',
	],
	[
		"warning stale-context setTimeout",
		on("agent_end"),
		"setTimeout(() => ctx.isIdle(), 0)",
		"if (ctx.hasUI) setTimeout(() => ctx.isIdle(), 0)",
	],
	[
		"warning stale-context setTimeout",
		on("turn_end"),
		"globalThis.setTimeout(() => ctx.cwd, 3 * 1000)",
		"globalThis.setTimeout(() => ctx.cwd, 3 * 10)",
	],
	[
		"warning stale-context listener",
		(end) =>
			inFactory(
				`let watcher; pi.on("session_start", (_, ctx) => { watcher = watch("a", () => ctx.cwd); }); pi.on("session_shutdown", () => { ${end} });`,
			),
		'console.log("bye")',
		"watcher.close()",
	],
	[
		"warning message-while-busy sendUserMessage",
		(options) =>
			on(
				"session_start",
				'pi.on("session_shutdown", () => watcher.close());',
			)(`watch("a", () => pi.sendUserMessage("a", ${options}))`),
		"{}",
		'{ deliverAs: "steer" }',
	],
	[
		"warning command-as-text sendUserMessage",
		inCommand,
		'pi.sendUserMessage("/review " + args)',
		'pi.sendUserMessage("/review", { expandPromptTemplates: true }); pi.sendUserMessage("/etc/hosts")',
	],
	[
		"warning wrong-argument registerCommand",
		(name) => inFactory(`pi.registerCommand("${name}", { handler() {} })`),
		"/go",
		"go",
	],
	["warning wrong-result handler", inCommand, 'return "three jars"', 'return ctx.ui.notify("three jars")'],
	["error wrong-argument exec", inCommand, 'pi.exec("git status", [])', 'pi.exec("/my tools/git", ["status"])'],
	[
		"warning unread-flag getFlag",
		flagged,
		'const x = pi.getFlag("x")',
		'let x = pi.getFlag("x"); pi.on("session_start", () => { x = pi.getFlag("x"); })',
	],
	[
		"warning unread-flag getFlag",
		(read) => flagged(`pi.on("session_start", () => { use(${read}); })`),
		'pi.getFlag("--x")',
		'pi.getFlag("x") ?? pi.getFlag("old")',
	],
	[
		"warning unread-flag registerFlag",
		(name) => inFactory(`pi.registerFlag("${name}", { type: "boolean" })`),
		"--x",
		"x",
	],
	["warning wrong-result action", on("input"), 'return { text: "a" }', 'return { action: "transform", text: "a" }'],
	[
		"error wrong-result payload",
		on("before_provider_request"),
		"return { payload: event.payload }",
		"return { ...event.payload, store: false }",
	],
	["warning wrong-result session_start", starting, 'return { systemPrompt: "a" }', "return { loaded: true }"],
	[
		"error wrong-result context",
		on("context"),
		"return event.messages.slice(1)",
		"return { messages: event.messages.slice(1) }",
	],
	[
		"warning never-matches Bash",
		on("tool_call"),
		'if (event.toolName === "Bash") stop()',
		'if (event.toolName === "Bash" || event.toolName === "bash") stop()',
	],
	[
		"warning never-matches tool",
		on("message_end"),
		'const { role } = event.message; if (role === "tool") count()',
		'const { role } = event.message; if (role === "tool" || role === "toolResult" || role === "mine") count()',
	],
	[
		"warning missing-member file_path",
		(path) => on("tool_call")(`if (event.toolName === "write") check(${path})`),
		"event.input.file_path",
		"event.input.file_path ?? event.input.path",
	],
	[
		"warning missing-member toolName",
		on("tool_call"),
		"count(event.input.toolName)",
		'if (event.toolName === "proxy") count(event.input.toolName)',
	],
	[
		"warning missing-member exitCode",
		(code) => inCommand(`const result = await pi.exec("a", []); use(${code})`),
		"result.exitCode",
		"result.exitCode ?? result.code",
	],
	[
		"warning missing-member role",
		(role) => inCommand(`for (const entry of ctx.sessionManager.getBranch()) use(${role})`),
		"entry.role",
		"entry.role ?? entry.message?.role",
	],
	[
		"warning wrong-argument setStatus",
		inCommand,
		"ctx.ui.setStatus(args)",
		'ctx.ui.setStatus(args, "a"); ctx.ui.setStatus(args)',
	],
	[
		"error wrong-argument find",
		inCommand,
		"ctx.modelRegistry.find(args)",
		'ctx.modelRegistry.find(...args.split("/"))',
	],
	["error wrong-argument setWidget", inCommand, 'ctx.ui.setWidget(["a"])', 'ctx.ui.setWidget("k", ["a"])'],
	[
		"error wrong-argument registerShortcut",
		(parameters) => inFactory(`pi.registerShortcut("f9", { handler: (${parameters}) => ctx.cwd })`),
		"event, ctx",
		"ctx",
	],
	[
		"error wrong-argument execute",
		(parameters) => tool(`(${parameters}) => ({ content: [{ type: "text", text: cwdOf(ctx) }] })`),
		"id, input, ctx",
		"id, input, signal, update, ctx",
	],
	[
		"error wrong-result content",
		(result) => tool(`() => fetch(url).then(() => Promise.resolve(${result}))`),
		"{ result: 1 }",
		"{ content: [] }",
	],
	[
		"error wrong-result value",
		(value) =>
			inFactory(
				`pi.registerCommand("c", { handler() {}, getArgumentCompletions: () => modes.map((label, index) => ({ label, value: ${value} })) })`,
			),
		"index",
		"String(index)",
	],
	[
		"warning needs-terminal custom",
		(use) => inCommand(`const ask = () => ctx.ui.custom(screen); use((await ask())${use})`),
		".value",
		"?.value",
	],
	[
		"warning pi-files resolve",
		(from) => inCommand(`createRequire(${from}).resolve("${AI}")`),
		"import.meta.url",
		"process.argv[1]",
	],
	[
		"warning changed-behaviour complete",
		(model) => inCommand(`ai.complete(ctx.modelRegistry.find(${model}), context)`),
		"config.provider, config.id",
		'"mine", "small"',
		"0.82.0",
	],
	[
		"warning changed-behaviour complete",
		(more) => inCommand(`core.agentLoop([], context, { ...config, model: ctx.model }, undefined${more})`),
		"",
		", stream",
		"0.80.10",
	],
	[
		"warning stale-context listener",
		(end) =>
			tool(
				`async (id, input, signal, update, ctx) => { spawn("sh").stdout.on("data", () => setTimeout(() => ctx.cwd)); ${end}; return { content: [] }; }`,
			),
		"",
		"await closed",
	],
	[
		"warning stale-context await",
		(rest) => on("turn_end")(`state.job = (async () => { await fetch(url); ctx.cwd; })(); ${rest}`),
		"",
		"await state.job",
	],
	["warning wrong-result handler", inCommand, "return { content: [] }", "return { count: 1 }"],
	[
		"warning drops-tools setActiveTools",
		(list) => inCommand(`pi.setActiveTools(${list})`),
		'["read", "bash", "edit", "write"]',
		'["read", "bash"]',
	],
	[
		"warning missing-member getActiveTools",
		(owner) => starting(`if (typeof ${owner}.getActiveTools === "function") ${owner}.getActiveTools()`),
		"ctx",
		"pi",
	],
	[
		"error wrong-moment compact",
		(rest) =>
			tool(`(id, input, signal, update, ctx) => new Promise((resolve) => { ctx.compact({ onComplete: () => ${rest} })`),
		"resolve() });",
		"log() }); resolve();",
	],
	[
		"warning wrong-moment getAllTools",
		(use) => inFactory(`const sync = () => { try { pi.getAllTools(); } catch {} }; ${use}`),
		"sync()",
		'pi.on("session_start", sync)',
	],
	[
		"warning child-process spawn",
		(rest) => inCommand(`const child = spawn("notifier", []); child.on("exit", done)${rest}; child.unref()`),
		"",
		'.on("error", done)',
	],
	[
		"warning line-too-wide render",
		(line) =>
			inCommand(
				`const LINE = "${"x".repeat(50)}"; ctx.ui.setWidget("k", () => ({ render: (width) => [${line}], invalidate() {} }))`,
			),
		"LINE",
		"LINE.slice(0, width)",
	],
	[
		"warning request-damaged before_agent_start",
		on("before_agent_start"),
		"return { systemPrompt: rules }",
		"return { systemPrompt: event.systemPrompt + rules }",
	],
	[
		"warning wrong-argument cost",
		(rest) => inFactory(`pi.registerProvider("p", { models: [{ id: "m", input: ["text"], ${rest} }] })`),
		"",
		"cost",
	],
	[
		"warning wrong-argument registerShortcut",
		(key) => inFactory(`pi.registerShortcut("${key}", { handler() {} })`),
		"cmd+k",
		"super+k",
	],
	[
		"warning missing-member name",
		(method) => inCommand(`use(pi.${method}().map((tool) => tool.name))`),
		"getActiveTools",
		"getAllTools",
	],
	[
		"error wrong-result await",
		(wait) => inCommand(`if (!${wait}ctx.ui.confirm("a", "b")) return; remove()`),
		"",
		"await ",
	],
	[
		"warning pi-files resolve",
		(name) => inCommand(`const find = (name) => import.meta.resolve(name); find("${name}")`),
		AI,
		"yaml",
	],
];

for (const [expected, make, faulty, nearMiss, version] of CASES) {
	test(`${expected}: ${faulty}`, async () => {
		const faultsOf = async (part) =>
			(await faultsIn(make(part), version)).filter((fault) => !fault.includes("deprecated-api"));
		assert.deepEqual(await faultsOf(faulty), [expected]);
		assert.deepEqual(await faultsOf(nearMiss), []);
	});
}

test("what harms only some users is a note", async () => {
	const notesOf = async (body) =>
		(await factsOf(on("turn_end")(body))).faults.map(({ severity, code }) => `${severity} ${code}`);
	assert.deepEqual(await notesOf('console.log("a"); spawn("pi", [])'), ["note console-output", "note child-process"]);
	assert.deepEqual(await notesOf('if (!ctx.hasUI) console.log("a"); spawn("pi", [], { shell: true })'), []);
});

/** Each looks like one of the faults above. */
const HEALTHY = [
	starting('await new Promise((done) => { spawn("sh").on("close", done).stdout.on("data", () => ctx.cwd); })'),
	starting("await new Promise((done) => { fetch(url).then(() => done(ctx.cwd)); })"),
	starting('ctx.ui.confirm("a", "b").then(() => ctx.cwd)'),
	on("tool_call")(
		'if (event.toolName === "upload") check(event.input.filename); if (event.toolName === "read") stop()',
	),
	on("message_end")('const { role } = event.message; if (["toolResult"].includes(role) || role === "tool") count()'),
	inCommand('ctx.ui.setEditorText("a"); return "done"'),
	inCommand('pi.on("input", () => {}); pi.sendUserMessage("/mine")'),
	tool("(id, input, signal) => { const of = (given) => given?.signal ?? given; of(signal); return { content: [] }; }"),
];

test("code that only looks like a fault is left alone", async () => {
	for (const source of HEALTHY) assert.deepEqual(await faultsIn(source), [], source);
});
