// Runs each extension's factory through pi's own loader, one at a time, and reports what it registered.
import type { Load } from "../../../model/extension.ts";
import type { LoadRequest } from "../protocol.ts";
import { send } from "./channel.ts";
import { EXTENSIONS_ONLY, type Loaded, loadOne, type Pi, type Runtime, withoutSettings } from "./pi.ts";
import { Supervisor } from "./supervisor.ts";

const BACKGROUND: Record<string, string> = { Timeout: "timer", TCPServerWrap: "server", ProcessWrap: "child process" };

export async function load(pi: Pi, { paths, cwd, scratch, seconds }: LoadRequest): Promise<null> {
	const supervisor = new Supervisor(seconds);
	const common = withoutSettings(pi, cwd, scratch);
	const eventBus = pi.createEventBus();
	const runtimes: Runtime[] = [];
	for (const path of paths) {
		send({ event: "loading", path });
		const [started, handlesBefore] = [performance.now(), process.getActiveResourcesInfo()];
		const result: Load = { path, ms: 0, registrations: [], background: [] };
		result.failure = await supervisor.run(path, async () => {
			const loaded = await loadOne(pi, path, { ...common, eventBus });
			if (loaded.errors[0]) return loaded.errors[0].error;
			result.registrations = registrationsIn(loaded);
			result.background = openedSince(handlesBefore);
			runtimes.push(loaded.runtime);
			return undefined;
		});
		send({ event: "loaded", load: { ...result, ms: Math.round(performance.now() - started) } });
	}
	await validateProviders(pi, common, runtimes);
	// A throw that a factory put off for a moment still lands here.
	await new Promise((resolve) => setTimeout(resolve, 2));
	return null;
}

function registrationsIn({ extensions, runtime }: Loaded): string[] {
	const names = (kind: string, keys: Iterable<string> = []): string[] => [...keys].map((key) => `${kind}:${key}`);
	return [
		...extensions.flatMap((extension) => [
			...names("tool", extension.tools.keys()),
			...names("command", extension.commands.keys()),
			...names("flag", extension.flags.keys()),
			...names("event", extension.handlers.keys()),
			...names("shortcut", extension.shortcuts.keys()),
		]),
		...names(
			"provider",
			runtime.pendingProviderRegistrations.map(({ name }) => name).filter((name) => typeof name === "string"),
		),
		...names(
			"provider",
			runtime.pendingNativeProviderRegistrations?.map(({ provider }) => provider?.id),
		),
		...names(
			"mcp",
			runtime.mcpServers?.list().map(({ name }) => name),
		),
	];
}

function openedSince(before: string[]): string[] {
	const now = process.getActiveResourcesInfo();
	const amount = (handles: string[], kind: string): number => handles.filter((handle) => handle === kind).length;
	return Object.entries(BACKGROUND).flatMap(([kind, name]) => (amount(now, kind) > amount(before, kind) ? [name] : []));
}

/** The loader only queues providers. pi checks them when it builds a session's services, so this hands it the queues. */
async function validateProviders(pi: Pi, common: object, runtimes: Runtime[]): Promise<void> {
	const queues = [
		"pendingProviderRegistrations",
		"pendingNativeProviderRegistrations",
		"pendingVirtualModelRegistrations",
	] as const;
	const queued = queues.map((queue) => [queue, runtimes.flatMap<unknown>((runtime) => runtime[queue] ?? [])] as const);
	if (queued.every(([, registrations]) => registrations.length === 0)) return;
	const extensionsOverride = (base: Loaded): Loaded => {
		Object.assign(base.runtime, Object.fromEntries(queued));
		return base;
	};
	const { diagnostics } = await pi.createAgentSessionServices({
		...common,
		resourceLoaderOptions: { ...EXTENSIONS_ONLY, extensionsOverride },
	});
	for (const diagnostic of diagnostics) {
		const [, path, message] = /^Extension "(.*?)" error: (.*)$/s.exec(diagnostic.message) ?? [];
		if (path && message) send({ event: "failed", path, failure: { kind: "provider", message } });
	}
}
