// The part of a running pi that the conductor uses, as every release from 0.74.0 on has it.

// biome-ignore lint/suspicious/noExplicitAny: an extension's functions take and return anything.
export type AnyFunction = (...args: any[]) => any;

export interface Tool {
	name: string;
	parameters?: unknown;
}

export interface Command {
	getArgumentCompletions?(prefix: string): unknown;
}

export interface LiveExtension {
	path: string;
	handlers: Map<string, AnyFunction[]>;
	tools: Map<string, { definition: Tool }>;
	commands: Map<string, Command>;
	shortcuts: Map<string, { handler: AnyFunction }>;
	messageRenderers: Map<string, AnyFunction>;
	entryRenderers?: Map<string, AnyFunction>;
}

export interface Runner {
	extensions: LiveExtension[];
	bindCore: AnyFunction;
	emitError(error: { extensionPath: string; event: string; error: string; stack?: string }): void;
	createContext(): { modelRegistry: { getAll(): { provider: string }[]; hasConfiguredAuth(model: object): boolean } };
	getRegisteredCommands(): { name: string; invocationName: string; handler: AnyFunction }[];
	emitUserBash(event: object): Promise<unknown>;
}

export type Ui = Record<
	"select" | "confirm" | "input" | "editor" | "custom" | "setEditorText" | "setToolsExpanded",
	AnyFunction
> &
	Record<"setWidget" | "setFooter" | "setHeader" | "setEditorComponent", AnyFunction> & { theme: unknown };

export interface Bindings {
	uiContext?: Ui;
	commandContextActions: Record<"newSession" | "reload" | "fork" | "navigateTree", AnyFunction>;
	shutdownHandler?(): void;
}

export interface Session {
	extensionRunner: Runner;
	isStreaming: boolean;
	messages: { errorMessage?: string }[];
	model?: { provider: string; id: string };
	bindExtensions(bindings: Bindings): Promise<void>;
	prompt(text: string, options?: object): Promise<void>;
	abort(): Promise<void>;
	compact(): Promise<unknown>;
	setModel(model: object): Promise<void>;
	getActiveToolNames(): string[];
	setActiveToolsByName(names: string[]): void;
	getUserMessagesForForking(): { entryId: string }[];
}

/** What the file that pi loads hands to the conductor. */
export interface Sdk {
	AgentSession: { prototype: Session };
	ExtensionRunner: { prototype: Runner };
	visibleWidth(line: string): number;
}

export interface Api {
	on(event: string, handler: AnyFunction): void;
	registerTool(tool: object): void;
}
