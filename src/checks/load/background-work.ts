// A factory that leaves timers, watchers, servers, sockets or child processes open.
import { type Fault, startOf } from "../../model/finding.ts";
import { unique } from "../../util/lists.ts";
import type { Charged, SetUp } from "../input.ts";
import { placesIn } from "./stack.ts";

export function* backgroundWork({ extensions }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		for (const { path, background, registrations } of extension.loads ?? []) {
			// Only `--exercise` can tell whether a session_shutdown handler closes it.
			const canClose = registrations.includes("event:session_shutdown");
			const lasting = canClose ? [] : background.filter(({ isLasting }) => isLasting);
			const handles = lasting.length > 0 ? lasting : background;
			if (!handles[0]) continue;
			const what = `It starts a ${unique(handles.map(({ kind }) => kind)).join(" and a ")} while loading`;
			const places = placesIn(handles[0].stack);
			const fault: Fault = {
				code: "background-work",
				severity: lasting.length > 0 ? "warning" : "note",
				evidence: "observed",
				location: places.find(({ file }) => file === path) ?? startOf(path),
				message:
					lasting.length > 0
						? `${what}, and has no session_shutdown handler to stop it. That keeps \`pi -p\` from exiting.`
						: `${what}. pi also loads extensions for commands such as --help, and on every new session.`,
				advice: "Start such work in session_start, and stop it in session_shutdown. Or call unref() on it.",
			};
			yield [extension, fault];
		}
	}
}
