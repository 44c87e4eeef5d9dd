// One thing that the rehearsal does, and the time that it gets.
import { setTimeout as sleep } from "node:timers/promises";
import type { Culprit, Incident } from "../../../model/session.ts";
import type { Stage } from "./stage.ts";
import { send } from "./witness.ts";

/** A call may wait for a login or a server for good. */
const CALL_SECONDS = 1.5;
const OTHER_SECONDS = 8;

export interface Step {
	/** As an instruction that a reader can follow. It also tells a restarted pi where to go on. */
	name: string;
	/** The command, shortcut, tool or renderer that it calls. */
	target?: Required<Culprit>;
	input?: Incident["input"];
	run(): unknown;
}

/** An error of the step itself is pi declining it. The witness has seen any that came from an extension. */
export async function take(stage: Stage, { name, target, input, run }: Step): Promise<void> {
	if (stage.plan.taken.includes(name)) return;
	stage.watchRegistrations();
	stage.witness.begin(name, target, input);
	stage.user.answered = 0;
	stage.model.script([]);
	const work = (async () => run())()
		.catch(() => {})
		.then(() => stage.settle());
	const isFinished = await within(target ? CALL_SECONDS : OTHER_SECONDS, work);
	stage.instruments.audible = undefined;
	if (target) send({ event: "capability", state: isFinished ? "ran" : "unfinished", of: target });
	if (isFinished) return;
	for (const { path } of stage.witness.running) stage.busy.add(path);
	await within(CALL_SECONDS, stage.session.abort());
}

/** Whether `work` ends in time. */
export async function within(seconds: number, work: Promise<unknown>): Promise<boolean> {
	const timer = new AbortController();
	const late = sleep(seconds * 1000, false, { signal: timer.signal });
	const ended = (): boolean => true;
	return Promise.race([work.then(ended, ended), late]).finally(() => timer.abort());
}
