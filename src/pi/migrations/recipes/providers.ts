import { constantOf, globalAt } from "../bindings.ts";
import { replace, replaceString, replaceValue } from "../edits.ts";
import { changedIn, type Hit, type Recipe, unknownForm } from "../hit.ts";
import { accessesTo, requireOnlyPiReads } from "../readers.ts";
import { refuse } from "../refusal.ts";
import {
	entryOf,
	entryWithKey,
	is,
	isField,
	keyOf,
	lastNameOf,
	type Node,
	stringValue,
	valueIn,
	wrapped,
} from "../syntax.ts";

function isReadFromEnvironment(hit: Hit, name: string): boolean {
	return accessesTo(hit, name).some((node) => lastNameOf(node.parent()?.field("object")) === "env");
}

/** A server of the user's own, or one with a login, may take any text as its key, the variable's name included. */
function mayNeedNoKey(hit: Hit, provider: Node): boolean {
	const baseUrl = entryOf(provider, "baseUrl");
	const isPublic = !baseUrl || stringValue(constantOf(hit.source, valueIn(baseUrl)))?.startsWith("https://");
	return !isPublic || !!entryOf(provider, "oauth");
}

/** pi used to read a bare name as a variable where one was set, and as text otherwise. `$NAME` is always a variable. */
export const variableName: Recipe = {
	matches: changedIn("0.79.4", "apiKey", "headers"),
	rewrite(hit) {
		hit.needsRelease("0.77.0");
		return hit.nodes.map((literal) => {
			const name = stringValue(literal) ?? unknownForm();
			const entry = wrapped(literal).parent() as Node;
			const isHeader = hit.fault.symbol === "headers";
			if (!isField(wrapped(literal), "pair", "value") || (!isHeader && keyOf(entry) !== "apiKey"))
				refuse("The name is passed around, and may serve other purposes too.");
			const provider = (isHeader ? entry.parent()?.parent()?.parent() : entry.parent()) as Node;
			if (isHeader && !isReadFromEnvironment(hit, name) && !/api[-_]?key$/i.test(keyOf(entry)))
				refuse("The header's value may be meant as it is written.");
			if (!entryOf(provider, hit.fault.symbol ?? "")) unknownForm();
			requireOnlyPiReads(hit, provider, hit.fault.symbol ?? "", ["registerProvider"]);
			if (!isHeader && !mayNeedNoKey(hit, provider)) return replaceString(literal, `$${name}`);
			const choice = `${globalAt(hit.source, entry, "process")}.env.${name} ? ${hit.source.quoted(`$${name}`)} : ${literal.text()}`;
			return replaceValue(entry, choice);
		});
	},
};

export const sessionIdHeader: Recipe = {
	matches: ({ code, symbol, owner }) => code === "ignored-option" && symbol === "sendSessionIdHeader" && !!owner,
	rewrite: (hit) =>
		hit.nodes.map((key) => {
			const entry = entryWithKey(key) ?? unknownForm();
			const successor = hit.needs("OpenAIResponsesCompat", "sessionAffinityFormat");
			if (!is(valueIn(entry), "false") || entryOf(entry.parent(), successor)) unknownForm();
			requireOnlyPiReads(hit, entry.parent() as Node, keyOf(entry), []);
			return replace(entry, `${successor}: ${hit.source.quoted("openai-nosession")}`);
		}),
};
