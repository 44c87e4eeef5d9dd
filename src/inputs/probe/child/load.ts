// Runs each extension's factory through pi's own loader, one at a time, and reports what it registered.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Load } from "../../../model/extension.ts";
import { providerFlaws, toolFlaws } from "../../live/flaws.ts";
import { Handles } from "../../live/handles.ts";
import type { LoadRequest } from "../protocol.ts";
import { send } from "./channel.ts";
import { EXTENSIONS_ONLY, type Loaded, loadOne, type Pi, type Runtime, withoutSettings } from "./pi.ts";
import { Supervisor } from "./supervisor.ts";

export async function load(pi: Pi, { paths, cwd, scratch, seconds }: LoadRequest): Promise<null> {
	const supervisor = new Supervisor(seconds);
	const common = withoutSettings(pi, cwd, scratch);
	const eventBus = pi.createEventBus();
	const runtimes: Runtime[] = [];
	const owner = new AsyncLocalStorage<string>();
	const handles = new Handles(() => owner.getStore());
	const loads = new Map<string, Load>();
	for (const path of paths) {
		send({ event: "loading", path });
		const started = performance.now();
		const result: Load = { path, ms: 0, registrations: [], background: [] };
		result.failure = await supervisor.run(path, async () => {
			const loaded = await owner.run(path, () => loadOne(pi, path, { ...common, eventBus }));
			if (loaded.errors[0]) return loaded.errors[0].error;
			result.registrations = registrationsIn(loaded);
			result.flaws = loaded.extensions.flatMap(toolFlaws);
			runtimes.push(loaded.runtime);
			return undefined;
		});
		result.ms = Math.round(performance.now() - started);
		if (!result.failure) result.background = handles.holding().filter((handle) => handle.owner === path);
		loads.set(path, result);
		send({ event: "loaded", load: result });
	}
	const providers = runtimes.flatMap((runtime) => runtime.pendingProviderRegistrations);
	await validateProviders(pi, common, runtimes);
	for (const [path, flaw] of await providerFlaws(pi, providers, scratch)) {
		const load = loads.get(path);
		load?.flaws?.push(flaw);
		if (load) send({ event: "loaded", load });
	}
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
