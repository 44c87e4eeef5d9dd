// Arbitrary small extensions for pi 0.50, each using one thing that has changed since, in one of many ways.
// `log` records what an extension sees. `$ID` is its name.
import fc from "fast-check";

const any = fc.constantFrom;
const from = (module, names) => `import { ${names} } from "@mariozechner/pi-${module}";`;

/** Variables with the names that the repairs like to use. */
const bystanders = fc.subarray([
	"_signal",
	"start",
	"context",
	"event",
	"auth",
	"transcript",
	"Boolean",
	"getKeybindings",
	"getCurrentTools",
	"getAgentDir",
	"getSupportedThinkingLevels",
	"readStoredCredential",
]);

/** The ways to write a function as the entry `key` of an object. `top` goes before the factory. */
const entryStyles = any(
	(key, parameters, body) => ({ entry: `${key}(${parameters}) { ${body} }` }),
	(key, parameters, body) => ({ entry: `${key}: (${parameters}) => { ${body} }` }),
	(key, parameters, body) => ({ entry: `${key}: function (${parameters}) { ${body} } as any` }),
	(key, parameters, body) => ({ entry: key, top: `function ${key}(${parameters}) { ${body} }`, name: key }),
	(key, parameters, body) => ({
		entry: `${key}: own`,
		top: `export const own = (${parameters}) => { ${body} };`,
		name: "own",
	}),
);

const inCommand = (body) =>
	`pi.registerCommand("$ID", { handler: async (args, ctx) => { try { ${body} } finally { appendFileSync("$ID.done", ""); } } });`;

const tool = fc
	.tuple(
		entryStyles,
		any(
			["update, ctx", "typeof update, ctx.cwd === process.cwd()"],
			["update, ctx, stop", "typeof update, ctx.cwd === process.cwd(), stop.aborted"],
			["update: any, ctx: any, stop?: AbortSignal", "ctx.hasUI, stop?.aborted"],
			["update, ctx, ...rest", "ctx.hasUI, rest[0].aborted"],
			["update, ctx, stop = { aborted: 1 }", "ctx.hasUI, stop.aborted"],
		),
		any("alone", "alone", "calledByName", "calledAsMember"),
	)
	.map(([style, [parameters, seen], caller]) => {
		const { entry, top, name } = style(
			"execute",
			`id, params, ${parameters}`,
			`log(${seen}, $BYSTANDERS); return { content: [] };`,
		);
		const callee = { calledByName: name, calledAsMember: "tool.execute" }[caller];
		const call = callee ? inCommand(`${callee}("1", {}, () => {}, ctx, AbortSignal.abort());`) : "";
		const definition = `{ name: "$ID", description: "", parameters: { type: "object", properties: {} }, ${entry} }`;
		return { kind: "execute", top, body: `const tool = ${definition}; pi.registerTool(tool); ${call}` };
	});

const sessionEvent = fc
	.tuple(
		any("session_switch", "session_fork"),
		any(
			["", "1"],
			["e", "e.reason"],
			["e, ctx", "e.type, ctx.hasUI"],
			["{ type, reason }", "type, reason"],
			["e", "((other) => other.type)(e)"],
			["...all", "all[0].type"],
		),
		any(
			(parameters, seen) => ({ handler: `(${parameters}) => log(${seen}, $BYSTANDERS)` }),
			(parameters, seen) => ({ handler: `async function (${parameters}) { log(${seen}, $BYSTANDERS) }` }),
			(parameters, seen) => ({
				handler: "handle",
				top: `const handle = (${parameters}) => log(${seen}, $BYSTANDERS);`,
			}),
		),
	)
	.map(([name, [parameters, seen], style]) => {
		const { handler, top } = style(parameters, seen);
		return { kind: "event", top, body: `pi.on("${name}", ${handler});` };
	});

const prompt = any(
	'(e) => { log("ran"); log(e.prompt.length > 0, $BYSTANDERS); }',
	'e => (log("ran"), log(e.prompt.length > 0))',
	'async ({ prompt }) => { log("ran"); log(prompt.trim() !== ""); }',
	'(e) => { log("ran"); const { prompt: text } = e; log(text.trim() !== ""); }',
).map((handler) => ({ kind: "prompt", body: `pi.on("before_agent_start", ${handler});` }));

const credentials = any(
	"log(await ctx.modelRegistry.getApiKey(ctx.model), $BYSTANDERS)",
	"const { modelRegistry: models } = ctx; log((await models.getApiKey(ctx.model!))!.length)",
	'log(ctx.modelRegistry.authStorage.get("openai"), ctx.modelRegistry.authStorage.get("none"), $BYSTANDERS)',
	'log(ctx.modelRegistry.authStorage.has("openai"), !ctx.modelRegistry.authStorage.has("none"), $BYSTANDERS)',
	'log(await ctx.modelRegistry?.authStorage?.getApiKey?.("openai"))',
	'const store = ctx.modelRegistry.authStorage; log(store.get("openai").key, await store.getApiKey("openai"), store.has("none"))',
).map((body) => ({ kind: "credentials", body: inCommand(body) }));

const keybindings = fc
	.tuple(
		any(["getEditorKeybindings", "getEditorKeybindings"], ["getEditorKeybindings as keys", "keys"]),
		any(
			'log($KEYS().matches("\\r", "selectConfirm"), $BYSTANDERS)',
			'const kb = $KEYS(); log(kb.matches("\\x1b[A", args ? "selectDown" : "selectUp"), kb.getKeys("selectUp"))',
			'const kb = $KEYS(); for (const kb of ["selectUp"]) log(kb); log(kb.matches("\\x1b", "selectCancel"))',
			'const id = "selectConfirm"; log(id, $KEYS().matches("\\r", id))',
		),
	)
	.map(([[imported, name], body]) => ({
		kind: "keybindings",
		top: from("tui", imported),
		body: inCommand(body.replace("$KEYS", name)),
	}));

const thinking = any(
	'log(!supportsXhigh(ctx.model), supportsXhigh(ctx.modelRegistry.find("openai", "gpt-5.2")), $BYSTANDERS)',
	"log([ctx.model].map(supportsXhigh))",
).map((body) => ({
	kind: "supportsXhigh",
	top: from("ai", "supportsXhigh"),
	body: inCommand(body),
}));

/** The old pi needs every field. */
export const MODEL = {
	id: "m",
	name: "m",
	reasoning: false,
	input: ["text"],
	cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
	contextWindow: 99000,
	maxTokens: 900,
};
const ANSWER = `const events = createAssistantMessageEventStream();
	const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0, cost: { total: 0 } };
	events.push({ type: "done", reason: "stop", message: { role: "assistant", content: [], usage, stopReason: "stop", timestamp: 1 } });
	return events;`;

/** The provider is tried in a session of the extension's own, which has the session options. */
const provider = fc
	.tuple(
		entryStyles,
		any("SET_API_KEY", "UNSET_API_KEY", "text"),
		any(
			[
				"given",
				"given.systemPrompt.length > 0, given.tools.map(({ name }) => name).sort(), given.messages.map(({ role }) => role)",
			],
			["{ systemPrompt, messages }", "systemPrompt.length > 0, messages.length"],
		),
		any("", "authStorage: ctx.modelRegistry.authStorage,"),
		any("", "tools: [createReadTool(ctx.cwd)],", "tools: createReadOnlyTools(ctx.cwd),"),
	)
	.map(([style, key, [parameter, seen], storage, tools]) => {
		const { entry, top = "" } = style(
			"streamSimple",
			`model, ${parameter}, { apiKey }`,
			`log(apiKey, ${seen}, $BYSTANDERS); ${ANSWER}`,
		);
		const names = "createAgentSession, createReadOnlyTools, createReadTool, DefaultResourceLoader, SessionManager";
		const session = `const resourceLoader = new DefaultResourceLoader({ noExtensions: true }); await resourceLoader.reload();
			const customTools = [{ name: "custom", description: "", parameters: { type: "object", properties: {} }, execute: async () => ({ content: [] }) }];
			const { session } = await createAgentSession({ ${storage} ${tools} customTools, resourceLoader, sessionManager: SessionManager.inMemory(), model: ctx.modelRegistry.find("$ID", "m"), modelRegistry: ctx.modelRegistry });
			await session.prompt("hello");`;
		return {
			kind: "provider",
			top: `${from("ai", "createAssistantMessageEventStream")}\n${from("coding-agent", names)}\n${top}`,
			body: `pi.registerProvider("$ID", { baseUrl: "http://127.0.0.1:9", api: "$ID", apiKey: "${key}", models: [${JSON.stringify(MODEL)}], ${entry} });\n${inCommand(session)}`,
		};
	});

export const program = fc
	.tuple(
		fc.oneof(tool, tool, sessionEvent, sessionEvent, prompt, credentials, keybindings, thinking, provider, provider),
		bystanders,
		any("\n", "\r\n"),
	)
	.map(([{ kind, top = "", body }, names, newline]) => ({
		kind,
		source: [
			'import { appendFileSync } from "node:fs"; // é😀',
			top,
			...names.map((name) => `const ${name} = "${name}";`),
			'const log = (...seen) => appendFileSync("$ID.log", JSON.stringify(seen) + "\\n");',
			`export default function (pi) {\n\t${body}\n}\n`,
		]
			.join("\n")
			.replaceAll("$BYSTANDERS", `[${names}]`)
			.replaceAll("\n", newline),
	}));
