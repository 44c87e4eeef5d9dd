// Works out a pi's surface from that pi itself. The type files give the structure, and the run time decides what exists.
import { join } from "node:path";
import type { Host } from "../../model/host.ts";
import { BUILT_IN_LISTS, type Inspection } from "../../model/inspection.ts";
import { type Members, MODULES, moduleName, PUBLISHED, type Surface } from "../../model/surface.ts";
import { withScratchFolder } from "../../platform/cleanup.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside } from "../../platform/files.ts";
import { manifestIn } from "../../platform/packages.ts";
import { unique } from "../../util/lists.ts";
import { scratchSurroundings } from "../probe/environment.ts";
import { cannotRunPi } from "../probe/load.ts";
import { Probe } from "../probe/probe.ts";
import { type Declared, readDeclarations } from "./declarations.ts";
import { hasTypeFiles, packagesOf, runningCode, typesFileOf } from "./install.ts";
import { dropImpliedKinds } from "./kinds.ts";
import { addFields, applyInspection, classesIn, dropUnmentioned } from "./run-time.ts";

export interface Derived {
	surface: Surface;
	/** The types whose members the running pi has shown, whatever any type files say. */
	seen: string[];
}

/** `nearest` is the surface of the closest known release. It stands in where this pi has no type files. */
export async function deriveSurface(
	disk: Disk,
	host: Host,
	nearest: Surface,
	knownSpecifiers: string[],
): Promise<Derived> {
	const code = host.script ? runningCode(disk, host).map((file) => disk.text(file)) : [];
	const inspection = await inspect(host, unique([...knownSpecifiers, ...specifiersInLoader(disk, host)]));
	const hasTypes = hasTypeFiles(disk, host);
	const { surface, methods } = hasTypes
		? declarationsOf(disk, host, inspection)
		: { surface: structuredClone({ ...nearest }), methods: new Map() };
	if (code.length > 0)
		dropUnmentioned(surface, new Set(code.flatMap((text) => unique(text.match(/[A-Za-z_$][\w$]*/g) ?? []))));
	applyInspection({ surface, methods }, inspection);
	const classes = classesIn(surface, inspection);
	if (!hasTypes) for (const [type, live] of classes) addFields(surface, type, live);
	if (host.script) surface[PUBLISHED] = entryPointsOf(disk, host);
	for (const list of BUILT_IN_LISTS) {
		const names = inspection.builtIns[list] ?? (host.script ? [] : Object.keys(nearest[`built-in:${list}`] ?? {}));
		surface[`built-in:${list}`] = Object.fromEntries(names.map((name) => [name, {}]));
	}
	dropImpliedKinds(surface);
	const modules = Object.keys(surface).filter((type) => /^(module|models):/.test(type));
	const ofClasses = [...classes.keys()].flatMap((type) => [type, `typeof ${type}`]);
	return { surface, seen: [MODULES, PUBLISHED, ...modules, ...Object.keys(inspection.objects), ...ofClasses] };
}

function inspect(host: Host, specifiers: string[]): Promise<Inspection> {
	return withScratchFolder(async (scratch) => {
		const probe = new Probe(host, scratchSurroundings(host, scratch), scratch);
		try {
			return await probe.ask("inspect", {
				specifiers,
				scratch,
				dist: host.script && join(host.path, "dist"),
			});
		} catch (error) {
			throw cannotRunPi(error as Error);
		} finally {
			probe.stop();
		}
	});
}

/** Candidates only: the probe imports each one to see whether it is served. */
function specifiersInLoader(disk: Disk, host: Host): string[] {
	const files = ["loader.js", "virtual-modules.js"].map((name) => join(host.path, "dist/core/extensions", name));
	const source = files.filter((file) => disk.isFile(file)).map((file) => disk.text(file));
	return [
		host.name,
		...source.flatMap((text) => [...text.matchAll(/"([@\w][\w./@-]*)":/g)].map((match) => match[1] as string)),
		"typebox",
	];
}

function entryPointsOf(disk: Disk, host: Host): Members {
	const entryPoints = [...packagesOf(disk, host)].flatMap(([name, folder]) => {
		return Object.keys(manifestIn(disk, folder)?.exports ?? {}).flatMap((subpath) =>
			subpath.startsWith("./") ? [name + subpath.slice(1)] : [],
		);
	});
	return Object.fromEntries(entryPoints.map((entryPoint) => [entryPoint, {}]));
}

function declarationsOf(disk: Disk, host: Host, { modules }: Inspection): Declared {
	const packages = packagesOf(disk, host);
	packages.delete("typebox");
	// pi-agent-core has had many namesakes of the other packages' exports, so it comes last and yields the plain names.
	const names = unique(Object.keys(modules).map(moduleName)).sort(
		(a, b) => Number(a.includes("agent-core")) - Number(b.includes("agent-core")),
	);
	const entryFiles = names.flatMap((module) => {
		const file = module.includes("typebox") ? undefined : typesFileOf(disk, host, module);
		return file ? [[`module:${module}`, file]] : [];
	});
	// The checker folds the case of paths on some systems.
	const folders = [...packages.values()].map((folder) => join(folder, "dist").toLowerCase());
	return readDeclarations(Object.fromEntries(entryFiles), host.path, (file) =>
		folders.some((folder) => isInside(folder, file.toLowerCase())),
	);
}
