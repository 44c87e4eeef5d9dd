// The extension that conducts a rehearsal from inside pi. It loads before the extensions under test.
import { PATIENCE_SECONDS } from "../../../model/session.ts";
import type { Plan } from "../protocol.ts";
import { play } from "./script.ts";
import type { Api, Sdk } from "./sdk.ts";
import { OWN_TOOL, Stage } from "./stage.ts";
import { send } from "./witness.ts";

// Extensions may replace the globals.
const { setTimeout } = globalThis;
const exit = process.exit.bind(process);

/** pi runs the factory again for each session, and may evaluate this module again too. */
const shared = globalThis as { rehearsalStage?: Stage };

export function conduct(api: Api, sdk: Sdk, plan: Plan): void {
	shared.rehearsalStage ??= open(sdk, plan);
	const { model } = shared.rehearsalStage;
	api.on("before_provider_request", () => model.expectAgent());
	api.registerTool({
		name: OWN_TOOL,
		label: "Ping",
		description: "Answers with pong.",
		parameters: { type: "object", properties: {} },
		execute: async () => ({ content: [{ type: "text", text: "pong" }], details: {} }),
	});
}

function open(sdk: Sdk, plan: Plan): Stage {
	Error.stackTraceLimit = 30;
	const stage: Stage = new Stage(plan, sdk, async () => {
		clearInterval(startWatch);
		const playing = play(stage).then(() => quit(stage));
		// Print mode would send its prompt and exit. The others must finish their start.
		if (plan.mode === "print") await playing;
	});
	const startWatch = setInterval(() => {
		const [holder] = stage.witness.running;
		if (holder) send({ event: "stuck", path: holder.path });
	}, plan.startSeconds * 1000).unref();
	return stage;
}

/** The doctor ends RPC mode by closing its input, and print mode ends by itself. */
function quit(stage: Stage): void {
	const name = stage.plan.mode === "print" ? "let pi finish" : "quit";
	stage.witness.begin(name);
	send({ event: "step", name });
	send({ event: "quitting" });
	if (stage.isTui) stage.bindings.shutdownHandler?.();
	setTimeout(() => {
		reportWhatHoldsPi(stage);
		exit(0);
	}, PATIENCE_SECONDS * 1000).unref();
}

function reportWhatHoldsPi({ witness, handles, busy, plan }: Stage): void {
	const waiting = [...witness.running].filter(({ capability }) => capability === "event:session_shutdown");
	for (const culprit of waiting) witness.report(culprit, { kind: "never-exits" });
	// The other modes end the process whatever is open.
	if (waiting.length > 0 || plan.mode !== "print") return;
	for (const handle of handles.holding()) {
		const path = handle.owner ?? witness.entryIn(handle.stack);
		if (path && !busy.has(path)) witness.report({ path }, { kind: "never-exits", handle });
	}
}
