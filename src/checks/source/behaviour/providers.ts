// Changes to providers, models and credentials.
import { statementsAfter } from "../../../analysis/recovery.ts";
import { calleeOf, entryValue, keyOf, type Syntax, wrapped } from "../../../analysis/syntax.ts";
import { entriesOf } from "../../../analysis/wiring/objects.ts";
import {
	anyOf,
	argument,
	calls,
	comparedWith,
	type Matcher,
	onward,
	option,
	outdatedString,
	type Rule,
	reads,
	where,
} from "./rule.ts";

const PROVIDER = /^ProviderConfig(Input)?$/;

const apiKeys = option(PROVIDER, "apiKey");
const headerValues: Matcher = (usage) =>
	[...option(PROVIDER, "headers")(usage)].flatMap(({ node }) =>
		usage.flow
			.valuesOf(node)
			.flatMap(entriesOf)
			.flatMap((entry) => (entryValue(entry) ? [{ node: entryValue(entry) as Syntax }] : [])),
	);
const named =
	(symbol: string, matcher: Matcher): Matcher =>
	(usage) =>
		[...matcher(usage)].map((hit) => ({ ...hit, symbol }));

/** `MY_API_KEY`, but not a placeholder such as `NONE` or `NOT_NEEDED`. */
function asReference(text: string): string | undefined {
	return /^[A-Z][A-Z0-9_]*$/.test(text) &&
		/_(KEY|TOKEN|SECRET|PAT|PASSWORD|AUTH|CREDENTIALS?)(_|$)|APIKEY/.test(text) &&
		!/^(NO|DUMMY|FAKE|UNUSED)_|PLACEHOLDER/.test(text)
		? `$${text}`
		: undefined;
}

export const PROVIDER_RULES: Rule[] = [
	{
		version: "0.79.4",
		worksFrom: "0.77.0",
		symbol: "apiKey",
		severity: "warning",
		message:
			"pi no longer reads a bare name here as an environment variable. It sends the name itself as the apiKey or header.",
		advice: "Put $ before the name.",
		match: anyOf(outdatedString(apiKeys, asReference), named("headers", outdatedString(headerValues, asReference))),
	},
	{
		version: "0.77.0",
		onOlderPi: true,
		symbol: "apiKey",
		severity: "warning",
		message: "This pi does not expand $NAME in an apiKey. It sends the text itself as the key.",
		advice: "Upgrade pi to 0.77.0 or later.",
		match: anyOf(
			(usage) =>
				[...outdatedString(apiKeys, (text) => /^\$\{?(\w+)\}?$/.exec(text)?.[1])(usage)].map(({ node }) => ({ node })),
			where(apiKeys, ({ node }) => node.text.startsWith("`$${")),
		),
	},
	{
		version: "0.80.8",
		symbol: "refresh",
		severity: "warning",
		message: "ctx.modelRegistry.refresh() is asynchronous, so the read after it sees the old models.",
		advice: "Await it.",
		snippet: ["ctx.modelRegistry.refresh();", "await ctx.modelRegistry.refresh();"],
		match: where(calls("ModelRegistry.refresh"), ({ node }, usage) => {
			const later = node.parent?.kind === "expression_statement" ? statementsAfter(node.parent) : [];
			return usage
				.callsOf(/^ModelRegistry\.(find|getAll|getAvailable)$/)
				.some((read) => later.some((statement) => statement.contains(read.node)));
		}),
	},
	{
		version: "0.80.8",
		symbol: "complete",
		severity: "note",
		message: "pi-ai's own complete() and stream() throw for a model whose API an extension supplies.",
		advice: "Use ctx.modelRegistry.complete() where this pi has it.",
		match: where(onward(reads(/^Extension\w*Context$/, "model")), ({ node }, usage) =>
			usage.callsOf(/^(complete|stream)(Simple)?$/).some(({ args }) => args[0] === node),
		),
	},
	{
		version: "0.80.8",
		symbol: "ModelRegistry",
		severity: "warning",
		message: "new ModelRegistry takes a ModelRuntime. With anything else its methods throw.",
		advice: "Use ctx.modelRegistry, or pass await ModelRuntime.create().",
		match: (usage) =>
			usage.callsOf("typeof ModelRegistry").flatMap(({ node, args }) => {
				const isWrong =
					args.length !== 1 || usage.flow.valuesOf(args[0]).some(({ kind }) => kind === "object" || kind === "string");
				return isWrong ? [{ node }] : [];
			}),
	},
	{
		version: "0.84.0",
		symbol: "headers",
		severity: "note",
		message: 'The headers from getApiKeyAndHeaders() can have null values, which fetch would send as "null".',
		advice: "Skip the null values, or pass the headers to pi-ai unchanged.",
		match: where(reads("ModelRegistry.getApiKeyAndHeaders()", "headers"), ({ node }, usage) =>
			usage.placesReachedFrom(node).some((place) => {
				const { parent } = wrapped(place);
				const call =
					parent?.kind === "pair" && keyOf(parent) === "headers" ? parent.parent?.parent?.parent : parent?.parent;
				return (
					parent?.kind === "spread_element" ||
					/^(fetch|Headers|Object\.(entries|values))$/.test((call && calleeOf(call)?.text) ?? "")
				);
			}),
		),
	},
	{
		version: "1.0.3",
		symbol: "azure-openai-responses",
		severity: "warning",
		message:
			'The provider "azure-openai-responses" is now "azure", so this finds no model. The api of that name is unchanged.',
		advice: 'Use "azure" as the provider.',
		match: outdatedString(
			anyOf(
				argument(
					/^(get(Builtin)?Models?|Model(Registry|Runtime)\.(find|getModels?|getApiKeyForProvider|getProviderAuth))$/,
					0,
				),
				comparedWith(onward(reads(/^(Model|AssistantMessage)$/, "provider"))),
			),
			(text) => (text === "azure-openai-responses" ? "azure" : undefined),
		),
	},
];
