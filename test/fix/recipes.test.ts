import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { extension } from "../support/sandbox.ts";
import { repairAll } from "./support.ts";

const [AGENT, AI, CORE, TUI] = ["coding-agent", "ai", "agent-core", "tui"].map((name) => `@earendil-works/pi-${name}`);
const from = (module, names) => `import { ${names} } from "${module}";`;
const command = (body, imports = "") =>
	extension(`pi.registerCommand("c", { handler: async (args, ctx) => {\n${body}\n} });`, imports);
const on = (handler, imports) => extension(`pi.on(${handler});`, imports);
const tool = (entry, before) => extension(`pi.registerTool({ name: "t", parameters: {}, ${entry} });`, before);
const provider = (entries, before) => extension(`pi.registerProvider("p", { ${entries} });`, before);
const withAgent = (body) => command(body, from(CORE, "Agent"));
const session = (entries, names = "") =>
	command(`await createAgentSession({ ${entries} });`, from(AGENT, `createAgentSession${names}`));
const loader = (given, names = "") =>
	command(`new DefaultResourceLoader(${given});`, from(AGENT, `DefaultResourceLoader${names}`));
const skills = (use) =>
	command(`loadSkills({ cwd, agentDir }).skills.map((skill) => ${use});`, from(AGENT, "loadSkills"));
const OLD_EXECUTE = "function run(id, params, update, ctx) { return work(update, ctx.cwd); }";

/** Each is the code before and after. */
const REPAIRS = [
	[
		withAgent("new Agent({ streamFunction }).streamFn();"),
		withAgent("new Agent({ streamFn: streamFunction }).streamFunction();"),
	],
	[
		withAgent("const { streamFn } = new Agent(); streamFn();"),
		withAgent("const { streamFunction: streamFn } = new Agent(); streamFn();"),
	],
	[
		command("uuidv7();", `import { uuidv7, Agent } from '${CORE}'`),
		command("uuidv7();", `import { Agent } from '${CORE}'\nimport { uuidv7 } from '${AI}'`),
	],
	[
		command("", 'import type { Theme } from "@mariozechner/pi-coding-agent";'),
		command("", `import type { Theme } from "${AGENT}";`),
	],
	[on('"session_fork", (e) => { a(); }'), on('"session_start", (e) => { if (e.reason !== "fork") return; a(); }')],
	[on('"session_fork", () => a()'), on('"session_start", (event) => event.reason !== "fork" ? undefined : a()')],
	[
		on('"session_fork", save', "function save(e) { a(e.type); }"),
		on(
			'"session_start", (start, context) => (start.reason !== "fork" ? undefined : save({ type: "session_fork", previousSessionFile: start.previousSessionFile }, context))',
			"function save(e) { a(e.type); }",
		),
	],
	[
		on('"before_agent_start", (e) => { a(e.prompt.length); }'),
		on('"before_agent_start", (e) => { if (e.messageType === "custom") return; a(e.prompt.length); }'),
	],
	[
		tool("execute(id, params, update, ctx, signal) { update(soFar); return done; }"),
		tool("execute(id, params, signal, update, ctx) { update(soFar); return done; }"),
	],
	[
		tool("execute(id, params, update) { update(soFar); return done; }"),
		tool("execute(id, params, _signal, update) { update(soFar); return done; }"),
	],
	[
		tool("execute: (id, params, update: U, ctx: C, signal?: S) => work(update, ctx.cwd)"),
		tool("execute: (id, params, signal: S | undefined, update: U, ctx: C) => work(update, ctx.cwd)"),
	],
	[
		tool("execute: run", `export ${OLD_EXECUTE}`),
		tool("execute: (id, params, signal, onUpdate, ctx) => run(id, params, onUpdate, ctx)", `export ${OLD_EXECUTE}`),
	],
	[
		extension('pi.registerTool({ name: "t", execute: () => done });'),
		extension('pi.registerTool({ parameters: { type: "object", properties: {} }, name: "t", execute: () => done });'),
	],
	[
		tool("execute: () => done, renderCall(args) { if (!args.a) return; return new Text(args.a); }", from(TUI, "Text")),
		tool(
			"execute: () => done, renderCall(args) { if (!args.a) return new Container(); return new Text(args.a); }",
			from(TUI, "Text, Container"),
		),
	],
	[
		command('box.render(80).push("");', `${from(TUI, "Box")} const box = new Box();`),
		command('box.render(80).slice().push("");', `${from(TUI, "Box")} const box = new Box();`),
	],
	[provider('apiKey: "MY_API_KEY"'), provider('apiKey: "$MY_API_KEY"')],
	[
		provider('baseUrl: "http://localhost", apiKey: "MY_API_KEY"'),
		provider('baseUrl: "http://localhost", apiKey: process.env.MY_API_KEY ? "$MY_API_KEY" : "MY_API_KEY"'),
	],
	[
		provider("models: [{ input: [], cost, compat: { sendSessionIdHeader: false } }]"),
		provider('models: [{ input: [], cost, compat: { sessionAffinityFormat: "openai-nosession" } }]'),
	],
	[
		command('ctx.modelRegistry.find("azure-openai-responses", args);'),
		command('ctx.modelRegistry.find("azure", args);'),
	],
	[
		command('pi.getCommands().filter((c) => c.source === "template").map((c) => c.path.length);'),
		command('pi.getCommands().filter((c) => c.source === "prompt").map((c) => c.sourceInfo.path.length);'),
	],
	[skills(`\`\${skill.source}\``), skills(`\`\${skill.sourceInfo.scope}\``)],
	[
		command('const keys = getEditorKeybindings(); keys.matches(args, "selectUp");', from(TUI, "getEditorKeybindings")),
		command('const keys = getKeybindings(); keys.matches(args, "tui.select.up");', from(TUI, "getKeybindings")),
	],
	[
		command("const getSupportedThinkingLevels = supportsXhigh(ctx.model);", from(AI, "supportsXhigh")),
		command(
			'const getSupportedThinkingLevels = getSupportedThinkingLevels2(ctx.model).includes("xhigh");',
			from(AI, "getSupportedThinkingLevels as getSupportedThinkingLevels2"),
		),
	],
	[
		command(
			'a(ctx.modelRegistry.authStorage.get("p"), ctx.modelRegistry.authStorage.getApiKey("p"));',
			from(AGENT, "VERSION"),
		),
		command(
			'a(readStoredCredential("p"), ctx.modelRegistry.getApiKeyForProvider("p"));',
			from(AGENT, "VERSION, readStoredCredential"),
		),
	],
	[
		session("authStorage: ctx.modelRegistry.authStorage, modelRegistry: ctx.modelRegistry"),
		session('modelRuntime: ctx.modelRegistry?.["runtime"]'),
	],
	[
		session("tools: [createReadTool(cwd)]", ", createReadTool"),
		session('noTools: "builtin", tools: ["+read"]', ", createReadTool"),
	],
	[loader("{ cwd }"), loader("{ agentDir: getAgentDir(), cwd }", ", getAgentDir")],
	[
		command("SessionManager.open(args).newSession();", from(AGENT, "SessionManager")),
		command(
			"SessionManager.open(args, dirname(args)).newSession();",
			`${from(AGENT, "SessionManager")}\n${from("node:path", "dirname")}`,
		),
	],
];

/** Each is code with a fault that must stay as it is, and the reason that the user is given. */
const REFUSALS = [
	[provider("apiKey: NAME", 'const NAME = "MY_API_KEY"; use(NAME);'), /passed around/],
	[provider("...config", 'const config = { apiKey: "MY_API_KEY" }; use(process.env[config.apiKey]);'), /own code/],
	[extension('for (const name of ["session_fork"]) pi.on(name, () => a());'), /passed around/],
	[extension('pi.on("session_start", () => load()); pi.on("session_fork", () => wipe());'), /undo each other/],
	[on('"session_fork", make()', "const make = () => () => a();"), /computed/],
	[extension('pi.registerTool({ name: "t", execute: (id, params) => find(params.query) });'), /schema/],
	[tool("execute(id, params, update, ctx, ...rest) { a(ctx.cwd, rest); }"), /rest/],
	[tool("execute(id, params, update, ctx) { a(ctx.cwd, arguments[4]); }"), /arguments/],
	[tool("execute(id, params, update, ctx) { a(ctx.cwd); other.execute(id, params, update, ctx); }"), /by position/],
	[tool("execute(id, params, stop, ctx) { fetch(ctx.cwd, { signal: stop }); }"), /neither order/],
	[
		extension(
			'const t = { name: "t", parameters: {}, execute(id, p, update, ctx) { a(ctx.cwd); } }; pi.registerTool(t); t.execute(1, 2, 3, { cwd: 4 });',
		),
		/own code/,
	],
	[command('ctx.modelRegistry.getApiKey("anthropic");'), /name where it took a model/],
	[
		command('ctx.modelRegistry.authStorage.get("p"); ctx.modelRegistry.authStorage.set("p", 1);'),
		/set has no successor/,
	],
	[command("getEditorKeybindings().matches(args, args);", from(TUI, "getEditorKeybindings")), /computed/],
	[command("use(getEditorKeybindings());", from(TUI, "getEditorKeybindings")), /passed on/],
	[command("supportsXhigh({ id: args });", from(AI, "supportsXhigh")), /whole model/],
	[skills('skill.source === "path"'), /other values/],
	[session("modelRegistry: ctx.modelRegistry, authStorage: mine"), /credentials of its own/],
	[session("tools: [createReadTool(cwd), { name: 'mine' }]", ", createReadTool"), /other than pi's own/],
	[
		command("const process = 1; new DefaultResourceLoader({ agentDir });", from(AGENT, "DefaultResourceLoader")),
		/hides/,
	],
	[
		provider(
			"streamSimple: (model, context) => (a(context.systemPrompt.length), anthropicMessagesApi().stream(model, context))",
			from(AI, "anthropicMessagesApi"),
		),
		/needs its new form/,
	],
];

test("each repair writes the expected code, and leaves no finding", async () => {
	const results = await repairAll(REPAIRS.map(([before]) => before));
	assert.deepEqual(
		results.map(({ text, left, undoneBy, reasons }) => [text, ...left, ...undoneBy, ...reasons]),
		REPAIRS.map(([, after]) => [after]),
	);
});

test("what is not certain is left alone, with the reason", async () => {
	const results = await repairAll(REFUSALS.map(([source]) => source));
	for (const [index, [source, reason]] of REFUSALS.entries()) {
		assert.equal(results[index].text, source);
		assert.match(results[index].reasons.join(" "), reason, source);
	}
});

test("code that is written for both kinds of pi, or uses a namesake, stays", async () => {
	const sources = [
		command("const r = ctx.modelRegistry; r.getApiKey ? r.getApiKey(m) : r.getApiKeyAndHeaders(m);"),
		command("if (ctx.modelRegistry.getApiKey) a(await ctx.modelRegistry.getApiKey(ctx.model));"),
		command('const key = (r) => r.getApiKey(m); key({ getApiKey: () => "own" }); if (args) key(ctx.modelRegistry);'),
		command("createReadTool(env);", from(CORE, "createReadTool")),
	];
	assert.deepEqual(
		(await repairAll(sources)).map(({ text }) => text),
		sources,
	);
});

test("a use in another file counts", async () => {
	const definition =
		'export const t = { name: "t", parameters: {}, execute(id, p, update, ctx) { return a(ctx.cwd); } };';
	const entry = (more) => extension(`pi.registerTool(t); ${more}`, 'import { t } from "./tool.ts";');
	const [alone, called] = await repairAll(
		["", "t.execute(1, 2, 3, { cwd: 4 });"].map((more) => ({ "index.ts": entry(more), "tool.ts": definition })),
	);
	assert.deepEqual([alone.left, called.left.includes("execute")], [[], true]);
});

test("a repair changes only its own text, whatever surrounds it, and nothing the second time", async () => {
	const comment = fc
		.string({ unit: "grapheme", maxLength: 8 })
		.map((text) => `/* ${text.replace(/[*/\r\n\u2028\u2029]/g, "")} */ `);
	const dressed = fc
		.tuple(fc.constantFrom(...REPAIRS), comment, fc.constantFrom("\n", "\r\n"), fc.constantFrom("", "\ufeff"))
		.map(([pair, note, newline, mark]) =>
			pair.map((source) => mark + source.replace(/^\t?/gm, (margin) => margin + note).replaceAll("\n", newline)),
		)
		// A line that the repair adds gets no comment.
		.filter(([before, after]) => before.split("\n").length === after.split("\n").length);
	const pairs = fc.sample(dressed, { seed: 11, numRuns: 60 });
	const results = await repairAll(pairs.flat());
	assert.deepEqual(
		results.map(({ text }) => text),
		pairs.flatMap(([, after]) => [after, after]),
	);
});
