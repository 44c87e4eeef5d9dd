// The watch: the gate's second layer, which runs inside pi and has the last word on each tool call.
import type { ExtensionAPI, ExtensionContext, ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import { PiArguments } from "../commands/gate/arguments.ts";
import { WATCH_SWITCH } from "../commands/gate/handover.ts";
import { NAME } from "../platform/self.ts";
import { oneLine } from "../util/text.ts";
import { type Breach, coreOf, lastingBreaches, presentGaps } from "./gaps.ts";
import { type Agent, loadedIn, type Shared, sharedState } from "./process.ts";
import { type Terms, termsOf } from "./terms.ts";
import { adviceText, blockText, CANNOT_LOOK, causeOf, gapText, LIFT_COMMAND } from "./words.ts";

export function watch(pi: ExtensionAPI, agent: Agent): void {
	const shared = sharedState(agent);
	const session = new WatchedSession(pi, agent, shared);
	const isMine = (event: object): boolean => !shared.taken.has(event) && !!shared.taken.add(event);
	pi.on("session_start", (event, ctx) => (isMine(event) ? session.start(ctx) : undefined));
	pi.on("tool_call", (event, ctx) => (isMine(event) ? session.judge(ctx) : undefined));
}

/** pi runs the factory anew for each session and each `/reload`, so the registries are read once for each. */
class WatchedSession {
	private readonly pi: ExtensionAPI;
	private readonly agent: Agent;
	private readonly shared: Shared;
	private readonly args = new PiArguments(process.argv.slice(2));
	private readonly said = new Set<string>();
	private terms?: Promise<Terms>;
	private breaches: Breach[] = [];

	constructor(pi: ExtensionAPI, agent: Agent, shared: Shared) {
		this.pi = pi;
		this.agent = agent;
		this.shared = shared;
	}

	private get isOff(): boolean {
		return process.env[WATCH_SWITCH] === "off" || (this.args.hasNoExtensions && !this.shared.start?.isListed);
	}

	/** Other extensions have yet to see this event, so a missing handler means nothing yet. */
	async start(ctx: ExtensionContext): Promise<void> {
		const { start = {} } = this.shared;
		if (start.notice) this.say(ctx, start.notice);
		start.notice = undefined;
		if (this.isOff) return;
		this.hold(ctx, lastingBreaches(await this.termsFor(ctx), loadedIn(this.shared, ctx)));
	}

	async judge(ctx: ExtensionContext): Promise<ToolCallEventResult | undefined> {
		if (this.isOff) return undefined;
		const terms = await this.termsFor(ctx);
		const loaded = loadedIn(this.shared, ctx);
		const { breaches = [], gaps = [] } = loaded ? await presentGaps(terms, loaded) : {};
		const blocking = this.hold(ctx, [...lastingBreaches(terms, loaded), ...breaches]);
		if (blocking.length > 0) {
			const forModel = "Only the user can end this. Call no more tools, and tell them:";
			return { block: true, reason: `${blockText(blocking)} ${forModel} ${adviceText(ctx.hasUI, this.shared.start)}` };
		}
		if (!loaded && coreOf(terms).length > 0) this.say(ctx, CANNOT_LOOK);
		for (const text of [...terms.doubts, ...gaps.map(gapText)]) this.say(ctx, text);
		return undefined;
	}

	private termsFor(ctx: ExtensionContext): Promise<Terms> {
		this.terms ??= termsOf(this.agent, ctx, this.shared.start ?? {}, this.args);
		return this.terms;
	}

	/** Shows the breaches, and returns those that the user has not lifted. */
	private hold(ctx: ExtensionContext, breaches: Breach[]): Breach[] {
		if (breaches.length + this.breaches.length === 0) return [];
		this.breaches = breaches;
		const lifted = this.shared.lifted.get(ctx.sessionManager.getSessionId()) ?? [];
		const blocking = breaches.filter(({ id }) => !lifted.includes(id));
		const status = blocking.length > 0 ? "Tools are blocked" : "Running without a core extension";
		ctx.ui.setStatus(NAME, breaches.length > 0 ? status : undefined);
		if (
			blocking.length > 0 &&
			this.say(ctx, `${blockText(blocking)} ${adviceText(ctx.hasUI, this.shared.start)}`, "error")
		)
			this.pi.registerCommand(LIFT_COMMAND, {
				description: "Let tools run without the core extension, for this session",
				handler: (_, commandCtx) => this.lift(commandCtx),
			});
		return blocking;
	}

	/** Only an answer in a dialog lifts a block, so nothing that the model writes or sends can. */
	private async lift(ctx: ExtensionContext): Promise<void> {
		const { breaches } = this;
		if (breaches.length === 0) return ctx.ui.notify("Nothing is blocked.", "info");
		const [keep, lift] = ["Keep the block", "Let tools run unguarded for this session"];
		if ((await ctx.ui.select(breaches.map(causeOf).join("\n"), [keep, lift])) !== lift) return;
		this.shared.lifted.set(
			ctx.sessionManager.getSessionId(),
			breaches.map(({ id }) => id),
		);
		this.hold(ctx, breaches);
	}

	/** Says each thing once, and returns whether it was new. */
	private say(ctx: ExtensionContext, text: string, level: "warning" | "error" = "warning"): boolean {
		if (this.said.has(text)) return false;
		this.said.add(text);
		const line = oneLine(`${NAME}: ${text}`);
		if (ctx.hasUI) ctx.ui.notify(line, level);
		else process.stderr.write(`${line}\n`);
		return true;
	}
}
