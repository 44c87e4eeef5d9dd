// The options of sessions and resource loaders that an extension makes for itself.
import type { Edit } from "../../../model/finding.ts";
import { own } from "../../../model/surface.ts";
import { constantOf, declarationOf, globalAt } from "../bindings.ts";
import { appendArgument, prepend, removeItem, replace } from "../edits.ts";
import { changedIn, type Hit, type Recipe, unknownForm } from "../hit.ts";
import { importOf } from "../imports.ts";
import { requireOnlyPiReads } from "../readers.ts";
import { refuse } from "../refusal.ts";
import {
	argumentsOf,
	calleeOf,
	closest,
	entryOf,
	entryWithKey,
	is,
	isPath,
	keyOf,
	lastNameOf,
	type Node,
	partsOf,
	stringValue,
	valueIn,
} from "../syntax.ts";

const SESSION_MAKERS = ["createAgentSession", "createAgentSessionServices"];

/** Whether the storage is the one that the registry has, and so comes with the registry's runtime. */
function isStorageOf(hit: Hit, registry: Node, storage: Node | undefined): boolean {
	const textOf = (node: Node | undefined): string | undefined => constantOf(hit.source, node)?.text();
	const owner = constantOf(hit.source, storage);
	return lastNameOf(owner) === "authStorage" && textOf(owner?.field("object") ?? undefined) === textOf(registry);
}

/**
 * A new ModelRuntime would lack the providers that extensions have registered, and a key from --api-key. The registry's
 * own runtime has them. It is a private field, which TypeScript lets code read with brackets.
 */
export const modelRuntime: Recipe = {
	matches: ({ code, symbol = "", owner = "" }) =>
		code === "ignored-option" &&
		/^(modelRegistry|authStorage)$/.test(symbol) &&
		/^CreateAgentSession(Services)?Options$/.test(owner),
	rewrite: (hit) =>
		hit.nodes.flatMap((key) => {
			const options = entryWithKey(key)?.parent() ?? unknownForm();
			const [entry, storage] = [entryOf(options, "modelRegistry"), entryOf(options, "authStorage")];
			const registry = valueIn(entry);
			if (!entry || !registry || (storage && !isStorageOf(hit, registry, valueIn(storage))))
				refuse("The session has credentials of its own, which need a ModelRuntime made for them.");
			const isMadeHere = is(constantOf(hit.source, registry), "call_expression", "new_expression");
			if (isMadeHere) refuse("The session has a registry of its own, which needs a ModelRuntime made for it.");
			const option = hit.needs(hit.fault.owner ?? "", "modelRuntime");
			const isVariable = is(registry, "shorthand_property_identifier");
			if (entryOf(options, option) || !(isVariable || isPath(registry))) unknownForm();
			for (const old of storage ? [entry, storage] : [entry])
				requireOnlyPiReads(hit, options, keyOf(old), SESSION_MAKERS);
			const runtime = `${registry.text()}?.[${hit.source.quoted(hit.needs("ModelRegistry", "runtime"))}]`;
			return [replace(entry, `${option}: ${runtime}`), ...(storage ? [removeItem(storage)] : [])];
		}),
};

const TOOL_SETS: Record<string, string[]> = {
	createCodingTools: ["read", "bash", "edit", "write"],
	codingTools: ["read", "bash", "edit", "write"],
	createReadOnlyTools: ["read", "grep", "find", "ls"],
	readOnlyTools: ["read", "grep", "find", "ls"],
};

/** The names of pi's own tools that an expression makes. */
function builtInToolsOf(hit: Hit, node: Node | undefined): string[] {
	if (node && is(node, "array")) return partsOf(node).flatMap((item) => builtInToolsOf(hit, item));
	if (node && is(node, "spread_element")) return builtInToolsOf(hit, partsOf(node)[0]);
	const isCall = !!node && is(node, "call_expression");
	const maker = isCall ? calleeOf(node) : node;
	const specifier = maker && declarationOf(hit.source, maker)?.parent();
	const from = specifier && closest(specifier, (outer) => is(outer, "import_statement"))?.field("source");
	const name = stringValue(from)?.endsWith("/pi-coding-agent") ? (specifier?.field("name")?.text() ?? "") : "";
	const single = /^(?:create)?(read|bash|edit|write|grep|find|ls)Tool$/i.exec(name)?.[1]?.toLowerCase();
	const names = single ? [single] : own(TOOL_SETS, name);
	const hasOptions = isCall && argumentsOf(node).length > 1;
	return names && !hasOptions ? names : refuse("The list has tools other than pi's own, as they come.");
}

/**
 * pi only ever took the names from these objects. A plain list of names would now also turn off the custom tools and
 * those of extensions, so the built-in ones are turned off and the named ones added.
 */
export const toolNames: Recipe = {
	matches: changedIn("0.68.0", "tools"),
	rewrite(hit) {
		hit.needsRelease("1.3.0");
		return hit.nodes.map((node) => {
			const entry = closest(node, (outer) => is(outer, "pair") && keyOf(outer) === "tools") ?? unknownForm();
			const options = entry.parent() as Node;
			if (entryOf(options, "noTools")) unknownForm();
			requireOnlyPiReads(hit, options, "tools", SESSION_MAKERS);
			const names = builtInToolsOf(hit, valueIn(entry)).map((name) => hit.source.quoted(`+${name}`));
			if (names.length === 0) unknownForm();
			return replace(entry, `noTools: ${hit.source.quoted("builtin")}, tools: [${names.join(", ")}]`);
		});
	},
};

/** These were pi's own defaults. */
export const defaultFolders: Recipe = {
	matches: changedIn("0.68.0", "cwd", "agentDir"),
	rewrite: (hit) =>
		hit.nodes.flatMap((node): Edit[] => {
			const options = is(node, "object") ? node : undefined;
			const agentDir = entryOf(options, "agentDir") ? undefined : hit.import("getAgentDir", "pi-coding-agent");
			const entries = [
				...(entryOf(options, "cwd") ? [] : [`cwd: ${globalAt(hit.source, node, "process")}.cwd()`]),
				...(agentDir ? [`agentDir: ${agentDir.name}()`] : []),
			].join(", ");
			if (options) return [...(agentDir?.edits ?? []), prepend(options, `${entries},`)];
			const call = closest(node, (outer) => is(outer, "call_expression", "new_expression"));
			if (!call?.field("arguments") || argumentsOf(call).length > 0) return unknownForm();
			return [...(agentDir?.edits ?? []), appendArgument(call, `{ ${entries} }`)];
		}),
};

export const sessionFolder: Recipe = {
	matches: changedIn("1.8.0", "open"),
	rewrite: (hit) =>
		hit.nodes.flatMap((node) => {
			const call = closest(node, (outer) => is(outer, "call_expression") && lastNameOf(calleeOf(outer)) === "open");
			const [path, folder] = argumentsOf(call);
			if (!call || !path || folder || !isPath(path)) return unknownForm();
			const dirname = importOf(hit.source, "dirname", "node:path");
			return [...dirname.edits, appendArgument(call, `${dirname.name}(${path.text()})`)];
		}),
};
