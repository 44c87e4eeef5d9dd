// Changes to keybindings and to rendering.
import { assignedTo } from "../../../analysis/scopes.ts";
import { callOf, headOf, memberName, wrapped } from "../../../analysis/syntax.ts";
import { own } from "../../../model/surface.ts";
import { KEYBINDING_IDS } from "../../../pi/keybinding-ids.ts";
import { insert } from "../input.ts";
import { anyOf, argument, outdatedString, type Rule } from "./rule.ts";

const oldKeybindingIds = outdatedString(
	anyOf(
		argument(/^(keyHint|keyText|KeybindingsManager.*\.getKeys)$/, 0),
		argument(/^KeybindingsManager.*\.matches$/, 1),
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
		match: (usage) => [...oldKeybindingIds(usage)].map((hit) => ({ ...hit, symbol: hit.node.text.slice(1, -1) })),
	},
	{
		version: "1.6.0",
		worksFrom: "0.50.0",
		symbol: "render",
		severity: "warning",
		message: "This component caches the lines that render() returns, so changes to them pile up from frame to frame.",
		advice: "Copy the lines first.",
		snippet: ["const lines = super.render(width);", "const lines = super.render(width).slice();"],
		// An editor builds its lines anew each time.
		match: (usage) =>
			usage
				.callsOf(/^(?!\w*Editor\.)\w+\.render$/)
				.filter(({ node }) =>
					usage.placesReachedFrom(node).some((place) => {
						const access = wrapped(place).parent;
						if (!access || headOf(access) !== wrapped(place)) return false;
						return (
							!!assignedTo(access) ||
							(!!callOf(access) && /^(push|unshift|splice|pop|shift|sort|reverse|fill)$/.test(memberName(access) ?? ""))
						);
					}),
				)
				.map(({ node }) => ({ node, edits: [insert(node.end, ".slice()")] })),
	},
];
