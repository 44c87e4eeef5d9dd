// Looks at pi from inside an extension of our own: what its loader really serves, and what it really hands over.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Inspection, LiveNames } from "../../../model/inspection.ts";
import type { InspectRequest } from "../protocol.ts";
import { loadOne, type Pi, withoutSettings } from "./pi.ts";

const INSPECTOR = `export default (api) => { globalThis.piInspector = { api, load: (specifier) => import(specifier) }; };`;

interface Inspector {
	api: object;
	load(specifier: string): Promise<Record<string, unknown>>;
}

interface Catalogue {
	getProviders?(): string[];
	getModels?(provider: string): { id: string }[];
}

export async function inspect(pi: Pi, { specifiers, scratch, dist }: InspectRequest): Promise<Inspection> {
	const file = join(scratch, "inspector.ts");
	writeFileSync(file, INSPECTOR);
	const { extensions, errors, runtime } = await loadOne(pi, file, withoutSettings(pi, scratch, scratch));
	if (errors[0]) throw new Error(errors[0].error);
	const inspector = (globalThis as { piInspector?: Inspector }).piInspector as Inspector;
	const modules: Inspection["modules"] = {};
	let catalogue: Catalogue = {};
	for (const specifier of specifiers) {
		const exports = await inspector.load(specifier).catch(() => undefined);
		if (!exports) continue;
		modules[specifier] = mapValues(exports, liveNamesOf);
		if (specifier.endsWith("/pi-ai")) catalogue = exports;
	}
	const runner = new pi.ExtensionRunner(extensions, runtime, scratch);
	const contexts = { ExtensionContext: runner.createContext(), ExtensionCommandContext: runner.createCommandContext() };
	const handles = { ...contexts, ExtensionAPI: inspector.api, ExtensionUIContext: runner.createContext().ui };
	return {
		modules,
		objects: mapValues(handles, namesOn),
		getters: mapValues(contexts, gettersOn),
		models: modelsIn(catalogue),
		builtIns: dist ? await builtInsOf(dist) : {},
	};
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
	return Object.fromEntries(Object.keys(record).map((name) => [name, change(record[name] as From)]));
}

function modelsIn({ getProviders, getModels }: Catalogue): Inspection["models"] {
	const providers = getProviders?.() ?? [];
	return Object.fromEntries(providers.map((provider) => [provider, getModels?.(provider).map(({ id }) => id) ?? []]));
}

function gettersOn(value: object): string[] {
	return Object.entries(Object.getOwnPropertyDescriptors(value)).flatMap(([name, { get, set }]) =>
		get && !set ? [name] : [],
	);
}

/** Own and inherited names, without those that every object or function has. */
function namesOn(value: object | null): string[] {
	if (value === null || value === Object.prototype || value === Function.prototype) return [];
	const everyones =
		typeof value === "function" ? ["length", "name", "prototype", "arguments", "caller"] : ["constructor"];
	return [
		...Object.getOwnPropertyNames(value).filter((name) => !everyones.includes(name)),
		...namesOn(Object.getPrototypeOf(value)),
	];
}

function liveNamesOf(value: unknown): LiveNames | null {
	if (typeof value === "function")
		return { keys: namesOn(value), prototype: namesOn(value.prototype ?? null), fields: fieldsOf(value) };
	return value && typeof value === "object" && !(Symbol.iterator in value) ? { keys: namesOn(value) } : null;
}

/** Fields are not on the prototype, and only the code of a class and of its bases shows them. */
function fieldsOf(value: unknown): string[] {
	if (typeof value !== "function") return [];
	const used = String(value).match(/(?<=\bthis\.)[\w$]+/g) ?? [];
	return [...new Set([...used, ...fieldsOf(Object.getPrototypeOf(value))])];
}

/** pi's index exports none of these, so they come from its unbundled files, as far as it has them. */
async function builtInsOf(dist: string): Promise<Inspection["builtIns"]> {
	const importFile = (path: string) => import(pathToFileURL(join(dist, path)).href).catch(() => ({}));
	const names = (items?: { name: string }[]): string[] | undefined => items?.map(({ name }) => name);
	const { builtInExtensions } = await importFile("extensions/index.js");
	const { BUILTIN_SLASH_COMMANDS } = await importFile("core/slash-commands.js");
	const { KEYBINDINGS } = await importFile("core/keybindings.js");
	const runner = KEYBINDINGS ? readFileSync(join(dist, "core/extensions/runner.js"), "utf8") : "";
	const reserved = /RESERVED_\w+ = \[([^\]]*)\]/.exec(runner)?.[1]?.match(/[\w.]+/g);
	const keysOf = (action: string): string[] =>
		[KEYBINDINGS[action]?.defaultKeys ?? []].flat().map((key) => `${action} ${key}`);
	return {
		// Before pi could name them with `-e builtin:NAME`, they were not marked `builtin` and always loaded.
		extensions: names(builtInExtensions?.filter((extension: { builtin?: boolean }) => extension.builtin)),
		commands: names(BUILTIN_SLASH_COMMANDS),
		reservedKeys: reserved?.flatMap(keysOf),
		keys: KEYBINDINGS && Object.keys(KEYBINDINGS).flatMap(keysOf),
	};
}
