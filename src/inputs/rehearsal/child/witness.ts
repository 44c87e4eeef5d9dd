// Knows whose code is running and which steps led here, and tells the doctor what goes wrong.
import { AsyncLocalStorage } from "node:async_hooks";
import { writeFileSync } from "node:fs";
import { dirname, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Culprit, Incident, Mishap, Thrown } from "../../../model/session.ts";
import { CHANNEL } from "../../probe/protocol.ts";
import { type Message, type Plan, START } from "../protocol.ts";
import type { AnyFunction } from "./sdk.ts";

const { stringify } = JSON;
const STEPS_TOLD = 4;
/** Its name differs with each run. */
const SCRATCH = dirname(process.cwd());

export function send(message: Message): void {
	writeFileSync(CHANNEL, `${stringify(message)}\n`);
}

export function thrownOf(value: unknown): Thrown {
	const { name = "", message = value, code, stack, cause } = Object(value);
	const text = (field: unknown): string | undefined => (typeof field === "string" ? field.slice(0, 8000) : undefined);
	return {
		name: String(name),
		message: text(String(message).replaceAll(SCRATCH, "<scratch>")) ?? "",
		code: text(code ?? cause?.code),
		stack: text(stack),
	};
}

export class Witness {
	/** Follows a call into the timers and promises that it starts. */
	readonly owner = new AsyncLocalStorage<Culprit>();
	/** The calls that have not returned. */
	readonly running = new Set<Culprit>();
	/** The messages of the errors that calls have thrown. */
	readonly thrown = new Set<string>();
	/** What the current step calls. */
	target?: Culprit;
	input?: Incident["input"];
	/** What is about to end pi with an error that names nobody: a component that cannot be drawn. */
	suspect?: { culprit: Culprit; mishap: Mishap };
	/** The entries with a tool that declined, or a call that was cut off. Their handlers now meet the traces. */
	readonly declined = new Set<string>();
	private readonly plan: Plan;
	private readonly throwers = new WeakMap<object, Culprit>();
	private readonly told = new Set<string>();
	private steps = [START];

	constructor(plan: Plan) {
		this.plan = plan;
		process.on("uncaughtExceptionMonitor", (error) => this.crashed(error));
	}

	begin(name: string, target?: Culprit, input?: Incident["input"]): void {
		[this.target, this.input, this.suspect, this.steps] = [target, input, undefined, [name]];
	}

	/** Adds to the current step, such as a key that was pressed. */
	did(action: string): void {
		this.steps.push(action);
	}

	report(culprit: Culprit, mishap: Mishap, cause?: Call): void {
		const meetsFailedCall = !!culprit.capability?.startsWith("event:") && this.declined.has(culprit.path);
		const input = (cause ?? this).input ?? (meetsFailedCall ? "unusual" : undefined);
		if (mishap.kind === "threw" && culprit.capability?.startsWith("tool:")) this.declined.add(culprit.path);
		// A handler or a component can fail many times a second.
		const identity = stringify([culprit, { ...mishap, stack: undefined }, input]);
		if (this.told.has(identity)) return;
		this.told.add(identity);
		const origin = (this.owner.getStore() as Call | undefined)?.step;
		const steps = [this.steps[0] ?? START, ...this.steps.slice(1).slice(-STEPS_TOLD)];
		const begunAt = origin === steps[0] ? undefined : origin;
		const { path, capability } = culprit;
		send({ event: "incident", incident: { ...mishap, path, capability, mode: this.plan.mode, steps, input, begunAt } });
	}

	/** The same function, run in its owner's name. `onThrow` hears of each error on its way to pi. */
	watch(culprit: Culprit, original: AnyFunction, onThrow?: (error: Thrown, call: Call, args: unknown[]) => void) {
		const witness = this;
		return function (this: unknown, ...args: unknown[]): unknown {
			const call: Call = { ...culprit, step: witness.steps[0], input: witness.input };
			const rethrow = (error: unknown): never => {
				witness.running.delete(call);
				if (error instanceof Object && !witness.throwers.has(error)) witness.throwers.set(error, culprit);
				witness.thrown.add(String(Object(error).message ?? error));
				onThrow?.(thrownOf(error), call, args);
				throw error;
			};
			const finish = (result: unknown): unknown => witness.running.delete(call) && result;
			witness.running.add(call);
			return witness.owner.run(call, () => {
				try {
					const result = original.apply(this, args);
					return result instanceof Promise ? result.then(finish, rethrow) : finish(result);
				} catch (error) {
					return rethrow(error);
				}
			});
		};
	}

	/** The entry whose code a stack runs through. Entries can share a folder, so `likely` goes first. */
	entryIn(stack: string, likely?: string): string | undefined {
		// pi and the doctor may be among the packages in an entry's folder.
		const isOwn = (rest: string): boolean => !rest.split("\n")[0]?.includes("node_modules");
		const names = (path: string): boolean =>
			[path, pathToFileURL(path).href].some((spelling) => stack.split(spelling).slice(1).some(isOwn));
		const players = this.plan.players.toSorted((a, b) => Number(b.path === likely) - Number(a.path === likely));
		return (players.find(({ path }) => names(path)) ?? players.find(({ folder }) => names(folder + sep)))?.path;
	}

	private crashed(value: unknown): void {
		// An extension may have its own listener. The TUI ends pi in spite of it.
		const isTui = this.plan.mode === "tui" || this.plan.mode === "narrow";
		if (!isTui && process.listenerCount("uncaughtException") > 0) return;
		const error = thrownOf(value);
		const owner = this.throwers.get(value as object) ?? this.owner.getStore();
		const path = this.entryIn(error.stack ?? "", owner?.path);
		const named = path && (path === owner?.path ? owner : { path });
		const [only, ...others] = this.plan.players;
		const culprit = named || (this.target ?? owner ?? (others.length === 0 ? only : undefined));
		const foreseen = this.suspectedOf(error);
		if (foreseen) this.report(...foreseen);
		else if (culprit) this.report(culprit, { kind: "crashed", error });
	}

	private suspectedOf({ message }: Thrown): [Culprit, Mishap] | undefined {
		if (!this.suspect) return undefined;
		const { culprit, mishap } = this.suspect;
		if (mishap.kind !== "too-wide") return /is not a function/.test(message) ? [culprit, mishap] : undefined;
		return /exceeds terminal width/.test(message) ? [culprit, { ...mishap, endsPi: true }] : undefined;
	}
}

/** One call of an extension's function, with the step that made it. */
export interface Call extends Culprit {
	step?: string;
	input?: Incident["input"];
}
