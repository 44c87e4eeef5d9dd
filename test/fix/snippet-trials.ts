// For each snippet in the doctor's advice, by its "before": code that runs its "after" inside pi and asserts the effect.
// It runs in a command's handler, with the names that snippets.test.ts provides.

const gives = (expected) => (after) => `assert.deepEqual(${after}, ${expected});`;
const holds = (test) => (after) => `const value = ${after}; assert.ok(${test});`;

/** `after` opens a handler, and is given one start for each reason. */
const startsFor = (reasons) => (after) =>
	`const seen = [];
	for (const reason of ["startup", "reload", "new", "resume", "fork"])
		await sessionWith((pi) => { ${after} seen.push(event.reason); }); }, { sessionStartEvent: { type: "session_start", reason } });
	assert.deepEqual(seen, ${JSON.stringify(reasons)});`;

/** Registers a tool, and has the model call it. */
const toolAnswers = (registration, expected) => `const session = await sessionWith((pi) => ${registration});
	await session.prompt("call probe");
	assert.equal(session.messages.find(({ role }) => role === "toolResult").content[0].text, ${expected});`;

const TRIALS = {
	'pi.exec("git status")': (after) => `assert.doesNotMatch((await ${after}).stderr, /ENOENT/);`,
	"const apiKey = await ctx.modelRegistry.getApiKey(model);": (after) => `${after} assert.equal(apiKey, "key");`,
	"await authStorage.getApiKey(provider)": gives('"key"'),
	"const { find } = ctx.modelRegistry;": (after) => `${after} assert.equal(find(provider, "m").id, "m");`,
	"ModelRegistry.create(auth)": holds('value.find(provider, "m")'),
	"createAgentSession({ modelRegistry: ctx.modelRegistry })": (after) => `const { session } = await ${after};
		await session.setModel(model);
		await session.prompt("hello");
		assert.equal(session.getLastAssistantText(), "answered");`,
	"session.supportsXhighThinking()": (after) => `const session = await sessionWith(); assert.ok(${after});`,
	"supportsXhigh(model)": gives("true"),
	'getEditorKeybindings().matches(data, "selectConfirm")': (after) => `const data = "\\r"; assert.ok(${after});`,
	'editorKey("selectConfirm")': gives('"enter"'),
	'appKey(keybindings, "interrupt")': gives('"escape"'),
	'appKeyHint(keybindings, "interrupt", "to stop")': holds("/escape.*to stop/.test(value)"),
	"message.addedToolNames": holds('value.includes("read")'),
	"context.systemPrompt": holds('value.includes("coding assistant")'),
	"context.tools": holds('value.some(({ name }) => name === "read")'),
	'pi.getCommand("name").handler("text", ctx)': (after) => `let api;
		const given = Promise.withResolvers();
		await sessionWith((pi) => (api = pi).registerCommand("name", { handler: async (text) => given.resolve(text) }));
		((pi) => ${after})(api);
		assert.equal(await given.promise, "text");`,
	"ctx.sessionManager.rewindTo(entryId)": (after) => `pi.appendEntry("first");
		const entryId = ctx.sessionManager.getLeafId();
		pi.appendEntry("second");
		${after};
		assert.equal(ctx.sessionManager.getLeafId(), entryId);`,
	"shouldStopAfterTurn: () => true": (after) => `let requests = 0;
		const agent = new Agent({ initialState: { model }, streamFn: () => (requests++, answer(model, "probe")), ${after} });
		await agent.prompt("go");
		assert.equal(requests, 1);`,
	"await context.store.read()": (after) => `const runtime = await ModelRuntime.create();
		const stored = [];
		const entry = { models: [model], checkedAt: 1 };
		runtime.registerProvider("stores", { ...PROVIDER, refreshModels: async (context) => {
			stored.push(${after});
			await context.publish({ persist: entry });
			return PROVIDER.models;
		} });
		await runtime.refresh();
		await runtime.refresh();
		assert.equal(stored.at(-1).models[0].id, "m");`,
	"command.path": holds("value === import.meta.filename"),
	"command.location": holds('value === "temporary"'),
	"skill.source": (
		after,
	) => `const [skill] = loadSkills({ cwd, agentDir: getAgentDir(), skillPaths: [], includeDefaults: true }).skills;
		assert.equal(${after}, "user");`,
	'compat: { reasoningEffortMap: { xhigh: "max" } }': (after) =>
		`assert.equal((await requestFor({ api: "openai-completions", ${after} })).body.reasoning_effort, "max");`,
	"sendSessionIdHeader: false": (
		after,
	) => `const headersWith = async (compat) => (await requestFor({ api: "openai-responses", compat })).headers;
		assert.ok((await headersWith({}))["session-id"]);
		assert.ok(!(await headersWith({ ${after} }))["session-id"]);`,
	'import { TypeCompiler } from "@sinclair/typebox/compiler";': (after) =>
		`${after.replace(/import (.*) from (.*);/, "const $1 = await import($2);")} assert.ok(Compile(Type.String()).Check("a"));`,
	'pi.on("session_switch", (event, ctx) => {': startsFor(["new", "resume"]),
	'pi.on("session_fork", (event, ctx) => {': startsFor(["fork"]),

	"execute(id, params, onUpdate, ctx, signal)": (after) =>
		toolAnswers(
			`pi.registerTool({ ...TOOL, async ${after} { onUpdate(text("")); return text(ctx.cwd + signal.aborted); } })`,
			"cwd + false",
		),
	"registerTool({ name })": (after) => `const name = "probe";
		${toolAnswers(`{ const registerTool = (tool) => pi.registerTool({ ...tool, execute: TOOL.execute }); ${after}; }`, '"ran"')}`,
	"return undefined;": (
		after,
	) => `const row = new ToolExecutionComponent("probe", "id", {}, {}, { ...TOOL, renderCall() { ${after} } }, { requestRender() {} }, cwd);
		assert.ok(Array.isArray(row.render(80)));`,
	"pi.registerCommand({ name, execute })": (after) => `let ran = false;
		const [name, handler] = ["probe", async () => { ran = true; }];
		await (await sessionWith((pi) => ${after})).prompt("/probe");
		assert.ok(ran);`,
	"usage.percent.toFixed()": (after) =>
		`assert.deepEqual([ctx.getContextUsage(), { percent: null }].map((usage) => ${after}).map((shown) => /^\\d+$/.test(shown)), [true, false]);`,
	"tools: [createReadTool(cwd)]": (after) =>
		`assert.deepEqual((await sessionWith(undefined, { ${after} })).getActiveToolNames(), ["read"]);`,
	"session.agent.state.messages = history;": (after) => `const session = await sessionWith();
		const history = [{ role: "user", content: "earlier", timestamp: 1 }];
		${after}
		await session.prompt("now");
		assert.ok(JSON.stringify(transcripts.at(-1)).includes("earlier"));`,
	"event.prompt.includes(word)": (after) => `const [word, seen] = ["a", []];
		const session = await sessionWith((pi) => pi.on("before_agent_start", (event) => { ${after}; seen.push(event.prompt); }));
		await session.sendCustomMessage({ customType: "c", content: "c", display: false }, { triggerTurn: true });
		await session.prompt("a");
		assert.deepEqual(seen, ["a"]);`,
	"SessionManager.open(path)": (after) => `const path = cwd + "/elsewhere/session.jsonl";
		assert.equal(dirname(${after}.newSession()), dirname(path));`,
	"ctx.modelRegistry.refresh();": (
		after,
	) => `writeFileSync(getAgentDir() + "/models.json", JSON.stringify({ providers: { late: { baseUrl: "http://127.0.0.1:9", apiKey: "x", api: "openai-completions", models: [{ id: "m" }] } } }));
		${after}
		assert.ok(ctx.modelRegistry.find("late", "m"));`,
	"const lines = super.render(width);": (
		after,
	) => `const component = new (class extends Text { render(width) { ${after} lines.push("more"); return lines; } })("a");
		assert.equal(component.render(20).length, component.render(20).length);`,
	"pi.registerTool(tool);": (after) => `const folder = join(getAgentDir(), "skills");
		const tool = { ...createLsTool(folder), name: "probe" };
		${toolAnswers(`{ ${after} }`, '"notes/"')}`,
	"{ path, oldText, newText }": (after) => `const [path, oldText, newText] = ["edited.txt", "old", "new"];
		writeFileSync(path, oldText);
		await createEditTool(cwd).execute("id", ${after});
		assert.equal(readFileSync(path, "utf8"), newText);`,
	"pi.sendUserMessage(text);": (after) => `const texts = ["second"];
		const session = await sessionWith((pi) => pi.on("turn_start", () => { for (const text of texts.splice(0)) ${after} }));
		await session.prompt("first");
		assert.equal(session.messages.filter(({ role }) => role === "user").length, 2);`,
	'join(homedir(), ".pi", "agent", file)': (after) => `const file = "skills/notes/SKILL.md";
		assert.match(readFileSync(${after}, "utf8"), /Takes notes/);`,
	"timer = setInterval(tick, 1000);": (after) => `let timer;
		const tick = () => {};
		const session = await sessionWith((pi) => { ${after} });
		await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
		assert.ok(timer._destroyed);`,
	"await ctx.newSession();\nctx.ui.notify(text);": (after) => `const text = "shown";
		${after}
		assert.throws(() => ctx.ui, /stale/);`,
};

/** Snippets that come in families. */
const FAMILIES = [
	[/^[a-z]+Tool(Definition)?$/, holds('typeof value.execute === "function"')],
	[/^\w+Tools$/, holds('value.some(({ name }) => name === "read")')],
	[
		/^agent\.set\w+\(value\)$/,
		(after) => `const [agent, value] = [new Agent({ streamFn: answer }), ["new"]];
			const [, holder, key] = /^(.*)\\.(\\w+) = /.exec(${JSON.stringify(after)});
			assert.ok(key in (holder === "agent" ? agent : agent.state));
			${after};
			assert.deepEqual(${after.split(" = ")[0]}, value);`,
	],
];

export function trialFor(before) {
	return Object.hasOwn(TRIALS, before) ? TRIALS[before] : FAMILIES.find(([pattern]) => pattern.test(before))?.[1];
}
