// The watch: the gate's second layer, which runs inside pi and has the last word on each tool call.
import type { ExtensionAPI, ExtensionContext, ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import { PiArguments } from "../commands/gate/arguments.ts";
import { WATCH_SWITCH } from "../commands/gate/handover.ts";
import { coreOf, lastingBreaches, presentGaps } from "./gaps.ts";
import { type Agent, loadedIn, sharedState } from "./process.ts";
import { type Terms, termsOf } from "./terms.ts";
import type { Voice } from "./voice.ts";

/** pi calls this anew for each session and each `/reload`, so the registries are read once for each. */
export function watch(pi: ExtensionAPI, agent: Agent): void {
	const shared = sharedState(agent);
	const { start = {} } = shared;
	const args = new PiArguments(process.argv.slice(2));
	const isOff = process.env[WATCH_SWITCH] === "off" || (args.hasNoExtensions && !start.isListed);
	const isMine = (event: object): boolean => !shared.taken.has(event) && !!shared.taken.add(event);

	let terms: Promise<Terms> | undefined;
	const termsFor = (ctx: ExtensionContext): Promise<Terms> => (terms ??= termsOf(agent, ctx, start, args));
	// A healthy session never needs it, and pi's start does not pay for it.
	let voice: Promise<Voice> | undefined;
	const speak = (): Promise<Voice> => (voice ??= import("./voice.ts").then(({ Voice }) => new Voice(pi, shared)));

	pi.on("session_start", async (event, ctx) => {
		if (!isMine(event)) return;
		if (start.notice) (await speak()).say(ctx, start.notice);
		start.notice = undefined;
		// Other extensions have yet to see this event, so a missing handler means nothing yet.
		const breaches = isOff ? [] : lastingBreaches(await termsFor(ctx), loadedIn(shared, ctx));
		if (breaches.length > 0) (await speak()).block(ctx, breaches);
	});

	pi.on("tool_call", async (event, ctx): Promise<ToolCallEventResult | undefined> => {
		if (isOff || !isMine(event)) return undefined;
		const [binding, loaded] = [await termsFor(ctx), loadedIn(shared, ctx)];
		const present = loaded ? await presentGaps(binding, loaded) : { breaches: [], gaps: [] };
		const breaches = [...lastingBreaches(binding, loaded), ...present.breaches];
		const isBlind = !loaded && coreOf(binding).length > 0;
		const isWell = !isBlind && [...breaches, ...present.gaps, ...binding.doubts].length === 0;
		if (isWell && !voice) return undefined;
		const reason = (await speak()).block(ctx, breaches);
		if (reason) return { block: true, reason };
		(await speak()).warn(ctx, { isBlind, doubts: binding.doubts, gaps: present.gaps });
		return undefined;
	});
}
