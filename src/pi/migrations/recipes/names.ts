// Names that were renamed or moved.
import type { Edit, Fault } from "../../../model/finding.ts";
import { MODULES, memberOf, own } from "../../../model/surface.ts";
import { releaseIndex, surfaceAt } from "../../history.ts";
import type { Past } from "../../past.ts";
import { constantOf } from "../bindings.ts";
import { insert, removeItem, renameKey, replaceString } from "../edits.ts";
import { missing, type Recipe, unknownForm } from "../hit.ts";
import { addImport, statementOf, swapImport } from "../imports.ts";
import { accessesTo, requireOnlyPiReads } from "../readers.ts";
import { refuse } from "../refusal.ts";
import {
	accessNamed,
	argumentsOf,
	callOf,
	endOf,
	entryOf,
	entryWithKey,
	is,
	isAssigned,
	isSame,
	type Node,
	partsOf,
	startOf,
	stringValue,
	wrapped,
} from "../syntax.ts";

const [OLD_SCOPE, NEW_SCOPE] = ["@mariozechner", "@earendil-works"];

/** This one is in most older extensions, so it does without the parser. */
export const oldScope: Recipe = {
	matches: ({ code, symbol }) => code === "deprecated-api" && symbol === OLD_SCOPE,
	rewrite: (hit) =>
		hit.places.map((place) => {
			const start = hit.source.offsetOf(place) + 1;
			const specifier = /^[^"'`]*/.exec(hit.source.text.slice(start, start + 200))?.[0] ?? "";
			if (!specifier.startsWith(`${OLD_SCOPE}/`)) unknownForm();
			hit.needs(MODULES, specifier.replace(OLD_SCOPE, NEW_SCOPE));
			return { start, end: start + OLD_SCOPE.length, text: NEW_SCOPE };
		}),
};

/** The new name, where the old one was only renamed. */
function newNameOf({ code, owner, symbol = "" }: Fault, past: Past): string | undefined {
	if (!owner || !/^(missing-(member|export)|ignored-option)$/.test(code)) return undefined;
	const { successor, entry, replacements } = past.storyOf(owner, symbol);
	const isRename = successor
		? successor.isRename
		: entry?.kind === "renamed" && entry.subjects.length === 1 && entry.replacements.length === 1;
	return isRename ? replacements.find((name) => memberOf(past.target.surface, owner, name)) : undefined;
}

export const renamed: Recipe = {
	matches: (fault, past) => !!newNameOf(fault, past),
	rewrite(hit) {
		const { owner = "", symbol = "" } = hit.fault;
		const name = hit.needs(owner, newNameOf(hit.fault, hit.past) as string);
		const keys = hit.nodes;
		if (keys.some((key) => (stringValue(key) ?? key.text()) !== symbol)) unknownForm();
		// What is assigned under one name would be read under the other.
		const accesses = accessesTo(hit, symbol);
		const isWritten = accesses.some((access) => isAssigned(access.parent() as Node));
		if (isWritten && !accesses.every((access) => keys.some((key) => isSame(key, access))))
			refuse(`${symbol} is assigned, and not all its uses are known to be on pi's object.`);
		for (const object of keys.flatMap((key) => entryWithKey(key)?.parent() ?? [])) {
			if (entryOf(object, name)) refuse(`The object has ${name} already.`);
			requireOnlyPiReads(hit, object, symbol, [owner.replace(/Options$/, "")]);
		}
		return keys.map((key) => renameKey(key, name));
	},
};

/** Only where the other module exports it with the same parameters: a namesake may be another thing. */
function newHomeOf({ code, owner, symbol = "" }: Fault, past: Past): string | undefined {
	const from = code === "missing-export" && owner && past.moduleExporting(symbol);
	if (!from) return undefined;
	const { surface, history } = past.target;
	const { status, version, member } = past.storyOf(owner, symbol);
	const type = memberOf(surface, memberOf(surface, MODULES, from)?.to ?? "", symbol)?.to;
	if (status !== "removed" || !version || !type || type !== member?.to) return undefined;
	const before = surfaceAt(history, releaseIndex(history, version) - 1);
	return JSON.stringify(own(before, type)) === JSON.stringify(own(surface, type)) ? from : undefined;
}

export const movedExport: Recipe = {
	matches: (fault, past) => !!newHomeOf(fault, past),
	rewrite(hit) {
		const from = hit.needs(MODULES, newHomeOf(hit.fault, hit.past) as string);
		hit.needs(memberOf(hit.past.target.surface, MODULES, from)?.to ?? "", hit.fault.symbol ?? "");
		return hit.nodes.flatMap((name) => {
			const specifier = name.parent() as Node;
			if (!is(specifier, "import_specifier")) refuse("It is not imported by name.");
			const statement = statementOf(specifier);
			const isAlone = partsOf(specifier.parent()).length === 1 && partsOf(partsOf(statement)[0]).length === 1;
			if (isAlone) return [replaceString(statement.field("source") as Node, from)];
			return [removeItem(specifier), addImport(hit.source, specifier.text(), from, statement)];
		});
	},
};

export const supportsXhigh: Recipe = {
	matches: missing(/^module:pi-ai/, "supportsXhigh"),
	rewrite: (hit) =>
		hit.nodes.flatMap((name) => {
			const { uses, edits } = swapImport(hit.source, name, hit.needs("module:pi-ai", "getSupportedThinkingLevels"));
			const tests = uses.flatMap((use): Edit[] => {
				if (is(use.parent(), "type_query")) return [];
				const call = callOf(use) ?? refuse("supportsXhigh is passed on or tested for, and not only called.");
				// The old function went by the model's id alone.
				if (is(constantOf(hit.source, argumentsOf(call)[0]), "object")) refuse("Its successor needs a whole model.");
				return [insert(endOf(call), `.includes(${hit.source.quoted("xhigh")})`)];
			});
			return [...edits, ...tests];
		}),
};

function readAt(name: Node): Node {
	const access = accessNamed(name) ?? unknownForm();
	return isAssigned(access) ? refuse("It is assigned, and not only read.") : access;
}

export const commandPath: Recipe = {
	matches: missing("SlashCommandInfo", "path"),
	rewrite: (hit) =>
		hit.nodes
			.map((name) => readAt(name).field("property") as Node)
			.map((name) => insert(startOf(name), `${hit.needs("SlashCommandInfo", "sourceInfo")}.`)),
};

/** `scope` has kept the values "user" and "project", but not "path". */
export const skillSource: Recipe = {
	matches: missing(/^(Skill|PromptTemplate)$/, "source"),
	rewrite: (hit) =>
		hit.nodes.map((name) => {
			if (!is(wrapped(readAt(name)).parent(), "template_substitution"))
				refuse("Its successor has other values, and this code does more than show it.");
			return renameKey(name, `${hit.needs(hit.fault.owner ?? "", "sourceInfo")}.scope`);
		}),
};
