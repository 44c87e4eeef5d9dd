// Notes each timer, watcher, server and socket as it is opened, to tell later what is still open and who opened it.
import { createHook } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import { type Handle, PATIENCE_SECONDS } from "../../model/session.ts";

/** Node's own objects. Each kind has only some of the fields. */
interface Resource {
	hasRef?(): boolean;
	refresh?(): void;
	_destroyed?: boolean;
	_repeat?: number | null;
	_idleTimeout?: number;
	/** The TCP socket under a TLS one. */
	_parent?: Resource;
}

/** By the type that Node gives a resource. */
const KINDS: Record<string, Handle["kind"]> = {
	Timeout: "timer",
	FSEVENTWRAP: "watcher",
	STATWATCHER: "watcher",
	TCPSERVERWRAP: "server",
	PIPESERVERWRAP: "server",
	TCPWRAP: "socket",
	UDPWRAP: "socket",
	PROCESSWRAP: "child process",
};
const STACK_DEPTH = 30;
/** A request's socket closes by itself. */
const HTTP_CLIENT = /undici|node:_http|node:https?:/;

export class Handles {
	private readonly opened = new Map<Resource, Omit<Handle, "isLasting">>();

	/** `ownerNow` names the entry whose code is running. */
	constructor(ownerNow: () => string | undefined) {
		// A server gets its handle only after its host name is looked up, when the caller is off the stack.
		let listening: string | undefined;
		subscribe("tracing:net.server.listen:asyncStart", () => {
			listening = stackHere();
		});
		// A bundled pi has its HTTP client compiled in, so no path in the stack tells that a socket is a request's.
		subscribe("undici:client:connected", (message) => {
			const handle = (message as { socket: { _handle?: Resource } }).socket._handle;
			if (handle) this.opened.delete(handle._parent ?? handle);
		});
		const init = (_id: number, type: string, _trigger: number, resource: Resource): void => {
			const kind = KINDS[type];
			if (!kind) return;
			const stack = (kind === "server" && listening) || stackHere();
			this.opened.set(resource, { kind, owner: ownerNow(), stack });
		};
		// A Node that knows this option spares every promise a call.
		createHook({ init, ...{ trackPromises: false } }).enable();
	}

	/** What keeps the process from exiting. */
	holding(): Handle[] {
		return this.matching((resource) => !!resource.hasRef?.());
	}

	/** The same, and the timers that hold nothing up, but none that is too slow to wait for. */
	pending(): Handle[] {
		return this.matching((resource) => ("_destroyed" in resource ? !isSlow(resource) : !!resource.hasRef?.()));
	}

	/** Brings forward the next tick of each slow interval that `isOurs`. A timeout may be a deadline, which must not come early. */
	hurry(isOurs: (handle: Omit<Handle, "isLasting">) => unknown): void {
		for (const [timer, handle] of this.opened) {
			if (!timer._repeat || timer._destroyed || !isSlow(timer) || !isOurs(handle)) continue;
			// After that tick Node goes back to `_repeat`.
			timer._idleTimeout = 1;
			timer.refresh?.();
		}
	}

	private matching(test: (resource: Resource) => boolean): Handle[] {
		return [...this.opened]
			.filter(([resource]) => !resource._destroyed && test(resource))
			.map(([resource, handle]) => ({ ...handle, isLasting: isLasting(resource, handle) }));
	}
}

function isSlow({ _idleTimeout = 0 }: Resource): boolean {
	return _idleTimeout > PATIENCE_SECONDS * 1000;
}

function isLasting(resource: Resource, { kind, stack }: Omit<Handle, "isLasting">): boolean {
	if (HTTP_CLIENT.test(stack) && kind !== "server") return false;
	if (kind === "timer") return !!resource._repeat || isSlow(resource);
	return kind !== "child process";
}

/** Deep enough to get past Node's and a library's frames. */
export function stackHere(): string {
	const limit = Error.stackTraceLimit;
	Error.stackTraceLimit = STACK_DEPTH;
	const { stack = "" } = new Error();
	Error.stackTraceLimit = limit;
	return stack;
}
