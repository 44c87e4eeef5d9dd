// Notices an extension that uses the console while pi's TUI has the screen.
import type { Witness } from "./witness.ts";

const METHODS = ["log", "info", "warn", "error", "debug"] as const;

export function watchConsole(witness: Witness): void {
	for (const method of METHODS) {
		const print = console[method];
		console[method] = (...args: unknown[]): void => {
			const culprit = witness.owner.getStore();
			const { stack = "" } = new Error();
			// A factory has no owner here, and the screen is given up at shutdown.
			const isOnScreen = culprit?.capability && culprit.capability !== "event:session_shutdown";
			if (isOnScreen && witness.entryIn(stack, culprit.path) === culprit.path)
				witness.report(culprit, { kind: "printed", isComplaint: method === "warn" || method === "error", stack });
			print.apply(console, args);
		};
	}
}
