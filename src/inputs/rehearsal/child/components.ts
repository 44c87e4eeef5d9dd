// Watches what an extension gives pi to draw. pi's own error for a bad component names nobody.
import type { Culprit, Mishap } from "../../../model/session.ts";
import type { AnyFunction, Sdk } from "./sdk.ts";
import type { Witness } from "./witness.ts";

/** The kitty and iTerm protocols put a picture in a line, and pi does not measure it. */
const PICTURES = ["\u001b_G", "\u001b]1337;File="];

export class Components {
	private readonly witness: Witness;
	private readonly visibleWidth: Sdk["visibleWidth"];
	private readonly watched = new WeakSet<object>();

	constructor(witness: Witness, { visibleWidth }: Sdk) {
		this.witness = witness;
		this.visibleWidth = visibleWidth;
	}

	/** `stack` leads to where it was handed over. pi cuts an overlay's lines, so their width does not matter. */
	watch<T>(component: T, culprit: Culprit, { stack, isCut }: { stack?: string; isCut?: boolean } = {}): T {
		const methods = component as Record<string, AnyFunction | undefined> | undefined;
		if (typeof methods?.render !== "function") {
			if (component)
				this.witness.suspect = { culprit, mishap: { kind: "crashed", error: noComponent(component, stack) } };
			return component;
		}
		if (this.watched.has(methods)) return component;
		this.watched.add(methods);
		const render = this.witness.watch(culprit, methods.render);
		const measure = (lines: unknown): unknown => (isCut ? lines : this.measure(lines, culprit, stack));
		Reflect.set(methods, "render", function (this: unknown, ...args: unknown[]) {
			return measure(render.apply(this, args));
		});
		if (methods.handleInput) Reflect.set(methods, "handleInput", this.witness.watch(culprit, methods.handleInput));
		return component;
	}

	private measure(lines: unknown, culprit: Culprit, stack?: string): unknown {
		const { columns } = process.stdout;
		const texts = (Array.isArray(lines) ? lines : []).filter((line) => typeof line === "string");
		const widths = texts.filter((line) => !PICTURES.some((mark) => line.includes(mark))).map(this.visibleWidth);
		const width = widths.reduce((widest, next) => Math.max(widest, next), 0);
		if (width > columns) {
			const mishap: Mishap = { kind: "too-wide", width, columns, endsPi: false, stack };
			this.witness.suspect = { culprit, mishap };
			this.witness.report(culprit, mishap);
		}
		return lines;
	}
}

export function noComponent(value: unknown, stack?: string): { name: string; message: string; stack?: string } {
	const what = Array.isArray(value) ? "an array" : `a value of type ${typeof value}`;
	return { name: "TypeError", message: `render is not a function on ${what}, which pi was given to draw`, stack };
}
