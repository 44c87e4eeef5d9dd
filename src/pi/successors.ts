// What replaces a vanished name, where pi's changelog does not say or has since been overtaken.
// Names are `Type.member`, an export, an event or a specifier. A replacement is only offered on a pi that has it.

export interface Successor {
	/** The release that made the change, where the history has a gap. */
	version?: string;
	use: string[];
	/** What to do, where naming the replacements does not say it. */
	advice?: string;
	/** The old code and the new. */
	snippet?: [before: string, after: string];
	/** The replacement is the same thing under a new name. */
	isRename?: true;
}

/** The `session_start` reasons that took over from each removed event. */
export const SESSION_START_REASONS: Record<string, string[]> = {
	session_switch: ["new", "resume"],
	session_fork: ["fork"],
};

function sessionStart(event: string, reasons: string[]): Successor {
	const isOtherStart = reasons.map((reason) => `event.reason !== "${reason}"`).join(" && ");
	return {
		version: "0.65.0",
		use: ["session_start"],
		advice: `Use session_start, and act only where event.reason is ${reasons.map((reason) => `"${reason}"`).join(" or ")}.`,
		snippet: [
			`pi.on("${event}", (event, ctx) => {`,
			`pi.on("session_start", (event, ctx) => {\n  if (${isOtherStart}) return;`,
		],
	};
}

function factoryFor(old: string): [string, Successor] {
	const factory = `create${old[0]?.toUpperCase()}${old.slice(1)}`;
	return [old, { version: "0.68.0", use: [factory], snippet: [old, `${factory}(cwd)`] }];
}

/** `agent.setModel(model)` and its like became assignments. */
function assignment(setter: string, path: string): [string, Successor] {
	const [first = ""] = path.split(".");
	return [`Agent.${setter}`, { use: [first], snippet: [`agent.${setter}(value)`, `agent.${path} = value`] }];
}

const SESSION_OPTIONS: Successor = {
	version: "0.80.8",
	use: ["modelRuntime"],
	advice:
		"Pass the registry's own runtime as modelRuntime. One from ModelRuntime.create() lacks the providers that extensions have registered.",
	snippet: [
		"createAgentSession({ modelRegistry: ctx.modelRegistry })",
		'createAgentSession({ modelRuntime: ctx.modelRegistry["runtime"] })',
	],
};
const CREDENTIALS: Successor = {
	version: "0.80.8",
	use: ["ModelRegistry.getApiKeyForProvider", "ModelRegistry.getProviderAuth", "readStoredCredential", "ModelRuntime"],
	advice:
		"Read a key with ctx.modelRegistry.getApiKeyForProvider, and a stored credential with readStoredCredential. To store one, register a provider with oauth, or use a file of your own.",
	snippet: ["await authStorage.getApiKey(provider)", "await ctx.modelRegistry.getApiKeyForProvider(provider)"],
};
const REGISTRY_FACTORY: Successor = {
	use: ["ExtensionContext.modelRegistry", "ModelRuntime.create"],
	snippet: ["ModelRegistry.create(auth)", "ctx.modelRegistry"],
};
const STOP_HOOK: Successor = {
	version: "0.87.0",
	use: ["finishTurn"],
	snippet: ["shouldStopAfterTurn: () => true", 'finishTurn: () => ({ action: "end" })'],
};
const KEY_TEXT: Successor = {
	version: "0.61.0",
	use: ["keyText"],
	snippet: ['editorKey("selectConfirm")', 'keyText("tui.select.confirm")'],
};
const SESSION_REPLACEMENT: Successor = { version: "0.65.0", use: ["AgentSessionRuntime"] };
const SOURCE_INFO: Successor = {
	version: "0.62.0",
	use: ["sourceInfo"],
	snippet: ["command.path", "command.sourceInfo.path"],
};

/** A key of the form `.name` stands for that member on any type. */
export const SUCCESSORS: Record<string, Successor> = {
	"ModelRegistry.getApiKey": {
		use: ["getApiKeyAndHeaders", "getApiKeyForProvider"],
		snippet: [
			"const apiKey = await ctx.modelRegistry.getApiKey(model);",
			"const auth = await ctx.modelRegistry.getApiKeyAndHeaders(model);\nconst apiKey = auth.ok ? auth.apiKey : undefined;",
		],
	},
	AuthStorage: CREDENTIALS,
	"ModelRegistry.authStorage": CREDENTIALS,
	discoverAuthStorage: { use: ["AuthStorage"] },
	discoverModels: { use: ["ModelRegistry"] },
	"typeof ModelRegistry.create": REGISTRY_FACTORY,
	"typeof ModelRegistry.inMemory": REGISTRY_FACTORY,
	"AgentSession.modelRegistry": { version: "0.80.8", use: ["modelRuntime"] },
	"CreateAgentSessionOptions.modelRegistry": SESSION_OPTIONS,
	"CreateAgentSessionOptions.authStorage": SESSION_OPTIONS,
	"AgentSession.newSession": SESSION_REPLACEMENT,
	"AgentSession.switchSession": SESSION_REPLACEMENT,
	"AgentSession.fork": SESSION_REPLACEMENT,
	"AgentSession.importFromJsonl": SESSION_REPLACEMENT,
	"AgentSession.supportsXhighThinking": {
		use: ["getAvailableThinkingLevels"],
		snippet: ["session.supportsXhighThinking()", 'session.getAvailableThinkingLevels().includes("xhigh")'],
	},
	supportsXhigh: {
		use: ["getSupportedThinkingLevels"],
		snippet: ["supportsXhigh(model)", 'getSupportedThinkingLevels(model).includes("xhigh")'],
	},
	getEditorKeybindings: {
		version: "0.61.0",
		use: ["getKeybindings"],
		advice: "Use getKeybindings, and give each keybinding id its namespace.",
		snippet: [
			'getEditorKeybindings().matches(data, "selectConfirm")',
			'getKeybindings().matches(data, "tui.select.confirm")',
		],
	},
	setEditorKeybindings: { version: "0.61.0", use: ["setKeybindings"] },
	EditorKeybindingsManager: { version: "0.61.0", use: ["KeybindingsManager"] },
	DEFAULT_EDITOR_KEYBINDINGS: { version: "0.61.0", use: ["TUI_KEYBINDINGS"] },
	editorKey: KEY_TEXT,
	appKey: { ...KEY_TEXT, snippet: ['appKey(keybindings, "interrupt")', 'keyText("app.interrupt")'] },
	appKeyHint: {
		version: "0.61.0",
		use: ["keyHint"],
		snippet: ['appKeyHint(keybindings, "interrupt", "to stop")', 'keyHint("app.interrupt", "to stop")'],
	},
	".addedToolNames": {
		version: "0.86.0",
		use: ["getCurrentTools"],
		advice: "Tools now join a conversation in the toolsAdded of a system message. getCurrentTools lists them all.",
		snippet: ["message.addedToolNames", "getCurrentTools(context.messages).map((tool) => tool.name)"],
	},
	"ExtensionAPI.getCommand": {
		use: ["sendUserMessage"],
		advice: "Call your own command's handler directly, or send the command as a message.",
		snippet: [
			'pi.getCommand("name").handler("text", ctx)',
			'pi.sendUserMessage("/name text", { expandPromptTemplates: true })',
		],
	},
	"SessionManager.rewindTo": {
		use: ["ExtensionCommandContext.navigateTree"],
		advice: "Use ctx.navigateTree, which only a command's handler has.",
		snippet: ["ctx.sessionManager.rewindTo(entryId)", "await ctx.navigateTree(entryId)"],
	},
	"ModelRuntime.reloadConfig": { use: ["refresh"] },
	"Agent.streamFn": { version: "0.81.0", use: ["streamFunction"], isRename: true },
	"AgentOptions.streamFunction": { version: "0.81.1", use: ["streamFn"], isRename: true },
	".shouldStopAfterTurn": STOP_HOOK,
	"TranscriptContext.systemPrompt": {
		version: "0.86.0",
		use: ["getCurrentSystemPrompt", "normalizeContext"],
		snippet: ["context.systemPrompt", "getCurrentSystemPrompt(context.messages)"],
	},
	"TranscriptContext.tools": {
		version: "0.86.0",
		use: ["getCurrentTools", "normalizeContext"],
		snippet: ["context.tools", "getCurrentTools(context.messages)"],
	},
	"RefreshModelsContext.store": {
		version: "0.84.0",
		use: ["stored", "publish"],
		snippet: ["await context.store.read()", "context.stored"],
	},
	"SlashCommandInfo.path": SOURCE_INFO,
	"SlashCommandInfo.location": { ...SOURCE_INFO, snippet: ["command.location", "command.sourceInfo.scope"] },
	"Skill.source": { ...SOURCE_INFO, snippet: ["skill.source", "skill.sourceInfo.scope"] },
	".reasoningEffortMap": {
		version: "0.72.0",
		use: ["Model.thinkingLevelMap"],
		snippet: ['compat: { reasoningEffortMap: { xhigh: "max" } }', 'thinkingLevelMap: { xhigh: "max" }'],
	},
	".sendSessionIdHeader": {
		version: "0.80.7",
		use: ["sessionAffinityFormat", "OpenAIResponsesCompat.sessionAffinityFormat"],
		snippet: ["sendSessionIdHeader: false", 'sessionAffinityFormat: "openai-nosession"'],
	},
	TUI: { use: ["TuiMainScreen", "TuiAltScreen"] },
	InMemorySessionRepo: { use: ["SessionManager"] },
	JsonlSessionRepo: { use: ["SessionManager"] },
	"@sinclair/typebox/compiler": {
		version: "0.69.0",
		use: ["typebox/compile"],
		snippet: [
			'import { TypeCompiler } from "@sinclair/typebox/compiler";',
			'import { Compile } from "typebox/compile";',
		],
	},
	"module:pi-ai/oauth": { use: ["ModelRuntime.login", "ModelRuntime.getAuth"] },
	getOAuthApiKey: { use: ["ModelRegistry.getApiKeyForProvider"] },
	registerOAuthProvider: { use: ["ExtensionAPI.registerProvider"] },
	...Object.fromEntries([
		...Object.entries(SESSION_START_REASONS).map(([event, reasons]) => [event, sessionStart(event, reasons)]),
		...["read", "bash", "edit", "write", "grep", "find", "ls"]
			.flatMap((tool) => [`${tool}Tool`, `${tool}ToolDefinition`])
			.concat("codingTools", "readOnlyTools")
			.map(factoryFor),
		assignment("setModel", "state.model"),
		assignment("setThinkingLevel", "state.thinkingLevel"),
		assignment("setTools", "state.tools"),
		assignment("setSteeringMode", "steeringMode"),
		assignment("setFollowUpMode", "followUpMode"),
		assignment("setTransport", "transport"),
		assignment("setToolExecution", "toolExecution"),
		assignment("setBeforeToolCall", "beforeToolCall"),
		assignment("setAfterToolCall", "afterToolCall"),
	]),
};
