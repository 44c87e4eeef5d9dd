// What pi would load here, or what the given paths hold.
import { dirname, join } from "node:path";
import { CannotCheck } from "../../model/errors.ts";
import type { Discovery, Entry } from "../../model/extension.ts";
import type { Host } from "../../model/host.ts";
import { cached, type Workspace } from "../../platform/cached.ts";
import { Disk } from "../../platform/disk.ts";
import { isInside, relativePath } from "../../platform/files.ts";
import { cannotRunPi } from "../probe/load.ts";
import { type Probe, ProbeEnded } from "../probe/probe.ts";
import type { DiscoverRequest } from "../probe/protocol.ts";
import { type Base, configuredIn, entriesAt, isPackage, packagesIn } from "./conventions.ts";
import { incompleteAmong } from "./incomplete.ts";
import { type Place, placesAt } from "./search.ts";

export interface Request extends DiscoverRequest {
	/** A package to check beside what pi would load. */
	ownPackage?: string;
	globalModules?: string;
}

/** Without `probe`, pi cannot run on this Node. */
export function discover(workspace: Workspace, host: Host, request: Request, probe?: () => Probe): Promise<Discovery> {
	const key = ["discovery", host.path, host.version, request, !!probe, process.env.HOME, process.env.PATH];
	return cached(workspace, key, async (disk) => {
		const { cwd, paths, configured, ownPackage } = request;
		const absent = paths.find((path) => !disk.exists(path));
		if (absent)
			throw new CannotCheck(
				`${relativePath(cwd, absent)} does not exist.`,
				"Give the path of an extension's file, folder or package.",
			);
		const searched = new Disk();
		const places = placesOf(searched, request);
		const packages = places.map(({ path }) => path).filter((path) => disk.isFolder(path));
		const found: Discovery =
			probe && (configured !== "none" || packages.length > 0)
				? await askPi(disk, probe(), { ...request, paths: packages })
				: { entries: [], builtIns: [], missingPackages: [], settingsErrors: [] };
		const named = places.flatMap((place) => entriesOf(disk, place, packages, found));
		// This also watches the usual places, for a pi whose file access the probe cannot record.
		const conventional = inUsualPlaces(disk, request);
		const loaded = probe ? found.entries.filter(({ scope }) => scope !== "path") : conventional;
		// pi loads what `-e` names first. The working folder's package is only an addition to what it loads.
		const all = ownPackage ? [...loaded, ...named] : [...named, ...loaded];
		const seen = new Set<string>();
		const entries = all.filter(({ path }) => !seen.has(disk.real(path)) && seen.add(disk.real(path)));
		const candidates = [
			...packages.map((packageRoot) => ({ packageRoot, scope: "path" as const })),
			...basesOf(request).flatMap((base) =>
				packagesIn(disk, base)
					.filter(({ source, filter }) => !filter && !found.missingPackages.includes(source))
					.map((listed) => ({ ...listed, scope: base.scope })),
			),
		];
		const incompletePackages = incompleteAmong(disk, candidates, all);
		// Editing an extension does not change the list, and asking pi again would cost a whole start.
		disk.ignoreContents(/\.[jt]s$/);
		disk.adopt(searched.stamps);
		return { ...found, entries, incompletePackages };
	});
}

/** What pi will probably name, without asking it. */
export function guessEntries(disk: Disk, request: Request): string[] {
	const named = placesOf(disk, request).flatMap(({ path }) => entriesAt(disk, path, ""));
	return [...named, ...inUsualPlaces(disk, request).map(({ path }) => path)];
}

function placesOf(disk: Disk, { paths, configured, configDir, ownPackage }: Request): Place[] {
	// The author may have installed a copy of it too.
	if (ownPackage) return [{ path: ownPackage, apart: ownPackage }];
	if (configured === "none") return paths.flatMap((path) => placesAt(disk, path, configDir));
	// These are the values of pi's own `-e`, and pi does not search.
	const asPiReadsIt = (path: string): string[] => (isPackage(disk, path) ? [path] : entriesAt(disk, path, configDir));
	return paths.flatMap(asPiReadsIt).map((path) => ({ path }));
}

/** A package's entries are pi's answer, less those of the packages inside it. */
function entriesOf(disk: Disk, { path, apart }: Place, packages: string[], found: Discovery): Entry[] {
	if (disk.isFile(path)) return [{ path, enabled: true, scope: "path", apart }];
	const inner = packages.filter((other) => other !== path && isInside(path, other));
	const isItsOwn = (entry: Entry): boolean =>
		entry.scope === "path" && isInside(path, entry.path) && !inner.some((other) => isInside(other, entry.path));
	const resolved = found.entries.filter(isItsOwn);
	const byConvention = (): Entry[] =>
		entriesAt(disk, path, "").map((file) => ({ path: file, enabled: true, scope: "path" }));
	return (resolved.length > 0 ? resolved : byConvention()).map((entry) => ({ ...entry, apart }));
}

/** The folders whose settings count. */
function basesOf({ cwd, configured, configDir, agentDir, globalModules }: Request): Base[] {
	if (configured === "none") return [];
	const user: Base = { folder: agentDir, scope: "user", globalModules };
	return configured === "user" ? [user] : [{ folder: join(cwd, configDir), scope: "project" }, user];
}

function inUsualPlaces(disk: Disk, request: Request): Entry[] {
	return basesOf(request).flatMap((base) => configuredIn(disk, base));
}

async function askPi(disk: Disk, probe: Probe, request: DiscoverRequest): Promise<Discovery> {
	const { consulted, ...discovery } = await probe.ask("discover", request).catch((error: Error) => {
		if (error instanceof ProbeEnded) throw cannotRunPi(error);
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
