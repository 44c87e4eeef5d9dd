// `--exercise`: takes the extensions through real sessions, and adds what went wrong there.
import { dirname } from "node:path";
import { filesOf } from "../inputs/host/describe.ts";
import type { Player } from "../inputs/rehearsal/protocol.ts";
import type { Rehearsal } from "../inputs/rehearsal/rehearse.ts";
import { splitCapability } from "../model/contract.ts";
import { type Examined, hasLoaded } from "../model/extension.ts";
import type { Skipped } from "../model/report.ts";
import type { Mode } from "../model/session.ts";
import { oneLine, shorten } from "../util/text.ts";
import { DEFAULT_TIMEOUT } from "./options.ts";
import { coverageOf } from "./rehearsal-coverage.ts";
import type { Setting } from "./setting.ts";
import { readableFor } from "./surroundings.ts";

/** The parts of `--timeout` that one package's calls get together, and that session_start handlers get. */
const CALL_SHARE = 1 / 10;
const START_SHARE = 1 / 3;

/** `loadScratch` is the scratch folder in which the extensions were loaded. */
export async function addExercise(
	setting: Setting,
	extensions: Examined[],
	skipped: Skipped[],
	loadScratch: string,
): Promise<void> {
	const { host, options, agentDir } = setting;
	const skip = (reason: string): void => void skipped.push({ check: "exercise", reason });
	const cast = thoseThatStartTogether(extensions, skip);
	if (cast.length === 0) return;
	const [{ missingSandbox }, { rehearse }] = await Promise.all([
		import("../platform/sandbox.ts"),
		import("../inputs/rehearsal/rehearse.ts"),
	]);
	const obstacle = await missingSandbox();
	if (obstacle) skip(`No command, shortcut or tool was called. ${obstacle}`);
	if (!host.script) skip("The TUI was not run: a standalone binary needs a real terminal for it.");

	const modes: Mode[] = [...(host.script ? (["tui", "narrow"] as const) : []), "rpc", "print"];
	const players = cast.flatMap((extension) => playersOf(setting, extension));
	const seconds = options.timeout ?? DEFAULT_TIMEOUT;
	const readable = [...filesOf(host), ...readableFor(cast)];
	const venue = {
		host,
		sandbox: obstacle ? undefined : { readable, hidden: [agentDir] },
		seconds: Math.max(seconds, DEFAULT_TIMEOUT) * (1 + players.length / 10),
		loadScratch,
		onStep: progressOf(setting),
	};
	const plan = {
		players,
		makesCalls: !obstacle,
		taken: [],
		callSeconds:
			seconds * CALL_SHARE * new Set(cast.map((extension) => extension.package?.root ?? extension.path)).size,
		startSeconds: seconds * START_SHARE,
	};
	options.onProgress?.("Rehearsing with a scripted model…");
	const rehearsals = new Map<Mode, Rehearsal>(
		await Promise.all(modes.map(async (mode) => [mode, await rehearse(venue, { ...plan, mode })] as const)),
	);
	for (const extension of cast) {
		const { gaps, ...facts } = coverageOf(extension, rehearsals);
		Object.assign(extension, { ...facts, unchecked: extension.unchecked ?? facts.unchecked });
		for (const gap of gaps) skip(`${extension.id}: ${gap}`);
	}
}

/** pi would not start with an extension that fails to load, or with two tools or flags of one name. */
function thoseThatStartTogether(extensions: Examined[], skip: (reason: string) => void): Examined[] {
	const taken = new Set<string>();
	return extensions.filter((extension) => {
		const registrations = extension.loads?.flatMap((load) => load.registrations) ?? [];
		const names = registrations.filter((name) => /^(tool|flag|mcp):/.test(name));
		if (!hasLoaded(extension)) return false;
		const clash = names.find((name) => taken.has(name));
		if (clash) skip(`${extension.id} was left out, because another extension has ${clash}. Give its path alone.`);
		else for (const name of names) taken.add(name);
		return !clash;
	});
}

function playersOf({ workspace: { disk } }: Setting, extension: Examined): Player[] {
	return (extension.loads ?? []).map(({ path, registrations }) => {
		const providers = registrations.map(splitCapability).flatMap(([kind, name]) => (kind === "provider" ? name : []));
		const real = disk.real(path);
		return {
			path,
			providers,
			folder: disk.real(extension.package?.root ?? (disk.isFolder(real) ? real : dirname(real))),
		};
	});
}

/** The modes run side by side and take many short steps, so this tells of one every few seconds. */
function progressOf({ options }: Setting): (step: string) => void {
	let [steps, toldAt] = [0, Date.now()];
	return (step) => {
		steps++;
		if (Date.now() - toldAt < 2000) return;
		toldAt = Date.now();
		options.onProgress?.(`Rehearsal step ${steps}: ${shorten(oneLine(step), 50)}`);
	};
}
