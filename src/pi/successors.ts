// What replaces a vanished name, where pi's changelog does not say or has since been overtaken.
// Names are `Type.member`, an export, an event or a specifier. A replacement is only offered on a pi that has it.

export interface Successor {
	/** The release that made the change, where the history has a gap. */
	version?: string;
	use: string[];
	/** The old code and the new. */
	snippet?: [before: string, after: string];
	/** The replacement is the same thing under a new name. */
	isRename?: true;
}

const SESSION_OPTIONS: Successor = {
	version: "0.80.8",
	use: ["modelRuntime"],
	snippet: [
		"createAgentSession({ modelRegistry, authStorage })",
		"createAgentSession({ modelRuntime: await ModelRuntime.create() })",
	],
};
const CREDENTIALS: Successor = {
	version: "0.80.8",
	use: ["ModelRegistry.getApiKeyForProvider", "ModelRegistry.getProviderAuth", "readStoredCredential", "ModelRuntime"],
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
	"SlashCommandInfo.location": SOURCE_INFO,
	"Skill.source": { ...SOURCE_INFO, snippet: ["skill.source", "skill.sourceInfo.source"] },
	".reasoningEffortMap": {
		version: "0.72.0",
		use: ["Model.thinkingLevelMap"],
		snippet: ["compat: { reasoningEffortMap }", "thinkingLevelMap"],
	},
	".sendSessionIdHeader": {
		version: "0.80.7",
		use: ["sessionAffinityFormat"],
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
	...Object.fromEntries(
		["Read", "Bash", "Edit", "Write", "Grep", "Find", "Ls"].flatMap((tool) =>
			["Tool", "ToolDefinition"].map((kind): [string, Successor] => {
				const [old, factory] = [tool.toLowerCase() + kind, `create${tool}${kind}`];
				return [old, { version: "0.68.0", use: [factory], snippet: [old, `${factory}(cwd)`] }];
			}),
		),
	),
};

/** The `session_start` reasons that took over from each removed event. */
export const SESSION_START_REASONS: Record<string, string[]> = {
	session_switch: ["new", "resume"],
	session_fork: ["fork"],
};
