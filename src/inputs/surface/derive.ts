// Works out a pi's surface from that pi itself. The type files give the structure, and the run time decides what exists.
import { join } from "node:path";
import type { Host } from "../../model/host.ts";
import {
	EVENTS,
	isProperty,
	type Members,
	MODULES,
	moduleName,
	own,
	PUBLISHED,
	RESULT,
	type Surface,
} from "../../model/surface.ts";
import { withScratchFolder } from "../../platform/cleanup.ts";
import type { Disk } from "../../platform/disk.ts";
import { isInside } from "../../platform/files.ts";
import { manifestIn } from "../../platform/packages.ts";
import { unique } from "../../util/lists.ts";
import { scratchSurroundings } from "../probe/environment.ts";
import { cannotRunPi } from "../probe/load.ts";
import { Probe } from "../probe/probe.ts";
import type { Inspection, Shape } from "../probe/protocol.ts";
import { type Declared, readDeclarations } from "./declarations.ts";
import { packagesOf, runningCode, typesFileOf } from "./install.ts";

/** `nearest` is the surface of the closest known release. It stands in where this pi has no type files. */
export async function deriveSurface(
	disk: Disk,
	host: Host,
	nearest: Surface,
	knownSpecifiers: string[],
): Promise<Surface> {
	const code = host.script ? runningCode(disk, host).map((file) => disk.text(file)) : [];
	const inspection = await inspect(host, unique([...knownSpecifiers, ...specifiersInLoader(disk, host)]));
	const hasTypes = disk.isFile(join(host.path, "dist/index.d.ts"));
	const { surface, methods } = hasTypes
		? declarationsOf(disk, host, inspection)
		: { surface: structuredClone(nearest), methods: new Map() };
	if (code.length > 0)
		dropUnmentioned(surface, new Set(code.flatMap((text) => unique(text.match(/[A-Za-z_$][\w$]*/g) ?? []))));
	applyModules({ surface, methods }, inspection);
	for (const [type, names] of Object.entries(inspection.objects))
		keepOnly(surface, type, names, (name) => !surface[type]?.[name]?.optional);
	addImplementations(surface);
	if (host.script) surface[PUBLISHED] = entryPointsOf(disk, host);
	for (const kind of ["extensions", "commands", "reservedKeys"] as const) {
		const names = inspection.builtIns[kind] ?? (host.script ? [] : Object.keys(nearest[`built-in:${kind}`] ?? {}));
		surface[`built-in:${kind}`] = Object.fromEntries(names.map((name) => [name, {}]));
	}
	return surface;
}

function inspect(host: Host, specifiers: string[]): Promise<Inspection> {
	return withScratchFolder(async (scratch) => {
		const probe = new Probe(host, scratchSurroundings(host, scratch), scratch);
		try {
			return await probe.ask("inspect", { specifiers, scratch, dist: host.script && join(host.path, "dist") });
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

/** An event or a required member whose name is nowhere in the running code exists only in the type files. */
function dropUnmentioned(surface: Surface, words: Set<string>): void {
	for (const [type, members] of Object.entries(surface)) {
		for (const [name, member] of Object.entries(members)) {
			const isCallable = !!member.to && RESULT in (surface[member.to] ?? {}) && !member.optional;
			const isChecked = type === EVENTS || (isCallable && isProperty(name));
			if (isChecked && /^[\w$]+$/.test(name) && !words.has(name)) delete members[name];
		}
	}
}

function applyModules(declared: Declared, { modules }: Inspection): void {
	const { surface } = declared;
	const declaredExports = Object.entries(surface).filter(([type]) => type.startsWith("module:"));
	const served: Surface = { [MODULES]: {} };
	for (const [specifier, exports] of Object.entries(modules)) {
		const type = `module:${moduleName(specifier)}`;
		(served[MODULES] as Members)[specifier] = { to: type };
		if (served[type]) continue;
		// A loader may serve one entry point with the exports of another from the same package.
		const family = declaredExports
			.filter(([other]) => other.split("/")[0] === type.split("/")[0])
			.map(([, members]) => members);
		const members: Members = {};
		for (const [name, shape] of Object.entries(exports)) {
			const member = { ...[surface[type], ...family].map((candidate) => own(candidate, name)).find(Boolean) };
			if (shape && !shape.prototype && !member.to && shape.keys.length > 0 && /^[A-Z][a-z]+$/.test(name))
				member.to = name;
			if (shape && member.to) applyShape(declared, member.to, shape);
			members[name] = member;
		}
		served[type] = members;
	}
	for (const [type] of declaredExports) delete surface[type];
	Object.assign(surface, served);
}

function applyShape({ surface, methods }: Declared, type: string, shape: Shape): void {
	if (type.endsWith("[]")) return;
	if (!shape.prototype) keepOnly(surface, type, shape.keys, () => false);
	else if (type.startsWith("typeof ")) {
		const instance = type.slice("typeof ".length);
		keepOnly(surface, type, shape.keys, () => true);
		// Fields are not on the prototype, so only a missing method proves anything.
		keepOnly(surface, instance, shape.prototype, (name) => !!methods.get(instance)?.has(name));
		// A private constructor is one only to the compiler.
		(surface[type] as Members)[RESULT] = { to: instance };
	}
}

/** An object that pi declares by a wide interface is an instance of one of its classes, and has that class's other members too. */
function addImplementations(surface: Surface): void {
	const classes = Object.keys(surface).flatMap((type) => own(surface, /^typeof (.*)/.exec(type)?.[1] ?? "") ?? []);
	for (const [type, members] of Object.entries(surface)) {
		const required = Object.keys(members).filter((name) => isProperty(name) && !members[name]?.optional);
		if (required.length < 10 || !/^\w+$/.test(type) || `typeof ${type}` in surface) continue;
		for (const implementation of classes.filter((candidate) => required.every((name) => name in candidate))) {
			for (const name of Object.keys(implementation)) members[name] ??= { internal: true, optional: true };
		}
	}
}

/** Adds the live `names` to a type, and drops the declared members that `mustBeLive` and are not. */
function keepOnly(surface: Surface, type: string, names: string[], mustBeLive: (name: string) => boolean): void {
	const declared = Object.entries(own(surface, type) ?? {}).filter(
		([name]) => !isProperty(name) || names.includes(name) || !mustBeLive(name),
	);
	surface[type] = Object.fromEntries([...names.map((name) => [name, {}]), ...declared]);
}
