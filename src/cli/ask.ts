// Puts a yes-or-no question to the user, on standard error.
import { createInterface } from "node:readline";
import { Terminal } from "../report/terminal.ts";
import { redact } from "../util/secrets.ts";

/** Anything but a yes is a no. */
export async function ask(question: string): Promise<boolean> {
	const prompt = createInterface({ input: process.stdin, terminal: false });
	process.stderr.write(`${new Terminal(process.stderr).wrap(`${redact(question)} [y/N]`)} `);
	const { value = "" } = await prompt[Symbol.asyncIterator]().next();
	prompt.close();
	return /^y(es)?$/i.test(value.trim());
}
