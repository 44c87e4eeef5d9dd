// Loads extensions in a probe. One that takes the probe down is named, and the rest go on in a new one.
import { CannotCheck } from "../../model/errors.ts";
import type { Load } from "../../model/extension.ts";
import { type Probe, ProbeEnded } from "./probe.ts";
import type { LoadRequest } from "./protocol.ts";

export async function loadInProbe(request: LoadRequest, nextProbe: () => Probe): Promise<Load[]> {
	const loads = new Map<string, Load>();
	for (let paths = request.paths; paths.length > 0; paths = paths.filter((path) => !loads.has(path))) {
		const probe = nextProbe();
		let current: { path: string; since: number } | undefined;
		try {
			await probe.ask("load", { ...request, paths }, (message) => {
				if (message.event === "loading") current = { path: message.path, since: performance.now() };
				if (message.event === "loaded") loads.set(message.load.path, message.load);
				const failed = message.event === "failed" && loads.get(message.path);
				if (failed) failed.failure ??= message.failure;
				// The probe times out by itself unless an extension blocks it.
				return request.seconds + 1;
			});
		} catch (error) {
			if (!(error instanceof ProbeEnded)) throw error;
			if (!current) throw cannotRunPi(error);
			const { path, since } = current;
			const message = error.hung ? `It was still loading after ${request.seconds} s.` : error.message;
			const load = loads.get(path) ?? {
				path,
				ms: Math.round(performance.now() - since),
				registrations: [],
				background: [],
			};
			load.failure ??= { kind: error.hung ? "hung" : "exited", message };
			loads.set(path, load);
		} finally {
			probe.stop();
		}
	}
	return [...loads.values()];
}

export function cannotRunPi(error: Error): CannotCheck {
	return new CannotCheck(`This pi could not be run. ${error.message}`, "Reinstall pi, or choose another with --pi.");
}
