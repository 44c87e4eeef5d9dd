// Looks at pi from inside an extension of our own: what its loader really serves, and what it really hands over.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuiltIns } from "../../../model/host.ts";
import type { Inspection, InspectRequest, Shape } from "../protocol.ts";
import { loadOne, type Pi, withoutSettings } from "./pi.ts";

const INSPECTOR = `export default (api) => { globalThis.piInspector = { api, load: (specifier) => import(specifier) }; };`;

interface Inspector {
	api: object;
	load(specifier: string): Promise<Record<string, unknown>>;
}

export async function inspect(pi: Pi, { specifiers, scratch, dist }: InspectRequest): Promise<Inspection> {
	const file = join(scratch, "inspector.ts");
	writeFileSync(file, INSPECTOR);
	const { extensions, errors, runtime } = await loadOne(pi, file, withoutSettings(pi, scratch, scratch));
	if (errors[0]) throw new Error(errors[0].error);
	const inspector = (globalThis as { piInspector?: Inspector }).piInspector as Inspector;
	const modules: Inspection["modules"] = {};
	for (const specifier of specifiers) {
		const exports = await inspector.load(specifier).catch(() => undefined);
		if (exports)
			modules[specifier] = Object.fromEntries(Object.keys(exports).map((name) => [name, shapeOf(exports[name])]));
	}
	const runner = new pi.ExtensionRunner(extensions, runtime, scratch);
	const objects = {
		ExtensionAPI: namesOn(inspector.api),
		ExtensionContext: namesOn(runner.createContext()),
		ExtensionCommandContext: namesOn(runner.createCommandContext()),
		ExtensionUIContext: namesOn(runner.createContext().ui),
	};
	return { modules, objects, builtIns: dist ? await builtInsOf(dist) : {} };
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

function shapeOf(value: unknown): Shape | null {
	if (typeof value === "function") return { keys: namesOn(value), prototype: namesOn(value.prototype ?? null) };
	return value && typeof value === "object" && !(Symbol.iterator in value) ? { keys: namesOn(value) } : null;
}

/** pi's index exports none of these, so they come from its unbundled files, as far as it has them. */
async function builtInsOf(dist: string): Promise<Partial<BuiltIns>> {
	const importFile = (path: string) => import(pathToFileURL(join(dist, path)).href).catch(() => ({}));
	const names = (items?: { name: string }[]): string[] | undefined => items?.map(({ name }) => name);
	const { builtInExtensions } = await importFile("extensions/index.js");
	const { BUILTIN_SLASH_COMMANDS } = await importFile("core/slash-commands.js");
	const { KEYBINDINGS } = await importFile("core/keybindings.js");
	const runner = KEYBINDINGS ? readFileSync(join(dist, "core/extensions/runner.js"), "utf8") : "";
	const reserved = /RESERVED_\w+ = \[([^\]]*)\]/.exec(runner)?.[1]?.match(/[\w.]+/g);
	return {
		// Before pi could name them with `-e builtin:NAME`, they were not marked `builtin` and always loaded.
		extensions: names(builtInExtensions?.filter((extension: { builtin?: boolean }) => extension.builtin)),
		commands: names(BUILTIN_SLASH_COMMANDS),
		reservedKeys: reserved?.flatMap((action) =>
			[KEYBINDINGS[action]?.defaultKeys ?? []].flat().map((key) => `${action} ${key}`),
		),
	};
}
