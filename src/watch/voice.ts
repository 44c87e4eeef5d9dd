// The watch's dealings with the user: its messages, the footer, and the command that lifts a block.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { NAME } from "../platform/self.ts";
import { oneLine } from "../util/text.ts";
import type { Breach, Gap } from "./gaps.ts";
import type { Shared } from "./process.ts";
import { adviceText, CANNOT_LOOK, causeOf, gapText, LIFT_COMMAND } from "./words.ts";

export class Voice {
	private readonly pi: ExtensionAPI;
	private readonly shared: Shared;
	private readonly said = new Set<string>();
	private breaches: Breach[] = [];

	constructor(pi: ExtensionAPI, shared: Shared) {
		this.pi = pi;
		this.shared = shared;
	}

	/** Shows the breaches. Returns what the model is told, unless there are none or the user has lifted them all. */
	block(ctx: ExtensionContext, breaches: Breach[]): string | undefined {
		const lifted = this.shared.lifted.get(ctx.sessionManager.getSessionId()) ?? [];
		const blocking = breaches.filter(({ id }) => !lifted.includes(id));
		const status = blocking.length > 0 ? "Tools are blocked" : "Running without a core extension";
		if (breaches.length + this.breaches.length > 0) ctx.ui.setStatus(NAME, breaches.length > 0 ? status : undefined);
		this.breaches = breaches;
		if (blocking.length === 0) return undefined;

		const cause = `Tools are blocked. ${blocking.map(causeOf).join(" ")}`;
		const advice = adviceText(ctx.hasUI, this.shared.start);
		this.say(ctx, `${cause} ${advice}`, "error");
		this.pi.registerCommand(LIFT_COMMAND, {
			description: "Let tools run without the core extension, for this session",
			handler: (_, commandCtx) => this.lift(commandCtx),
		});
		return `${cause} Only the user can end this. Call no more tools, and tell them: ${advice}`;
	}

	warn(ctx: ExtensionContext, { isBlind, doubts, gaps }: { isBlind: boolean; doubts: string[]; gaps: Gap[] }): void {
		for (const text of [...(isBlind ? [CANNOT_LOOK] : []), ...doubts, ...gaps.map(gapText)]) this.say(ctx, text);
	}

	/** Says each thing once. */
	say(ctx: ExtensionContext, text: string, level: "warning" | "error" = "warning"): void {
		if (this.said.has(text)) return;
		this.said.add(text);
		const line = oneLine(`${NAME}: ${text}`);
		if (ctx.hasUI) ctx.ui.notify(line, level);
		else process.stderr.write(`${line}\n`);
	}

	/** Only an answer in a dialog lifts a block, so nothing that the model writes or sends can. */
	private async lift(ctx: ExtensionContext): Promise<void> {
		const { breaches } = this;
		if (breaches.length === 0) return ctx.ui.notify("Nothing is blocked.", "info");
		const [keep, lift] = ["Keep the block", "Let tools run unguarded for this session"];
		if ((await ctx.ui.select(breaches.map(causeOf).join("\n"), [keep, lift])) !== lift) return;
		const ids = breaches.map(({ id }) => id);
		this.shared.lifted.set(ctx.sessionManager.getSessionId(), ids);
		this.block(ctx, breaches);
	}
}
