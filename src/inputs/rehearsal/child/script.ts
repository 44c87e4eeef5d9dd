// The order of a rehearsal in one mode.
import { setTimeout as sleep } from "node:timers/promises";
import { type Handle, PATIENCE_SECONDS } from "../../../model/session.ts";
import { SAMPLE_FILE, SCRIPTED } from "../protocol.ts";
import { callSteps, type } from "./calls.ts";
import { requestSteps } from "./requests.ts";
import { OWN_TOOL, type Stage } from "./stage.ts";
import { type Step, take, within } from "./step.ts";
import { send } from "./witness.ts";

/** Nobody replaces a session faster than this. */
const REACTION_MS = 300;
/** For the turns and dialogs that the start has set off. */
const SETTLE_SECONDS = 5;

export async function play(stage: Stage): Promise<void> {
	const { mode, makesCalls, callSeconds } = stage.plan;
	const takeAll = async (steps: Step[]): Promise<void> => {
		for (const step of steps) await take(stage, step);
	};
	stage.announceRegistrations();
	await within(SETTLE_SECONDS, stage.settle());
	if (mode === "print") await takeAll(requestSteps(stage));
	if (mode === "narrow") stage.bindings.uiContext?.setToolsExpanded(true);
	await take(stage, { name: "send a prompt", run: () => stage.turn([{ name: OWN_TOOL, args: {} }]) });
	// What a call registers later comes of made-up input.
	stage.announceRegistrations();
	if (makesCalls) {
		await takeAll(everydaySteps(stage).map((step) => ({ ...step, isCall: true })));
		const deadline = Date.now() + callSeconds * 1000;
		for (const step of await callSteps(stage)) {
			if (Date.now() < deadline) await take(stage, step);
			else if (step.target) send({ event: "capability", state: "untried", of: step.target });
		}
	}
	if (mode === "tui" || mode === "rpc") {
		await takeAll(sessionSteps(stage));
		await lingerWhileWorkIsPending(stage);
	}
}

/** What happens in any session, and so reaches the extensions' handlers, editors and replacements of built-in tools. */
function everydaySteps(stage: Stage): Step[] {
	const calls = [
		{ name: "read", args: { path: SAMPLE_FILE } },
		{ name: "bash", args: { command: "echo hello" } },
		{ name: "write", args: { path: "draft.md", content: "hello\n" } },
		{ name: "edit", args: { path: "draft.md", edits: [{ oldText: "hello", newText: "goodbye" }] } },
	];
	const bash = { type: "user_bash", command: "echo hello", excludeFromContext: false, cwd: process.cwd() };
	const typing = ["h", "/", "@"].map((key) => ({ name: `type ${key}`, run: () => type(stage, "", key) }));
	return [
		{ name: "let the model call read, bash, write and edit", run: () => stage.turn(calls) },
		...(stage.isTui
			? [...typing, { name: "run !echo hello", run: () => stage.session.extensionRunner.emitUserBash(bash) }]
			: []),
	];
}

function sessionSteps(stage: Stage): Step[] {
	const actions = (): Stage["bindings"]["commandContextActions"] => stage.bindings.commandContextActions;
	const lastPrompt = (): string | undefined => stage.session.getUserMessagesForForking().at(-1)?.entryId;
	return [
		{ name: "select another model", run: () => stage.selectModel(SCRIPTED.otherModel) },
		{ name: "compact the session", run: () => stage.turn().then(() => stage.session.compact()) },
		// One mode each, because every replacement loads the extensions again.
		stage.isTui
			? { name: "run /reload", run: () => actions().reload() }
			: { name: "fork the session", run: () => actions().fork(lastPrompt()) },
		{
			name: "send a prompt, and start a new session right after it",
			run: async () => {
				await stage.turn([{ name: OWN_TOOL, args: {} }]);
				await sleep(REACTION_MS);
				await actions().newSession();
			},
		},
	];
}

async function lingerWhileWorkIsPending({ handles, witness }: Stage): Promise<void> {
	const isOurs = ({ owner, stack }: Pick<Handle, "owner" | "stack">): unknown => owner ?? witness.entryIn(stack);
	const isPending = (): boolean => handles.pending().some(isOurs);
	handles.hurry(isOurs);
	const deadline = Date.now() + PATIENCE_SECONDS * 1000;
	do await sleep(REACTION_MS);
	while (isPending() && Date.now() < deadline);
}
