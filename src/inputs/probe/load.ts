// Loads extensions in a probe. One that takes the probe down is named, and the rest go on in a new one.
import { CannotCheck, messageOf } from "../../model/errors.ts";
import type { Failure, Load } from "../../model/extension.ts";
import { type Probe, ProbeEnded } from "./probe.ts";
import type { LoadRequest } from "./protocol.ts";

/** The last probe is stopped, and may still be running its exit handlers. `nextProbe` must wait for that. */
export async function loadInProbe(request: LoadRequest, nextProbe: () => Promise<Probe>): Promise<Load[]> {
	const readers = new Set<string>();
	const loads = await loadAll(request, nextProbe, readers);
	// A question at the terminal gets an answer in pi and none here, so such an extension is judged as in print mode.
	const paths = loads.filter(({ path, failure }) => failure && readers.has(path)).map(({ path }) => path);
	const retried = await loadAll({ ...request, paths, isHeadless: true }, nextProbe, readers);
	return loads.map((load) => retried.find(({ path }) => path === load.path) ?? load);
}

/** `readers` gains each extension that listens to the keyboard. */
async function loadAll(request: LoadRequest, nextProbe: () => Promise<Probe>, readers: Set<string>): Promise<Load[]> {
	const loads = new Map<string, Load>();
	// A failure outside the factory can be heard of before its load is.
	const strays = new Map<string, Failure>();
	for (let paths = request.paths; paths.length > 0; paths = paths.filter((path) => !loads.has(path))) {
		const probe = await nextProbe();
		let current: { path: string; since: number } | undefined;
		try {
			await probe.ask("load", { ...request, paths }, (message) => {
				if (message.event === "loading") current = { path: message.path, since: Date.now() };
				if (message.event === "wants-keys" && current) readers.add(current.path);
				if (message.event === "loaded") loads.set(message.load.path, message.load);
				if (message.event === "failed" && !strays.has(message.path)) strays.set(message.path, message.failure);
				// The probe times out by itself unless an extension blocks it.
				return request.seconds + 1;
			});
		} catch (error) {
			if (!current) throw cannotRunPi(error as Error);
			const { path, since } = current;
			const kind = error instanceof ProbeEnded ? error.kind : "crashed";
			const message = kind === "hung" ? `It was still loading after ${request.seconds} s.` : messageOf(error);
			const load = loads.get(path) ?? {
				path,
				ms: Date.now() - since,
				registrations: [],
				background: [],
			};
			load.failure ??= { kind, message };
			loads.set(path, load);
		} finally {
			probe.stop();
		}
	}
	return [...loads.values()].map((load) => ({ ...load, failure: load.failure ?? strays.get(load.path) }));
}

export function cannotRunPi(error: Error): CannotCheck {
	return new CannotCheck(`This pi could not be run. ${error.message}`, "Reinstall pi, or choose another with --pi.");
}
