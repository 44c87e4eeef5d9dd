// One thing that the rehearsal does, and the time that it gets.
import { setTimeout as sleep } from "node:timers/promises";
import type { Culprit, Incident } from "../../../model/session.ts";
import type { Stage } from "./stage.ts";
import { send } from "./witness.ts";

/** A call may wait for a login or a server for good. */
const CALL_SECONDS = 1.5;
const OTHER_SECONDS = 8;
const ABORT_TRIES = 4;

export interface Step {
	/** As an instruction that a reader can follow. It also tells a restarted pi where to go on. */
	name: string;
	/** The command, shortcut, tool or renderer that it calls. */
	target?: Required<Culprit>;
	/** Whether it is a call: it gets little time, and a new pi can go on without it. A step with a target always is. */
	isCall?: boolean;
	input?: Incident["input"];
	run(): unknown;
}

/** An error of the step itself is pi declining it. The witness has seen any that came from an extension. */
export async function take(stage: Stage, step: Step): Promise<void> {
	const { name, target, isCall = !!target, input, run } = step;
	if (stage.plan.taken.includes(name)) return;
	stage.watchRegistrations();
	stage.witness.begin(name, target, input);
	send({ event: "step", name, target, isCall });
	stage.user.answered = 0;
	stage.model.script([]);
	const work = (async () => run())()
		.catch(() => {})
		.then(() => stage.settle());
	const isFinished = await within(isCall ? CALL_SECONDS : OTHER_SECONDS, work);
	stage.instruments.audible = undefined;
	if (target) send({ event: "capability", state: isFinished ? "ran" : "unfinished", of: target });
	if (isFinished) return;
	for (const { path } of stage.witness.running) stage.busy.add(path);
	const aborting = stage.session.abort();
	// Ending the turn calls more handlers, which may be as slow.
	for (let tries = 0; tries < ABORT_TRIES; tries++) {
		stage.instruments.abandonCalls();
		if (await within(CALL_SECONDS, aborting)) return;
	}
	// No later step could have a turn.
	send({ event: "stuck", path: [...stage.witness.running].at(-1)?.path });
}

/** Whether `work` ends in time. */
export async function within(seconds: number, work: Promise<unknown>): Promise<boolean> {
	const timer = new AbortController();
	const late = sleep(seconds * 1000, false, { signal: timer.signal });
	const ended = (): boolean => true;
	return Promise.race([work.then(ended, ended), late]).finally(() => timer.abort());
}
