// Reading keys and credentials.
import type { Edit } from "../../../model/finding.ts";
import { constantOf, globalAt, nameGivenTo, usesOf } from "../bindings.ts";
import { insert, replace } from "../edits.ts";
import { type Hit, missing, type Recipe, unknownForm } from "../hit.ts";
import { refuse } from "../refusal.ts";
import {
	accessNamed,
	accessOn,
	argumentsOf,
	callOf,
	endOf,
	isField,
	isPath,
	lastNameOf,
	type Node,
	startOf,
	stringValue,
	unwrapped,
	wrapped,
} from "../syntax.ts";

const REGISTRY = "ModelRegistry";

/** The fault's places as `registry.name`. Code that asks whether the name exists has its own plan for a pi without it. */
function accessesOf(hit: Hit, isUse: (access: Node) => unknown): Node[] {
	const accesses = hit.nodes.map((name) => accessNamed(name) ?? unknownForm());
	const receiverOf = (access: Node): string => lastNameOf(access.field("object"));
	const isTest = (node: Node): boolean => {
		const access = accessNamed(node);
		if (!access) return isField(node, "binary_expression", "left") && node.parent()?.field("operator")?.text() === "in";
		return accesses.some((other) => receiverOf(other) === receiverOf(access)) && !isUse(access);
	};
	if (hit.source.occurrences(hit.fault.symbol ?? "").some(isTest))
		refuse(`${hit.fault.symbol} is also tested for or passed on.`);
	return accesses;
}

export const modelApiKey: Recipe = {
	matches: missing(REGISTRY, "getApiKey"),
	rewrite: (hit) =>
		accessesOf(hit, callOf).flatMap((access) => {
			const call = callOf(access) as Node;
			if (stringValue(constantOf(hit.source, argumentsOf(call)[0])) !== undefined)
				refuse("It is given a name where it took a model.");
			return [
				replace(access.field("property") as Node, hit.needs(REGISTRY, "getApiKeyAndHeaders")),
				insert(endOf(call), ".then((auth) => (auth.ok ? auth.apiKey : undefined))"),
			];
		}),
};

/** The name of the method that is called on this storage, if all it does is read. */
function readingMethodOn(storage: Node): string {
	const method = accessOn(storage);
	if (!method || !callOf(method)) refuse("authStorage is also tested for or passed on.");
	const name = lastNameOf(method);
	if (!/^(get|has|getApiKey)$/.test(name)) refuse(`authStorage.${name} has no successor that an extension can call.`);
	if (argumentsOf(callOf(method)).length !== 1) unknownForm();
	return name;
}

function rewriteRead(hit: Hit, storage: Node): Edit[] {
	const name = readingMethodOn(storage);
	const call = callOf(accessOn(storage)) as Node;
	const callee = { start: startOf(call), end: startOf(call.field("arguments") as Node) };
	if (name === "getApiKey") {
		const registry = hit.source.text.slice(startOf(storage), startOf(storage.field("property") as Node));
		return [{ ...callee, text: registry + hit.needs(REGISTRY, "getApiKeyForProvider") }];
	}
	const read = hit.import("readStoredCredential", "pi-coding-agent");
	if (name === "get") return [...read.edits, { ...callee, text: read.name }];
	return [
		...read.edits,
		{ ...callee, text: `${globalAt(hit.source, call, "Boolean")}(${read.name}` },
		insert(endOf(call), ")"),
	];
}

/** `const storage = registry.authStorage` becomes an object with the methods that are called on it. */
function rewriteVariable(hit: Hit, storage: Node, variable: Node): Edit[] {
	const used = new Set(usesOf(hit.source, variable).map(readingMethodOn));
	const registry = (unwrapped(storage.field("object")) as Node).text();
	const methods: string[] = [];
	if (used.delete("getApiKey"))
		methods.push(`getApiKey: ${registry}.${hit.needs(REGISTRY, "getApiKeyForProvider")}.bind(${registry})`);
	const read = used.size > 0 ? hit.import("readStoredCredential", "pi-coding-agent") : undefined;
	if (used.has("get")) methods.push(`get: ${read?.name}`);
	if (used.has("has")) methods.push(`has: (provider${hit.source.typed("string")}) => !!${read?.name}(provider)`);
	return [...(read?.edits ?? []), replace(wrapped(storage), `{ ${methods.join(", ")} }`)];
}

export const authStorage: Recipe = {
	matches: missing(REGISTRY, "authStorage"),
	rewrite: (hit) =>
		accessesOf(hit, (access) => accessOn(access) ?? nameGivenTo(access)).flatMap((storage) => {
			if (!isPath(storage)) unknownForm();
			const variable = nameGivenTo(storage);
			if (variable && storage.text().includes("?.")) unknownForm();
			return variable ? rewriteVariable(hit, storage, variable) : rewriteRead(hit, storage);
		}),
};
