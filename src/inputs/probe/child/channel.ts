// The probe's end of the line to the doctor. It is synchronous, so a message is out before an extension can hang or crash.
import { readSync, writeFileSync } from "node:fs";
import { CHANNEL, type Command, type Message } from "../protocol.ts";

const { stringify } = JSON;

export function send(message: Message): void {
	writeFileSync(CHANNEL, `${stringify(message)}\n`);
}

/** The next command, or undefined once the doctor has gone. */
export function receive(): Command | undefined {
	const chunks: Buffer[] = [];
	while (chunks.at(-1)?.at(-1) !== 10) {
		const chunk = Buffer.alloc(65536);
		const length = readSync(CHANNEL, chunk);
		if (length === 0) return undefined;
		chunks.push(chunk.subarray(0, length));
	}
	return JSON.parse(Buffer.concat(chunks).toString());
}
