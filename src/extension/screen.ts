// Reaches the user in each of pi's modes: TUI, RPC, JSON and print.
import { Writable } from "node:stream";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { escaped, unescaped } from "../report/markdown.ts";
import { Terminal } from "../report/terminal.ts";
import { inert, oneLine } from "../util/text.ts";
import { modeOf } from "./running-pi.ts";
import { forSharing } from "./sharing.ts";

const KEY = "check-extensions";

export class Screen {
	readonly isPrinting: boolean;
	private readonly pi: ExtensionAPI;
	/** Undefined once the session has ended, after which pi throws on any use of it. */
	private ctx: ExtensionContext | undefined;

	constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
		this.pi = pi;
		this.ctx = ctx;
		this.isPrinting = modeOf(ctx) === "print";
	}

	/** The message stays in the session, where the model reads it too: redact it first. */
	show(markdown: string): void {
		if (!this.ctx) return;
		const content = markdown.trimEnd();
		// Print mode drops messages, and turns `process.stdout.write` to stderr.
		if (this.isPrinting)
			Writable.prototype.write.call(process.stdout, `${new Terminal().line(unescaped(content))}\n\n`, "utf8");
		else this.pi.sendMessage({ customType: KEY, content, display: true });
	}

	/** Says why the command stopped. With a UI that is safe while the model works, as a message would steer it. */
	refuse({ message, advice }: { message: string; advice: string }): void {
		const text = inert(forSharing(`${message}\n${advice}`));
		if (this.ctx?.hasUI) this.ctx.ui.notify(text, "warning");
		else this.show(text.split("\n").map(escaped).join("\n"));
	}

	/** A line above the editor, or none. */
	progress(line: string | undefined): void {
		if (this.ctx?.hasUI) this.ctx.ui.setWidget(KEY, line === undefined ? undefined : [oneLine(forSharing(line))]);
		else if (this.ctx && line) process.stderr.write(`${oneLine(forSharing(line))}\n`);
	}

	close(): void {
		if (this.ctx?.hasUI) this.progress(undefined);
		this.ctx = undefined;
	}
}
