// The part of pi's SDK that the probe uses, as every release from 0.74.0 on has it.
// pi's own types describe one release only, and are absent where the doctor is built without dev dependencies.

export interface LoadedExtension {
	path: string;
	handlers: Map<string, unknown>;
	tools: Map<string, { definition: { parameters?: unknown; execute?: unknown } }>;
	commands: Map<string, unknown>;
	flags: Map<string, unknown>;
	shortcuts: Map<string, unknown>;
}

export interface ProviderRegistration {
	name: string;
	config?: { api?: string; streamSimple?: unknown; models?: ({ type?: string; api?: string } | undefined)[] };
	extensionPath: string;
}

export interface Runtime {
	pendingProviderRegistrations: ProviderRegistration[];
	pendingNativeProviderRegistrations?: { provider: { id: string } }[];
	pendingVirtualModelRegistrations?: unknown[];
	mcpServers?: { list(): { name: string }[] };
}

export interface Loaded {
	extensions: LoadedExtension[];
	errors: { path: string; error: string }[];
	runtime: Runtime;
}

export interface Resolved {
	extensions: {
		path: string;
		enabled: boolean;
		metadata: { source: string; scope: string; origin: string; baseDir?: string };
	}[];
}

interface Settings {
	drainErrors(): { scope: string; error: Error }[];
}

interface Runner {
	createContext(): { ui: object };
	createCommandContext(): object;
}

export interface Pi {
	SettingsManager: {
		inMemory(settings: object, options: object): Settings;
		fromStorage(storage: { withLock(scope: string, read: (text?: string) => void): void }, options: object): Settings;
	};
	DefaultPackageManager: new (
		options: object,
	) => {
		resolve(onMissing: (source: string) => Promise<"skip">): Promise<Resolved>;
		resolveExtensionSources(sources: string[], options: object): Promise<Resolved>;
	};
	DefaultResourceLoader: new (options: object) => { reload(): Promise<void>; getExtensions(): Loaded };
	ExtensionRunner: new (extensions: LoadedExtension[], runtime: Runtime, cwd: string) => Runner;
	createEventBus(): unknown;
	createAgentSessionServices(options: object): Promise<{ diagnostics: { type: string; message: string }[] }>;
}

export const EXTENSIONS_ONLY = {
	noExtensions: true,
	noSkills: true,
	noPromptTemplates: true,
	noThemes: true,
	noContextFiles: true,
};

/** Options under which pi reads none of the user's or the project's settings. */
export function withoutSettings(pi: Pi, cwd: string, scratch: string): object {
	return { cwd, agentDir: scratch, settingsManager: pi.SettingsManager.inMemory({}, { projectTrusted: false }) };
}

export async function loadOne(pi: Pi, path: string, options: object): Promise<Loaded> {
	const loader = new pi.DefaultResourceLoader({ ...options, ...EXTENSIONS_ONLY, additionalExtensionPaths: [path] });
	await loader.reload();
	return loader.getExtensions();
}
