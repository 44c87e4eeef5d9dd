// What pi would load here, or what the given paths hold.
import { dirname, join } from "node:path";
import { CannotCheck } from "../../model/errors.ts";
import type { Discovery, Entry } from "../../model/extension.ts";
import type { Host } from "../../model/host.ts";
import { cached, type Workspace } from "../../platform/cached.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside, relativePath } from "../../platform/files.ts";
import { cannotRunPi } from "../probe/load.ts";
import type { Probe } from "../probe/probe.ts";
import type { DiscoverRequest } from "../probe/protocol.ts";
import { configuredIn, entriesAt, isPackage } from "./conventions.ts";

/** Without `probe`, pi cannot run on this Node. */
export function discover(
	workspace: Workspace,
	host: Host,
	request: DiscoverRequest,
	probe?: () => Probe,
): Promise<Discovery> {
	const key = ["discovery", host.path, host.version, request, !!probe, process.env.HOME, process.env.PATH];
	return cached(workspace, key, async (disk) => {
		const { cwd, paths, configured, configDir } = request;
		const absent = paths.find((path) => !disk.exists(path));
		if (absent)
			throw new CannotCheck(
				`${relativePath(cwd, absent)} does not exist.`,
				"Give the path of an extension's file, folder or package.",
			);
		const packages = paths.filter((path) => disk.isFolder(path) && isPackage(disk, path));
		const found: Discovery =
			probe && (configured !== "none" || packages.length > 0)
				? await askPi(disk, probe(), { ...request, paths: packages })
				: { entries: [], builtIns: [], missingPackages: [], settingsErrors: [] };
		const named = paths.flatMap((path): Entry[] => {
			const resolved = found.entries.filter(
				(entry) => packages.includes(path) && entry.scope === "path" && isInside(path, entry.path),
			);
			return resolved.length > 0
				? resolved
				: entriesAt(disk, path, configDir).map((file) => ({ path: file, enabled: true, scope: "path" }));
		});
		// This also watches the usual places, for a pi whose file access the probe cannot record.
		const conventional = inUsualPlaces(disk, request);
		const seen = new Set<string>();
		const entries = [...named, ...(probe ? found.entries.filter(({ scope }) => scope !== "path") : conventional)];
		const distinct = entries.filter(({ path }) => !seen.has(disk.real(path)) && seen.add(disk.real(path)));
		// Editing an extension does not change the list, and asking pi again would cost a whole start.
		disk.ignoreContents(/\.[jt]s$/);
		return { ...found, entries: distinct };
	});
}

/** What pi will probably name, without asking it. */
export function guessEntries(disk: Disk, request: DiscoverRequest): string[] {
	const named = request.paths.flatMap((path) => entriesAt(disk, path, request.configDir));
	return [...named, ...inUsualPlaces(disk, request).map(({ path }) => path)];
}

function inUsualPlaces(disk: Disk, { cwd, configured, configDir, agentDir }: DiscoverRequest): Entry[] {
	if (configured === "none") return [];
	const project = configured === "user" ? [] : configuredIn(disk, join(cwd, configDir), "project");
	return [...project, ...configuredIn(disk, agentDir, "user")];
}

async function askPi(disk: Disk, probe: Probe, request: DiscoverRequest): Promise<Discovery> {
	const { consulted, ...discovery } = await probe.ask("discover", request).catch((error: Error) => {
		if (/^The process|stopped answering/.test(error.message)) throw cannotRunPi(error);
		const files = [join(request.cwd, request.configDir), request.agentDir].map((base) => join(base, "settings.json"));
		const [malformed] = files.flatMap((file) => malformedLists(disk, file));
		throw new CannotCheck(
			malformed ?? `pi could not list the extensions: ${error.message}`,
			"Correct the lists in pi's settings.json. pi cannot start until then.",
		);
	});
	for (const path of consulted) disk.watch(path);
	for (const { path } of discovery.entries) disk.watch(dirname(path));
	return discovery;
}

/** pi trips over a list of the wrong shape without naming the file or the field. */
function malformedLists(disk: Disk, file: string): string[] {
	const settings = disk.json<Record<string, unknown>>(file) ?? {};
	return ["extensions", "packages", "skills", "prompts", "themes"].flatMap((field) => {
		const list = settings[field] ?? [];
		if (!Array.isArray(list)) return `pi cannot read ${file}: ${field} must be a list.`;
		const index = list.findIndex((item) => typeof (field === "packages" ? (item?.source ?? item) : item) !== "string");
		const wanted = field === "packages" ? "a string, or an object with a source" : "a string";
		return index < 0 ? [] : `pi cannot read ${file}: ${field}[${index}] must be ${wanted}.`;
	});
}
