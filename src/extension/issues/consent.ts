// Gets the user's consent to one issue.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { modeOf, type RunningPi } from "../running-pi.ts";
import { type Destination, NotFiled } from "./destination.ts";
import type { Draft } from "./draft.ts";
import { readAndConfirm } from "./reader.ts";

/** Throws `NotFiled` without it. */
export async function askConsent(
	{ title, body }: Draft,
	{ host, path, isUpstream }: Destination,
	{ saidYes, running }: { saidYes: boolean; running: RunningPi },
	ctx: ExtensionContext,
	signal?: AbortSignal,
): Promise<void> {
	const repository = `${host}/${path}`;
	if (!ctx.hasUI) {
		if (isUpstream)
			throw new NotFiled(`An issue goes to ${repository} only after you have seen it. Run the command in pi's TUI.`);
		if (!saidYes) throw new NotFiled(`pi cannot ask in this mode. Add --yes to file in ${repository}.`);
		return;
	}
	const whose = isUpstream
		? "The package names that repository. It is not this project's."
		: "That is this project's repository.";
	const text = `${title}\n\n${body}`;
	const question = `File this issue in ${repository}?`;
	const agreed =
		modeOf(ctx) === "tui"
			? await readAndConfirm(ctx, running, { question: `${question}\n${whose}`, text }, signal)
			: await ctx.ui.confirm(question, `${whose}\n\n${text}`, { signal });
	if (!agreed) throw new NotFiled("You declined.");
}
