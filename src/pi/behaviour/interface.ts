// Changes to keybindings and to rendering.

import type { Node } from "../../analysis/syntax/file.ts";
import { descendants } from "../../analysis/syntax/file.ts";
import {
	callOf,
	enclosingFunction,
	headOf,
	isCall,
	keyOf,
	memberOn,
	stringValue,
	unwrap,
} from "../../analysis/syntax/nodes.ts";
import { assignedTo, bindingOf, isTarget, resolved } from "../../analysis/syntax/scopes.ts";
import type { Rule, Usage } from "../../analysis/usage.ts";
import { own } from "../../model/surface.ts";
import { KEYBINDING_IDS } from "../keybinding-ids.ts";
import { anyOf, argument, calls, outdatedString, where } from "./matchers.ts";

const oldKeybindingIds = outdatedString(
	anyOf(
		argument(/^(keyHint|keyText|KeybindingsManager.*\.getKeys)$/, 0),
		argument(/^(Editor)?KeybindingsManager.*\.matches$/, 1),
	),
	(id) => own(KEYBINDING_IDS, id),
);

export const INTERFACE_RULES: Rule[] = [
	{
		version: "0.61.0",
		symbol: "keybinding",
		severity: "warning",
		message: "This keybinding id is from before ids had namespaces. Its hint is blank and its key is dead.",
		advice: "Use the namespaced id.",
		match: (usage) => oldKeybindingIds(usage).map((match) => ({ ...match, symbol: stringValue(match.node) })),
	},
	{
		version: "1.6.0",
		symbol: "render",
		severity: "warning",
		message: "This component caches the lines that render() returns, so changes to them pile up from frame to frame.",
		advice: "Copy the lines first.",
		snippet: ["const lines = super.render(width);", "const lines = super.render(width).slice();"],
		match: where(
			calls(/^\w+\.render$/),
			({ node }, usage) =>
				!rendersAnew(usage, node) && !isOfNewComponent(node) && usage.flow.placesReachedFrom(node).some(pilesUp),
		),
	},
];

function rendersAnew({ meetings }: Usage, call: Node): boolean {
	return meetings.callsOf(/(Editor|List)\w*\.render$/).some(({ node }) => node === call);
}

/** A component that is made for one frame has no earlier lines. */
function isOfNewComponent(call: Node): boolean {
	const receiver = isCall(call) ? headOf(unwrap(call.callee)) : undefined;
	const made = receiver && resolved(receiver);
	return made?.type === "NewExpression" && enclosingFunction(made) === enclosingFunction(call);
}

/** Setting a line to something new gives the same lines each time. Adding one, or building on the old, does not. */
function pilesUp(lines: Node): boolean {
	const member = memberOn(lines);
	if (!member) return false;
	if (!isTarget(member))
		return !!callOf(member) && ["push", "unshift", "splice", "pop", "shift", "reverse"].includes(keyOf(member) ?? "");
	const value = assignedTo(member);
	const isOldLine = (node: Node): boolean =>
		node.type === "MemberExpression" && node.computed && bindingOf(node.object) === bindingOf(lines);
	return !value || descendants(value).some((node) => isOldLine(node) || isOldLine(resolved(node)));
}
