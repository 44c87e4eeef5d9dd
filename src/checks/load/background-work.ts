// A factory that leaves timers, servers or child processes running.
import { startOf } from "../../model/finding.ts";
import type { Charged, SetUp } from "../input.ts";

export function* backgroundWork({ extensions }: SetUp): Iterable<Charged> {
	for (const extension of extensions) {
		for (const { path, background } of extension.loads?.filter((load) => load.background.length > 0) ?? []) {
			const message = `It starts a ${background.join(" and a ")} while loading. pi also loads extensions for commands such as --help, and on every new session.`;
			const advice = "Start such work in session_start, and stop it in session_shutdown.";
			yield [
				extension,
				{ code: "background-work", severity: "note", evidence: "observed", location: startOf(path), message, advice },
			];
		}
	}
}
