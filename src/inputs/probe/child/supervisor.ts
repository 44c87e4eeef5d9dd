// Charges an exit, a hang or a stray throw to the extension that caused it, and keeps the probe alive for the others.
import { AsyncLocalStorage } from "node:async_hooks";
import { messageOf } from "../../../model/errors.ts";
import type { Failure } from "../../../model/extension.ts";
import { send } from "./channel.ts";

// Extensions may replace the globals.
const { setTimeout, clearTimeout } = globalThis;

export class Supervisor {
	private readonly seconds: number;
	/** Whose code is running, also in a timer that fires while a later extension loads. */
	private readonly owner = new AsyncLocalStorage<string>();
	private current?: { path: string; finish(failure?: Failure): void };
	private lastCaught: unknown;

	constructor(seconds: number) {
		this.seconds = seconds;
		process.exit = (code) => {
			const exit = new Error(`It calls process.exit(${code ?? ""}).`);
			this.blame({ kind: "exited", message: exit.message, stack: exit.stack });
			throw exit;
		};
		process.on("uncaughtException", (error) =>
			this.blame({ kind: "crashed", message: messageOf(error), stack: error?.stack }),
		);
		process.on("beforeExit", () =>
			this.current?.finish({ kind: "hung", message: "It waits for something that can never happen." }),
		);
		this.keepCaughtErrors();
	}

	/** Runs one load, which resolves to pi's error text or to nothing. */
	run(path: string, work: () => Promise<string | undefined>): Promise<Failure | undefined> {
		return new Promise((resolve) => {
			const finish = (failure?: Failure): void => {
				clearTimeout(timer);
				if (this.current?.path === path) this.current = undefined;
				// Not at once: a promise settled in `beforeExit` does not keep the process alive.
				setImmediate(resolve, failure);
			};
			const hung: Failure = { kind: "hung", message: `It was still loading after ${this.seconds} s.` };
			const timer = setTimeout(finish, this.seconds * 1000, hung).unref();
			this.current = { path, finish };
			this.owner
				.run(path, work)
				.catch(messageOf)
				.then((message) =>
					finish(message === undefined ? undefined : { kind: "threw", message, stack: this.stackOf(message) }),
				);
		});
	}

	private blame(failure: Failure): void {
		const path = this.owner.getStore() ?? this.current?.path;
		if (path === this.current?.path) this.current?.finish(failure);
		else if (path) send({ event: "failed", path, failure });
	}

	/** pi's loader keeps only an error's message. It asks `instanceof Error` first, which shows us the error and its stack. */
	private keepCaughtErrors(): void {
		const isInstance = Function.prototype[Symbol.hasInstance];
		const keep = (value: unknown): void => {
			this.lastCaught = value;
		};
		Object.defineProperty(Error, Symbol.hasInstance, {
			configurable: true,
			value(this: unknown, value: unknown): boolean {
				const matches = isInstance.call(this, value);
				if (matches) keep(value);
				return matches;
			},
		});
	}

	private stackOf(message: string): string | undefined {
		const error = this.lastCaught as Error | undefined;
		return error && message.endsWith(error.message) ? error.stack : undefined;
	}
}
