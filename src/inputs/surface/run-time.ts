// Corrects what pi's type files declare by what the running pi shows.
import type { Inspection, LiveNames } from "../../model/inspection.ts";
import {
	EVENTS,
	isProperty,
	type Members,
	MODULES,
	memberOf,
	modelsOf,
	moduleName,
	own,
	RESULT,
	type Surface,
} from "../../model/surface.ts";
import type { Declared } from "./declarations.ts";

export function applyInspection(declared: Declared, inspection: Inspection): void {
	const { surface } = declared;
	applyModules(declared, inspection);
	for (const [type, names] of Object.entries(inspection.objects))
		keepOnly(surface, type, names, (name) => !surface[type]?.[name]?.optional);
	addImplementations(surface);
	markGetters(surface, inspection);
	applyCatalogue(surface, inspection);
}

/** An event or a required member whose name is nowhere in the running code exists only in the type files. */
export function dropUnmentioned(surface: Surface, words: Set<string>): void {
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

function applyShape({ surface, methods }: Declared, type: string, shape: LiveNames): void {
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

/** The instance type of each class that pi exports. */
export function classesIn(surface: Surface, { modules }: Inspection): Map<string, LiveNames> {
	const classes = new Map<string, LiveNames>();
	for (const [specifier, exports] of Object.entries(modules)) {
		for (const [name, live] of Object.entries(exports)) {
			const type = memberOf(surface, `module:${moduleName(specifier)}`, name)?.to;
			if (live && type?.startsWith("typeof ")) classes.set(type.slice("typeof ".length), live);
		}
	}
	return classes;
}

export function addFields(surface: Surface, type: string, { fields = [] }: LiveNames): void {
	surface[type] = { ...Object.fromEntries(fields.map((name) => [name, { optional: true }])), ...surface[type] };
}

function markGetters(surface: Surface, { getters }: Inspection): void {
	for (const [type, names] of Object.entries(getters)) {
		for (const member of names.flatMap((name) => memberOf(surface, type, name) ?? [])) member.readOnly = "getter";
	}
}

function applyCatalogue(surface: Surface, { models }: Inspection): void {
	for (const type of Object.keys(surface)) if (type.startsWith(modelsOf(""))) delete surface[type];
	for (const [provider, ids] of Object.entries(models))
		surface[modelsOf(provider)] = Object.fromEntries(ids.map((id) => [id, {}]));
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
