// Puts the witness between pi and each function that an extension has registered.
import type { Culprit } from "../../../model/session.ts";
import type { Components } from "./components.ts";
import type { AnyFunction, LiveExtension, Runner } from "./sdk.ts";
import type { Witness } from "./witness.ts";

/** The last argument of a tool's renderers. */
interface RenderContext {
	argsComplete?: boolean;
	isError?: boolean;
}

export class Instruments {
	/** While it is set, only these entries' event handlers run. */
	audible?: string[];
	private readonly witness: Witness;
	private readonly components: Components;
	private readonly awaited = new Set<() => void>();
	private readonly wrappers = new WeakSet<AnyFunction>();

	constructor(witness: Witness, components: Components) {
		this.witness = witness;
		this.components = components;
	}

	/** pi finds a handler by its identity to remove it, so the runner gets a view, and the real lists stay as they are. */
	withWatchedHandlers(extension: LiveExtension, path: string): LiveExtension {
		const get = (event: string): AnyFunction[] | undefined => {
			if (this.audible && !this.audible.includes(path)) return undefined;
			const culprit = { path, capability: `event:${event}` };
			return extension.handlers.get(event)?.map((handler) => this.reporting(culprit, handler));
		};
		const handlers = new Proxy(extension.handlers, {
			get: (map, key) => {
				const member = key === "get" ? get : Reflect.get(map, key);
				return typeof member === "function" ? member.bind(map) : member;
			},
		});
		return new Proxy(extension, { get: (target, key) => (key === "handlers" ? handlers : Reflect.get(target, key)) });
	}

	/** pi reports here what it refuses to do for an extension, and a handler's result that it cannot use. */
	watchRefusals(runner: Runner): void {
		const { emitError } = runner;
		runner.emitError = (refusal) => {
			const { extensionPath, event, error: message, stack } = refusal;
			const path = this.witness.entryIn(extensionPath);
			const culprit =
				extensionPath === "<runtime>" ? this.witness.owner.getStore() : path && { path, capability: `event:${event}` };
			// The rehearsal runs without pi's built-in extension for MCP servers.
			const isNews = !this.witness.thrown.has(message) && event !== "register_mcp_server";
			if (culprit && isNews)
				this.witness.report(culprit, { kind: "refused", error: { name: "Error", message, stack } });
			emitError.call(runner, refusal);
		};
	}

	/** Safe to repeat, as it must be for what is registered late. */
	watchRegistrations(extension: LiveExtension, path: string): void {
		for (const [name, command] of extension.commands) {
			const culprit = { path, capability: `command:${name}` };
			this.replace(command, "handler", (handler) => this.reporting(culprit, handler));
			this.replace(command, "getArgumentCompletions", (complete) =>
				this.reporting(culprit, complete, "getArgumentCompletions"),
			);
		}
		for (const [key, shortcut] of extension.shortcuts)
			this.replace(shortcut, "handler", (handler) => this.reporting({ path, capability: `shortcut:${key}` }, handler));
		for (const [name, { definition }] of extension.tools) {
			const culprit = { path, capability: `tool:${name}` };
			this.replace(definition, "execute", (execute) => this.reporting(culprit, execute));
			for (const part of ["renderCall", "renderResult"])
				this.replace(definition, part, (render) => this.drawing(culprit, render, part));
		}
		for (const renderers of [extension.messageRenderers, extension.entryRenderers]) {
			for (const [type, render] of renderers ?? []) {
				if (this.wrappers.has(render)) continue;
				renderers?.set(type, this.drawing({ path, capability: `renderer:${type}` }, render, "renderer"));
			}
		}
	}

	private replace(holder: object, name: string, wrap: (original: AnyFunction) => AnyFunction): void {
		const original = Reflect.get(holder, name);
		if (typeof original !== "function" || this.wrappers.has(original)) return;
		const wrapper = wrap(original);
		this.wrappers.add(wrapper);
		Reflect.set(holder, name, wrapper);
	}

	/** Lets pi go on without the calls that it is waiting for. They keep running, and a tool's counts as failed. */
	abandonCalls(): void {
		for (const abandon of this.awaited) abandon();
	}

	private reporting(culprit: Culprit, original: AnyFunction, part?: string): AnyFunction {
		const { witness, awaited } = this;
		const watched = witness.watch(culprit, original, (error, call) =>
			witness.report(culprit, { kind: "threw", error, part }, call),
		);
		return function (this: unknown, ...args) {
			const result = watched.apply(this, args);
			if (!(result instanceof Promise)) return result;
			return new Promise((resolve, reject) => {
				const abandon = (): void => {
					awaited.delete(abandon);
					witness.declined.add(culprit.path);
					if (culprit.capability?.startsWith("tool:")) reject(new Error("It took too long."));
					else resolve(undefined);
				};
				awaited.add(abandon);
				result.then(resolve, reject).finally(() => awaited.delete(abandon));
			});
		};
	}

	private drawing(culprit: Culprit, original: AnyFunction, part: string): AnyFunction {
		const { witness, components } = this;
		const render = witness.watch(culprit, original, (error, call, args) => {
			// pi draws its own view where a renderer throws, which many rely on for half a call or a failed one.
			const { argsComplete, isError } = (args.at(-1) ?? {}) as RenderContext;
			if (argsComplete !== false && !isError) witness.report(culprit, { kind: "threw", error, part }, call);
		});
		const wrapper = function (this: unknown, ...args: unknown[]): unknown {
			return components.watch(render.apply(this, args), culprit);
		};
		this.wrappers.add(wrapper);
		return wrapper;
	}
}
