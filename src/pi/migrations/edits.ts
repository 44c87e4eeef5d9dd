// The changes to a file's text that migrations are made of. Each keeps the layout and the quotes around it.
import type { Edit } from "../../model/finding.ts";
import { endOf, is, type Node, partsOf, startOf } from "./syntax.ts";

export function replace(node: Node, text: string): Edit {
	return { start: startOf(node), end: endOf(node), text };
}

export function insert(position: number, text: string): Edit {
	return { start: position, end: position, text };
}

export function replaceString(literal: Node, text: string): Edit {
	return { start: startOf(literal) + 1, end: endOf(literal) - 1, text };
}

/** Renames a member, an entry's key or an imported name, and keeps the variable that a shorthand stands for. */
export function renameKey(key: Node, name: string): Edit {
	if (is(key, "string", "template_string")) return replaceString(key, name);
	if (is(key, "shorthand_property_identifier", "shorthand_property_identifier_pattern"))
		return insert(startOf(key), `${name}: `);
	const isPlainSpecifier = is(key.parent(), "import_specifier", "export_specifier") && !key.parent()?.field("alias");
	return isPlainSpecifier ? insert(startOf(key), `${name} as `) : replace(key, name);
}

/** Gives `key: value` or a shorthand entry another value. */
export function replaceValue(entry: Node, text: string): Edit {
	return is(entry, "pair") ? replace(entry.field("value") as Node, text) : insert(endOf(entry), `: ${text}`);
}

/** Puts a statement first in a block, or an entry with its comma first in an object. */
export function prepend(braces: Node, text: string): Edit {
	return insert(startOf(braces) + 1, (/^\{(\s*)/.exec(braces.text())?.[1] ?? "") + text);
}

/** Removes an item of a list, with the comma and the space after it. */
export function removeItem(item: Node): Edit {
	const comma = item.nextAll().find((sibling) => !is(sibling, "comment"));
	const end = comma && is(comma, ",") ? startOf(comma.next() as Node) : endOf(item);
	return { start: startOf(item), end, text: "" };
}

/** Makes a function return at once when the condition holds. */
export function returnEarly(fn: Node, condition: string): Edit {
	const body = fn.field("body") as Node;
	return is(body, "statement_block")
		? prepend(body, `if (${condition}) return;`)
		: insert(startOf(body), `${condition} ? undefined : `);
}

export function appendArgument(call: Node, text: string): Edit {
	const list = call.field("arguments") as Node;
	const last = partsOf(list).at(-1);
	return last ? insert(endOf(last), `, ${text}`) : insert(startOf(list) + 1, text);
}

/** The edits must not overlap. Insertions at one position keep their order. */
export function applyEdits(text: string, edits: Edit[]): string {
	let [result, position] = ["", 0];
	for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
		result += text.slice(position, edit.start) + edit.text;
		position = edit.end;
	}
	return result + text.slice(position);
}
