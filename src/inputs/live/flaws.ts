// Registrations that pi's loader accepts, and that fail when a model meets them.
import type { Flaw } from "../../model/extension.ts";
import { ownFile, SERVED_PI_AI } from "../../platform/self.ts";
import {
	type LoadedExtension,
	loadOne,
	type Pi,
	type ProviderRegistration,
	withoutSettings,
} from "../probe/child/pi.ts";

type Schema = Record<string, unknown>;

/** The keywords whose value is a schema or a list of them, and those that hold schemas by name. */
const NESTED = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"];
const NAMED = ["properties", "patternProperties", "$defs", "definitions"];

const PORTABLE_NAME = /^[\w-]{1,64}$/;

export function toolFlaws({ tools }: LoadedExtension): Flaw[] {
	return [...tools].flatMap(([name, { definition }]) => {
		const { parameters, execute } = definition;
		const kinds: Flaw["kind"][] = isSchema(parameters) ? schemaFlaws(parameters) : ["no-parameters"];
		if (typeof execute !== "function") kinds.unshift("no-execute");
		if (!PORTABLE_NAME.test(name)) kinds.push("odd-name");
		return kinds.map((kind) => ({ kind, capability: `tool:${name}` }));
	});
}

function schemaFlaws(root: Schema): Flaw["kind"][] {
	const schemas = new Set([root]);
	for (const schema of schemas) {
		const named = NAMED.flatMap((keyword) => Object.values(schema[keyword] ?? {}));
		for (const inner of [...NESTED.flatMap((keyword) => schema[keyword]), ...named])
			if (isSchema(inner)) schemas.add(inner);
	}
	const kinds: Flaw["kind"][] = [];
	if (root.type !== "object") kinds.push("root-not-object");
	if ([...schemas].some((schema) => schema.enum && !schema.type)) kinds.push("untyped-enum");
	if ([...schemas].some((schema) => schema.patternProperties)) kinds.push("pattern-properties");
	return kinds;
}

function isSchema(value: unknown): value is Schema {
	return typeof value === "object" && value !== null;
}

interface PiAi {
	getApiProvider?(api: string): unknown;
	getModels?(provider: string): { api: string }[];
}

/** Ask once pi has taken the providers in, because that registers the APIs which they bring. */
export async function providerFlaws(
	pi: Pi,
	providers: ProviderRegistration[],
	scratch: string,
): Promise<[path: string, flaw: Flaw][]> {
	const needs = providers.flatMap((provider) => apisNeededBy(provider).map((api) => ({ ...provider, api })));
	if (needs.length === 0) return [];
	const { getApiProvider, getModels } = await servedPiAi(pi, scratch);
	const isImplemented = (provider: string, api: string): boolean =>
		!getApiProvider || !!getApiProvider(api) || !!getModels?.(provider).some((model) => model.api === api);
	return needs
		.filter(({ name, api }) => !isImplemented(name, api))
		.map(({ name, api, extensionPath }) => [
			extensionPath,
			{ kind: "unknown-api", capability: `provider:${name}`, api },
		]);
}

/** The APIs of its chat models, except the one that it implements itself. */
function apisNeededBy({ config }: ProviderRegistration): string[] {
	const models = Array.isArray(config?.models) ? config.models : [];
	const apis = models.filter((model) => (model?.type ?? "chat") === "chat").map((model) => model?.api ?? config?.api);
	return [...new Set(apis)].flatMap((api) => (!api || (config?.streamSimple && api === config.api) ? [] : [api]));
}

/** Only an extension gets the copy of pi-ai that pi itself uses. */
async function servedPiAi(pi: Pi, scratch: string): Promise<PiAi> {
	await loadOne(pi, ownFile(SERVED_PI_AI), withoutSettings(pi, scratch, scratch));
	return (globalThis as { servedPiAi?: PiAi }).servedPiAi ?? {};
}
