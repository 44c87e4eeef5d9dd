// Plays the person at the keyboard: answers each dialog, and sees each component that an extension puts on the screen.
import { setTimeout as sleep } from "node:timers/promises";
import { stackHere } from "../../live/handles.ts";
import type { Plan } from "../protocol.ts";
import type { Components } from "./components.ts";
import type { AnyFunction, Ui } from "./sdk.ts";
import type { Witness } from "./witness.ts";

const KEYS: Record<string, string> = { Down: "\u001b[B", Right: "\u001b[C", Tab: "\t", Enter: "\r", Escape: "\u001b" };
const WAYS_OUT = ["Escape", "Escape", "q"];
/** A menu that comes back after each answer is cancelled after this many. */
const ANSWERS_A_STEP = 4;
/** pi draws at most every 16 ms, and waits a moment before it takes a lone Escape for a key. */
const DRAW_MS = 25;
const ESCAPE_MS = 70;

export const drawn = (): Promise<void> => sleep(DRAW_MS);

export async function press(key: string): Promise<void> {
	process.stdin.emit("data", KEYS[key] ?? key);
	await sleep(key === "Escape" ? ESCAPE_MS : DRAW_MS);
}

export class User {
	/** The dialogs of the current step. */
	answered = 0;
	/** The last one has the keyboard. */
	readonly open: object[] = [];
	private readonly plan: Plan;
	private readonly witness: Witness;
	private readonly components: Components;

	constructor(plan: Plan, witness: Witness, components: Components) {
		this.plan = plan;
		this.witness = witness;
		this.components = components;
	}

	/** Each mode answers in its own way, so that together they take the first choice, the second, and none. */
	attend(ui: Ui): Ui {
		const choose = this.plan.mode === "narrow" ? ["Down", "Enter"] : ["Enter"];
		const dialog = (name: "select" | "confirm" | "input" | "editor", keys: string[]): AnyFunction =>
			this.plan.mode === "rpc"
				? () => sleep(DRAW_MS, name === "confirm" ? false : undefined)
				: (...args) => this.answer(ui[name](...args), keys);
		const showing =
			(name: "setWidget" | "setFooter" | "setHeader" | "setEditorComponent"): AnyFunction =>
			(...args) =>
				ui[name](...args.map((argument) => (typeof argument === "function" ? this.watching(argument) : argument)));
		const own = {
			select: dialog("select", choose),
			confirm: dialog("confirm", choose),
			input: dialog("input", ["1", "Enter"]),
			editor: dialog("editor", ["1", "Enter"]),
			setWidget: showing("setWidget"),
			setFooter: showing("setFooter"),
			setHeader: showing("setHeader"),
			setEditorComponent: showing("setEditorComponent"),
			...(this.plan.mode !== "rpc" && { custom: this.custom(ui) }),
		};
		// The theme is a getter, which a spread would freeze.
		return Object.assign(Object.defineProperties({} as Ui, Object.getOwnPropertyDescriptors(ui)), own);
	}

	private custom(ui: Ui): AnyFunction {
		const keys = this.plan.mode === "narrow" ? ["Down", "Tab", "Right", "Enter"] : ["Enter"];
		return (factory, options) => {
			if (typeof factory !== "function") return ui.custom(factory, options);
			const make = this.watching(factory, !!options?.overlay);
			let close: AnyFunction | undefined;
			const shown = ui.custom((...args: AnyFunction[]) => {
				close = args[3];
				return make(...args);
			}, options);
			if (options?.overlayOptions?.nonCapturing) return shown;
			return this.answer(shown, keys, () => {
				// No key closes it with nothing.
				this.witness.input = "invented";
				close?.(undefined);
			});
		};
	}

	private watching(factory: AnyFunction, isCut = false): AnyFunction {
		const [culprit, stack] = [this.witness.owner.getStore(), stackHere()];
		const path = this.witness.entryIn(stack, culprit?.path) ?? culprit?.path;
		if (!path) return factory;
		const watch = (component: unknown): unknown =>
			this.components.watch(component, culprit?.path === path ? culprit : { path }, { stack, isCut });
		return (...args) => {
			const made = factory(...args);
			return made instanceof Promise ? made.then(watch) : watch(made);
		};
	}

	private answer(shown: Promise<unknown>, keys: string[], force?: () => void): Promise<unknown> {
		const agrees = this.plan.makesCalls && this.answered++ < ANSWERS_A_STEP;
		const dialog = {};
		this.open.push(dialog);
		void this.pressWhileOpen(dialog, [...(agrees ? keys : []), ...WAYS_OUT], force);
		return shown.finally(() => this.open.splice(this.open.indexOf(dialog), 1));
	}

	private async pressWhileOpen(dialog: object, keys: string[], force?: () => void): Promise<void> {
		await drawn();
		for (const key of keys) {
			while (this.open.includes(dialog) && this.open.at(-1) !== dialog) await drawn();
			if (!this.open.includes(dialog)) return;
			this.witness.did(`press ${key}`);
			await press(key);
		}
		if (this.open.includes(dialog)) force?.();
	}
}
