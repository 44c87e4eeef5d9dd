// Code that tells keys by their bytes, which differ between terminals.
import { fileOf, type Node, within } from "../../analysis/syntax/file.ts";
import { callTaking, type Fn, keyOf, parametersOf, stringValue, unwrap } from "../../analysis/syntax/nodes.ts";
import { bindingOf, resolved } from "../../analysis/syntax/scopes.ts";
import type { Match, Rule, Usage } from "../../analysis/usage.ts";
import { lastName } from "../../util/text.ts";
import { at, callbacks, comparedWith } from "./matchers.ts";

const ESCAPE = "\x1b";
/** Escape under the Kitty keyboard protocol, which pi switches on where the terminal has it. */
const KITTY_ESCAPE = `${ESCAPE}[27`;

export const KEY_RULES: Rule[] = [
	{
		code: "raw-key",
		symbol: "handleInput",
		severity: "warning",
		message:
			"In Ghostty, Kitty, WezTerm and other terminals with the Kitty keyboard protocol, Escape is not this byte. The key does nothing there.",
		advice: 'Use matchesKey(data, "escape") from pi-tui.',
		match: (usage) =>
			callbacks(/\.handleInput$|^ExtensionUIContext\.onTerminalInput\(0\)$/)(usage).flatMap(({ node }) =>
				escapeAsAByte(usage, node as Fn),
			),
	},
];

function escapeAsAByte(usage: Usage, fn: Fn): Match[] {
	const { references = [], writes = [] } = bindingOf(parametersOf(fn)[0]) ?? {};
	const others = comparedWith(() => at(references))(usage);
	const bytes = others.filter(({ node }) => stringValue(resolved(node)) === ESCAPE);
	if (bytes.length === 0 || writes.length > 0) return [];
	const knowsKitty = within(fileOf(fn).strings, fn).some(({ value }) => value.startsWith(KITTY_ESCAPE));
	return knowsKitty || references.some(mayBeAskedForEscape) ? [] : bytes.slice(0, 1);
}

/** Any function that is given the key may know it, unless it is asked about another key by name. */
function mayBeAskedForEscape(key: Node): boolean {
	const call = callTaking(key);
	const name = call?.arguments[1] && (stringValue(resolved(call.arguments[1])) ?? keyOf(unwrap(call.arguments[1])));
	return !!call && (!name || /^esc|cancel|interrupt/.test(lastName(name)));
}
