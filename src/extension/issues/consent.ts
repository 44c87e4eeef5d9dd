// Gets the user's consent to one issue.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { modeOf } from "../running-pi.ts";
import { type Destination, NotFiled } from "./destination.ts";
import type { Draft } from "./draft.ts";

/** Throws `NotFiled` without it. */
export async function askConsent(
	{ title, body }: Draft,
	{ host, path, isUpstream }: Destination,
	saidYes: boolean,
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
	// The TUI's dialog cannot scroll, and a long text would push its buttons off the screen.
	const isTui = modeOf(ctx) === "tui";
	if (isTui) ctx.ui.notify(text, "info");
	const details = isTui ? `${title}\nIts whole text is above.` : text;
	const agreed = await ctx.ui.confirm(`File this issue in ${repository}?`, `${whose}\n\n${details}`, { signal });
	if (!agreed) throw new NotFiled("You declined.");
}
