// What a provider's stream is given.
import type { Edit } from "../../../model/finding.ts";
import { own } from "../../../model/surface.ts";
import { constantOf, isConstant } from "../bindings.ts";
import { insert, prepend, replace, replaceValue } from "../edits.ts";
import { type FileEdit, type Hit, missing, type Recipe, unknownForm } from "../hit.ts";
import { accessesTo } from "../readers.ts";
import { refuse } from "../refusal.ts";
import type { Source } from "../source.ts";
import {
	accessNamed,
	endOf,
	entryWithKey,
	is,
	isFunction,
	keyOf,
	type Node,
	parametersOf,
	partsOf,
	patternOf,
	startOf,
	usesArguments,
	usesThis,
	valueIn,
} from "../syntax.ts";

/** The exports of pi-ai that take a transcript, and would find no prompt and no tools in the old form. */
const TAKES_A_TRANSCRIPT = /^stream(?!Simple$)\w|Api$|^getApiProvider$|^getCurrent|Transcript|SystemMessage/;

function usesTranscripts(hit: Hit): boolean {
	const names = Object.keys(own(hit.past.target.surface, "module:pi-ai") ?? {});
	const isUsed = (name: string): boolean =>
		hit.everywhere(name).some((node) => is(node.parent(), "import_specifier") || accessNamed(node));
	return (
		names.filter((name) => TAKES_A_TRANSCRIPT.test(name)).some(isUsed) || accessesTo(hit, "streamSimple").length > 0
	);
}

/** The entries with the functions that pi calls for a provider's streams. */
function streamEntriesIn(source: Source): Node[] {
	const providers = source.occurrences("streamSimple").flatMap((key) => entryWithKey(key)?.parent() ?? []);
	return providers.flatMap(partsOf).filter((entry) => /^stream(Simple)?$/.test(keyOf(entry)));
}

function giveOldContext(hit: Hit, source: Source, entry: Node): Edit[] {
	const prompt = hit.import("getCurrentSystemPrompt", "pi-ai", source);
	const tools = hit.import("getCurrentTools", "pi-ai", source);
	const imports = [...prompt.edits, ...tools.edits];
	const transcript = source.freshName("transcript");
	const messages = `${transcript}.messages`;
	const others = `${messages}.filter(({ role }) => role !== ${source.quoted("system")})`;
	const fields = [
		`systemPrompt: ${prompt.name}(${messages})`,
		`tools: ${tools.name}(${messages})`,
		`messages: ${others}`,
	];
	const context = source.objectLiteral(fields, partsOf(valueIn(entry)?.field("body"))[0] ?? entry);

	const stream = valueIn(entry) as Node;
	const [parameter, body] = [isFunction(stream) && parametersOf(stream)[1], stream.field("body")];
	if (parameter && body && is(body, "statement_block")) {
		const pattern = patternOf(parameter) as Node;
		const hasDefaults = parametersOf(stream).some((other) => other.field("value"));
		if (usesArguments(stream) || is(pattern, "rest_pattern") || hasDefaults) unknownForm();
		const keyword = is(pattern, "identifier") && isConstant(source, pattern) ? "const" : "let";
		return [...imports, replace(pattern, transcript), prepend(body, `${keyword} ${pattern.text()} = ${context};`)];
	}
	const head = `(model, ${transcript}, options) => `;
	const call = `(model, ${context}, options)`;
	if (
		isConstant(source, stream) &&
		!/^(model|options)$/.test(stream.text()) &&
		!usesThis(constantOf(source, stream) as Node)
	)
		return [...imports, replaceValue(entry, head + stream.text() + call)];
	if (!is(stream, "arrow_function")) refuse("The provider's stream is computed, so it cannot be wrapped.");
	const [model, options] = [source.freshName("model"), source.freshName("options")];
	return [
		...imports,
		insert(startOf(stream), `(${model}, ${transcript}, ${options}) => (`),
		insert(endOf(stream), `)(${model}, ${context}, ${options})`),
	];
}

/**
 * The prompt and the tools now come as system messages. Reading them from there is not enough, since old code takes a
 * message with that role for a tool's result. So each stream gets the context in the form that it was written for.
 */
export const providerContext: Recipe = {
	matches: missing("TranscriptContext", "systemPrompt", "tools"),
	rewrite(hit) {
		if (usesTranscripts(hit)) refuse("The context may go on to a function of pi's that needs its new form.");
		const edits = hit.sources.flatMap((source) =>
			streamEntriesIn(source)
				.flatMap((entry) => giveOldContext(hit, source, entry))
				.map((edit): FileEdit => ({ ...edit, file: source.path })),
		);
		return edits.length > 0 ? edits : refuse("The context does not come from a provider's streamSimple.");
	},
};
