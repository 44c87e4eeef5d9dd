// A tool's schema, and rendering.
import { constantOf, usesOf } from "../bindings.ts";
import { insert, prepend, replace } from "../edits.ts";
import { changedIn, type Hit, type Recipe, unknownForm } from "../hit.ts";
import { requireOnlyPiReads } from "../readers.ts";
import { refuse } from "../refusal.ts";
import {
	calleeOf,
	closest,
	endOf,
	entryOf,
	is,
	isFunction,
	keyOf,
	lastNameOf,
	type Node,
	parametersOf,
	partsOf,
	patternOf,
	startOf,
	usesArguments,
	valueIn,
	wrapped,
} from "../syntax.ts";

function ignoresItsParameters(hit: Hit, execute: Node): boolean {
	const [id, parameters] = parametersOf(execute).map(patternOf);
	if (usesArguments(execute) || is(id, "rest_pattern")) return false;
	return !parameters || (is(parameters, "identifier") && usesOf(hit.source, parameters).length === 0);
}

export const emptySchema: Recipe = {
	matches: changedIn("0.86.0", "parameters"),
	rewrite: (hit) =>
		hit.nodes.map((tool) => {
			const execute = is(tool, "object") ? constantOf(hit.source, valueIn(entryOf(tool, "execute"))) : unknownForm();
			if (!execute || !isFunction(execute) || !ignoresItsParameters(hit, execute))
				refuse("The tool may take arguments, and only its author knows their schema.");
			return prepend(tool, `parameters: { type: ${hit.source.quoted("object")}, properties: {} },`);
		}),
};

export const emptyRenderer: Recipe = {
	matches: changedIn("0.62.0", "renderCall", "renderResult"),
	rewrite: (hit) =>
		hit.nodes.flatMap((nothing) => {
			const renderer = closest(nothing, isFunction) ?? unknownForm();
			const entry = is(renderer, "method_definition") ? renderer : (wrapped(renderer).parent() as Node);
			if (!is(entry.parent(), "object") || keyOf(entry) !== hit.fault.symbol)
				refuse("The renderer may have other callers, which expect nothing back.");
			requireOnlyPiReads(hit, entry.parent() as Node, keyOf(entry), ["registerTool"]);
			const { name, edits } = hit.import("Container", "pi-tui");
			if (is(nothing, "undefined", "null")) return [...edits, replace(nothing, `new ${name}()`)];
			if (!is(nothing, "return_statement") || partsOf(nothing).length > 0) unknownForm();
			return [...edits, insert(startOf(nothing) + "return".length, ` new ${name}()`)];
		}),
};

export const cachedLines: Recipe = {
	matches: changedIn("1.6.0", "render"),
	rewrite: (hit) =>
		hit.nodes.map((node) => {
			const call = closest(node, (outer) => is(outer, "call_expression") && lastNameOf(calleeOf(outer)) === "render");
			return insert(endOf(call ?? unknownForm()), ".slice()");
		}),
};
