// The repairs of a vanished name that keep the code's meaning.
import {
	argumentsOf,
	callOf,
	hasModifier,
	isFunction,
	isOptional,
	keyNodeOf,
	parametersOf,
	type Syntax,
	unwrap,
	wrapped,
} from "../../analysis/syntax.ts";
import type { Use } from "../../analysis/usage.ts";
import type { Edit, Migration } from "../../model/finding.ts";
import { MODULES, memberOf, own } from "../../model/surface.ts";
import { releaseIndex, surfaceAt } from "../../pi/history.ts";
import type { Story } from "../../pi/past.ts";
import { SESSION_START_REASONS } from "../../pi/successors.ts";
import { insert, replace, replaceString, type SourceInput } from "./input.ts";

/** The new name, where the old one was only renamed. */
export function renamedTo(
	{ target }: SourceInput,
	owner: string,
	{ successor, entry, replacements }: Story,
): string | undefined {
	const isPlainRename = successor
		? successor.isRename
		: entry?.subjects.length === 1 && entry.replacements.length === 1 && /\brenamed\b/i.test(entry.text);
	const [name = ""] = replacements;
	return isPlainRename && memberOf(target.surface, owner, name) ? name : undefined;
}

/** Renames the key of a member access, an object's entry, a pattern's entry or an import, and keeps the local name. */
export function renameKey(node: Syntax, name: string): Edit {
	if (node.kind === "subscript_expression") return replace(node.field("index") as Syntax, JSON.stringify(name));
	const key = keyNodeOf(node) as Syntax;
	if (key.kind.startsWith("shorthand_property")) return insert(key.start, `${name}: `);
	return node.kind.endsWith("_specifier") && !node.field("alias")
		? insert(key.start, `${name} as `)
		: replace(key, name);
}

export function migrateName(
	input: SourceInput,
	{ node, name }: Use,
	owner: string,
	story: Story,
): Migration | undefined {
	const { past } = input;
	const renamed = renamedTo(input, owner, story);
	if (renamed) return { edits: [renameKey(node, renamed)], worksFrom: past.addedIn(owner, renamed) };
	if (node.kind === "import_specifier") return moveImport(input, node, owner, name, story);
	const call = callOf(node);
	if (
		owner === "ModelRegistry" &&
		name === "getApiKey" &&
		call &&
		!isOptional(call) &&
		// A provider's name calls for another method than a model does.
		input.usage.stringsOf(argumentsOf(call)[0]).length === 0 &&
		story.replacements.includes("getApiKeyAndHeaders")
	) {
		const unpack = insert(call.end, ".then((auth) => (auth.ok ? auth.apiKey : undefined))");
		return {
			edits: [renameKey(node, "getApiKeyAndHeaders"), unpack],
			worksFrom: past.addedIn(owner, "getApiKeyAndHeaders"),
		};
	}
	return undefined;
}

/** Only where the other module exported it beside the old one, with the same parameters: a namesake may be another thing. */
function moveImport(
	{ past, target }: SourceInput,
	specifier: Syntax,
	owner: string,
	name: string,
	story: Story,
): Migration | undefined {
	const from = past.moduleExporting(name);
	const module = memberOf(target.surface, MODULES, from ?? "")?.to ?? "";
	const type = memberOf(target.surface, module, name)?.to;
	if (!from || !story.version || type !== story.member?.to) return undefined;
	const before = surfaceAt(target.history, releaseIndex(target.history, story.version) - 1);
	if (
		!memberOf(before, owner, name) ||
		JSON.stringify(own(before, type ?? "")) !== JSON.stringify(own(target.surface, type ?? ""))
	)
		return undefined;
	const statement = specifier.closest((node) => node.kind === "import_statement") as Syntax;
	const source = statement.field("source") as Syntax;
	const worksFrom = past.addedIn(module, name);
	if (statement.children[0]?.children.length === 1 && specifier.parent?.children.length === 1)
		return { edits: [replaceString(source, from)], worksFrom };
	const { text } = specifier.file;
	const [quote, newline, semicolon] = [
		source.text[0],
		text.includes("\r\n") ? "\r\n" : "\n",
		statement.text.endsWith(";") ? ";" : "",
	];
	const end = specifier.end + (/^\s*,\s*/.exec(text.slice(specifier.end, statement.end))?.[0].length ?? 0);
	const ownImport = insert(
		statement.end,
		`${newline}import { ${specifier.text} } from ${quote}${from}${quote}${semicolon}`,
	);
	return { edits: [{ start: specifier.start, end, text: "" }, ownImport], worksFrom };
}

/** Moves a handler to `session_start`, for the reasons that its old event stood for. */
export function migrateEvent(
	literal: Syntax,
	[nameArgument, handlerArgument]: Syntax[],
	event: string,
	worksFrom: string,
): Migration | undefined {
	const reasons = own(SESSION_START_REASONS, event);
	if (!reasons || !nameArgument || !handlerArgument || wrapped(literal) !== nameArgument) return undefined;
	const quote = literal.text[0];
	const test = (subject: string): string =>
		reasons.map((reason) => `${subject}.reason === ${quote}${reason}${quote}`).join(" || ");
	const rename = replaceString(literal, "session_start");
	const handler = unwrap(handlerArgument);
	const [first] = isFunction(handler) ? parametersOf(handler) : [];
	const parameter = first?.field("pattern") ?? first;
	const body = handler.field("body");
	if (!body || parameter?.kind !== "identifier") {
		if (handler.kind !== "identifier" && !isFunction(handler)) return undefined;
		// An unnamed or destructured payload leaves nothing to test, so the handler is wrapped whole.
		const [open, close] = handler.kind === "identifier" && handler === handlerArgument ? ["", ""] : ["(", ")"];
		if (handlerArgument.text.includes("startEvent") || (isFunction(handler) && hasModifier(handler, "*")))
			return undefined;
		const wrap = [
			insert(handlerArgument.start, `(startEvent, ctx) => (${test("startEvent")} ? ${open}`),
			insert(handlerArgument.end, `${close}(startEvent, ctx) : undefined)`),
		];
		return /\bctx\b/.test(handlerArgument.text) && parametersOf(handler).length < 2
			? undefined
			: { edits: [rename, ...wrap], worksFrom };
	}
	if (body.kind !== "statement_block")
		return {
			edits: [rename, insert(body.start, `(${test(parameter.text)} ? `), insert(body.end, " : undefined)")],
			worksFrom,
		};
	const indentation = /^\{(\s*)/.exec(body.text)?.[1] ?? "";
	return {
		edits: [rename, insert(body.start + 1, `${indentation}if (!(${test(parameter.text)})) return;`)],
		worksFrom,
	};
}
