// What the watch keeps for the whole process, and how it sees a session's extensions. pi has no API for that.
import type * as Pi from "@earendil-works/pi-coding-agent";
import { FOR_WATCH, type ForWatch } from "../commands/gate/handover.ts";

export type Agent = typeof Pi;

/** What pi's loader gave one session. Late registrations land in these same objects. */
export type Loaded = Pick<Pi.LoadExtensionsResult, "extensions" | "errors">;

interface Runner {
	extensions: Loaded["extensions"];
	runtime: object;
	sessionManager: object;
}

/** Two copies of the watch can be loaded, the gate's and the package's. They share this. */
export interface Shared {
	/** Absent where the gate did not start this pi. */
	start?: ForWatch;
	/** The events that one of the copies has taken. */
	taken: WeakSet<object>;
	/** By session manager, as an extension can run more sessions in this process. */
	runners: WeakMap<object, Runner>;
	/** By runtime. */
	errors: WeakMap<object, Loaded["errors"]>;
	/** By session id, the blocks that the user has lifted. It outlives `/reload`, and is in no file. */
	lifted: Map<string, string[]>;
}

const SHARED = Symbol.for("pi-contract-doctor.watch.1");

export function sharedState(agent: Agent): Shared {
	const holder = globalThis as { [SHARED]?: Shared };
	holder[SHARED] ??= begin(agent);
	return holder[SHARED];
}

function begin(agent: Agent): Shared {
	const given = process.env[FOR_WATCH];
	// It is about this start only, and not about a pi that is started from here.
	delete process.env[FOR_WATCH];
	const shared: Shared = {
		start: given ? JSON.parse(given) : undefined,
		taken: new WeakSet(),
		runners: new WeakMap(),
		errors: new WeakMap(),
		lifted: new Map(),
	};
	observe<Runner, void>(agent.ExtensionRunner, "bindCore", (runner) => {
		if (runner.sessionManager && runner.extensions) shared.runners.set(runner.sessionManager, runner);
	});
	observe<unknown, Pi.LoadExtensionsResult>(agent.DefaultResourceLoader, "getExtensions", (_, result) => {
		if (result?.runtime) shared.errors.set(result.runtime, result.errors);
	});
	return shared;
}

/** Calls `see` after each call of a method, if this pi has it and lets it be replaced. */
function observe<Self, Result>(
	owner: { prototype: object } | undefined,
	name: string,
	see: (self: Self, result: Result) => void,
): void {
	const methods = (owner?.prototype ?? {}) as Record<string, (this: Self, ...args: unknown[]) => Result>;
	const original = methods[name];
	if (!original) return;
	Reflect.set(methods, name, function (this: Self, ...args: unknown[]) {
		const result = original.apply(this, args);
		see(this, result);
		return result;
	});
}

/** Undefined where this pi does not let the watch look. */
export function loadedIn({ runners, errors }: Shared, ctx: Pi.ExtensionContext): Loaded | undefined {
	const runner = runners.get(ctx.sessionManager);
	return runner && { extensions: runner.extensions, errors: errors.get(runner.runtime) ?? [] };
}
