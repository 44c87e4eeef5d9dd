// Shows extensions the terminal that pi would have. What they print still goes nowhere, and they take no typed key.
import { syncBuiltinESMExports } from "node:module";
import tty from "node:tty";
import type { Terminal } from "../protocol.ts";
import { send } from "./channel.ts";

const DRAWING = [
	"getColorDepth",
	"hasColors",
	"getWindowSize",
	"cursorTo",
	"moveCursor",
	"clearLine",
	"clearScreenDown",
];

export function imitate({ descriptors, columns, rows }: Terminal): void {
	const drawing = Object.fromEntries(DRAWING.map((name) => [name, Reflect.get(tty.WriteStream.prototype, name)]));
	const keyboard = {
		isRaw: false,
		setRawMode(isRaw: boolean) {
			return Object.assign(this, { isRaw });
		},
	};
	// Node makes each stream at its first use, and must not take it for a real terminal then.
	for (const [descriptor, stream] of [process.stdin, process.stdout, process.stderr].entries()) {
		if (descriptors.includes(descriptor))
			Object.assign(stream, { isTTY: true }, descriptor === 0 ? keyboard : { ...drawing, columns, rows });
	}
	process.stdin.on("newListener", (name) => ["data", "readable"].includes(name) && send({ event: "wants-keys" }));
	const { isatty } = tty;
	tty.isatty = (descriptor) => descriptors.includes(descriptor) || isatty(descriptor);
	syncBuiltinESMExports();
}
