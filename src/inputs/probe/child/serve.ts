// Answers the doctor's commands inside the probe.
import { messageOf } from "../../../model/errors.ts";
import type { Command } from "../protocol.ts";
import { receive, send } from "./channel.ts";
import { discover } from "./discover.ts";
import { leave, leaveWhenUnwanted, lifeline, trackChildren } from "./leave.ts";
import { load } from "./load.ts";
import type { Pi } from "./pi.ts";

async function perform(pi: Pi, command: Command): Promise<unknown> {
	if (command.task === "discover") return discover(pi, command.request);
	if (command.task === "inspect") return (await import("./inspect.ts")).inspect(pi, command.request);
	trackChildren();
	leaveWhenUnwanted();
	if (lifeline.terminal && !command.request.isHeadless) (await import("./terminal.ts")).imitate(lifeline.terminal);
	return load(pi, command.request);
}

export async function serve(pi: Pi): Promise<void> {
	try {
		for (let command = receive(); command; command = receive()) {
			await perform(pi, command).then(
				(result) => send({ event: "done", result }),
				(error) => send({ event: "error", message: messageOf(error) }),
			);
		}
	} finally {
		leave();
	}
}
