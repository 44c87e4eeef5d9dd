// Changes to providers, models and credentials.
import { piValuesIn } from "../../analysis/flow/pi-values.ts";
import { entriesOf } from "../../analysis/flow/wiring/objects.ts";
import { descendants, type Node } from "../../analysis/syntax/file.ts";
import {
	callTaking,
	contains,
	entryValue,
	isCall,
	keyOf,
	statementsAfter,
	stringValue,
	wrapped,
} from "../../analysis/syntax/nodes.ts";
import { globalName, resolved } from "../../analysis/syntax/scopes.ts";
import type { Match, Matcher, Rule, Usage } from "../../analysis/usage.ts";
import {
	anyOf,
	argument,
	at,
	calls,
	comparedWith,
	lacking,
	named,
	onward,
	option,
	outdatedString,
	reads,
	where,
} from "./matchers.ts";

const PROVIDER = /^ProviderConfig(Input)?$/;

const TO_A_PROVIDER = ["complete", "stream", "streamSimple", "getProvider", "getRegisteredProviderConfig", "runtime"];

const apiKeys = option(PROVIDER, "apiKey");
const headerValues: Matcher = (usage) =>
	at(
		option(
			PROVIDER,
			"headers",
		)(usage).flatMap(({ node }) => usage.flow.valuesOf(node).flatMap(entriesOf).map(entryValue)),
	);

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
		symbol: "apiKey",
		severity: "warning",
		message:
			"pi no longer reads a bare name here as an environment variable. It sends the name itself as the apiKey or header.",
		advice: "If it names a variable, put $ before it.",
		match: where(
			anyOf(outdatedString(apiKeys, asReference), named("headers", outdatedString(headerValues, asReference))),
			(match, usage) => !isLastResort(match, usage),
		),
	},
	{
		code: "wrong-argument",
		symbol: "cost",
		severity: "warning",
		message: "This model has no cost, so pi's own APIs fail each request whose answer reports its usage.",
		advice: "Add cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }.",
		match: where(
			lacking(/^Provider\w*ModelConfig$/, "cost"),
			(_, usage) => option(PROVIDER, "streamSimple")(usage).length === 0,
		),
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
				outdatedString(apiKeys, (text) => /^\$\{?(\w+)\}?$/.exec(text)?.[1])(usage).map(({ node }) => ({ node })),
			where(apiKeys, ({ node }) => node.type === "TemplateLiteral" && node.quasis[0]?.value.cooked === "$"),
		),
	},
	{
		version: "0.80.8",
		symbol: "refresh",
		severity: "warning",
		message: "ctx.modelRegistry.refresh() is asynchronous, so the read after it sees the old models.",
		advice: "Await it.",
		snippet: ["ctx.modelRegistry.refresh();", "await ctx.modelRegistry.refresh();"],
		match: where(calls("ModelRegistry.refresh"), ({ node }, { meetings }) => {
			const later = node.parent?.type === "ExpressionStatement" ? statementsAfter(node.parent) : [];
			return meetings
				.callsOf(/^ModelRegistry\.(find|getAll|getAvailable)$/)
				.some((read) => later.some((statement) => contains(statement, read.node)));
		}),
	},
	{
		version: "0.80.8",
		symbol: "complete",
		severity: "warning",
		message: "pi-ai's own complete() and stream() throw for a model whose API an extension supplies.",
		advice: "Use ctx.modelRegistry.complete() where this pi has it.",
		match: globalRequests,
	},
	{
		version: "0.80.8",
		symbol: "ModelRegistry",
		severity: "error",
		throws: true,
		message: "new ModelRegistry takes a ModelRuntime. With anything else its methods throw.",
		advice: "Use ctx.modelRegistry, or pass await ModelRuntime.create().",
		match: ({ flow, meetings }) =>
			meetings.callsOf("typeof ModelRegistry").flatMap(({ node, args }) => {
				const isWrong =
					args.length !== 1 || flow.valuesOf(args[0]).some(({ kind }) => kind === "object" || kind === "string");
				return isWrong ? [{ node }] : [];
			}),
	},
	{
		version: "0.84.0",
		symbol: "headers",
		severity: "note",
		message: 'The headers from getApiKeyAndHeaders() can have null values, which fetch would send as "null".',
		advice: "Skip the null values, or pass the headers to pi-ai unchanged.",
		match: where(reads("ModelRegistry.getApiKeyAndHeaders()", "headers"), ({ node }, { flow }) =>
			flow.placesReachedFrom(node).some(isSentAsIs),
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

/** Requests for a model of the user's choice, in code that has no way to the providers of other extensions. */
function globalRequests(usage: Usage): Match[] {
	const { flow, meetings } = usage;
	const looksUp = (): boolean =>
		meetings
			.callsOf("ModelRegistry.find")
			.some(({ args: [provider] }) => provider && flow.stringsOf(provider).length === 0);
	const isUsersModel = ({ node }: Match): boolean =>
		piValuesIn(flow.slot(node)).some(({ path }) => {
			const { step, from = -1 } = flow.pi.paths[path] ?? {};
			return step === "model" || (flow.pi.paths[from]?.step === "find" && looksUp());
		});
	// Without a stream function of its own, the loop uses pi-ai's.
	const loops = meetings.callsOf("agentLoop").filter(({ args }) => args.length > 2 && args.length < 5);
	const requests = [
		...argument(/^(complete|stream)(Simple)?$/, 0)(usage).filter(isUsersModel),
		...(meetings.named("model").length > 0 ? at(loops.map(({ node }) => node)) : []),
	];
	const asksRegistry = TO_A_PROVIDER.some((name) => meetings.accessesOf("ModelRegistry", name).length > 0);
	return asksRegistry ? requests.map((match) => ({ ...match, severity: "note" })) : requests;
}

/** In `process.env.KEY || "KEY"` the name is used only where the variable is not set, so `$KEY` would do no better. */
function isLastResort({ node }: Match, { flow }: Usage): boolean {
	const variable = `process.env.${stringValue(node)}`;
	const readsVariable = (source: Node): boolean =>
		descendants(resolved(source)).some((part) => {
			const key =
				part.type === "MemberExpression" && globalName(part.object) === "process.env"
					? stringValue(resolved(part.property))
					: undefined;
			return (
				globalName(part) === variable ||
				`process.env.${key}` === variable ||
				(isCall(part) &&
					flow.functionsOf(part.callee).some((fn) => descendants(fn).some((inner) => globalName(inner) === variable)))
			);
		});
	return flow.placesReachedFrom(node).some((place) => {
		const { parent } = wrapped(place);
		if (parent?.type === "ConditionalExpression") return readsVariable(parent.test);
		return parent?.type === "LogicalExpression" && parent.right === wrapped(place) && readsVariable(parent.left);
	});
}

function isSentAsIs(headers: Node): boolean {
	const { parent } = wrapped(headers);
	const call = callTaking(
		parent?.type === "Property" && keyOf(parent) === "headers" ? (parent.parent as Node) : headers,
	);
	return (
		parent?.type === "SpreadElement" ||
		["fetch", "Headers", "Object.entries", "Object.values"].includes(globalName(call?.callee) ?? "")
	);
}
