// Strings that pi now spells differently: keybinding ids, a provider's name, a command's source.
import type { Edit } from "../../../model/finding.ts";
import { own } from "../../../model/surface.ts";
import { KEYBINDING_IDS } from "../../keybinding-ids.ts";
import { holdersOf } from "../bindings.ts";
import { replaceString } from "../edits.ts";
import { changedIn, missing, type Recipe, unknownForm } from "../hit.ts";
import { swapImport } from "../imports.ts";
import { isCallToPi } from "../readers.ts";
import { refuse } from "../refusal.ts";
import {
	accessOn,
	argumentsOf,
	callOf,
	callTaking,
	choiceAround,
	is,
	isField,
	lastNameOf,
	type Node,
	stringValue,
	unwrapped,
} from "../syntax.ts";

const NAMESPACED_IDS_SINCE = "0.61.0";

/** Which argument of each method of the keybindings is the id. */
const ID_ARGUMENT: Record<string, number> = { matches: 1, getKeys: 0 };

function isCompared(node: Node): boolean {
	return isField(node, "switch_case", "value") || /^[=!]==?$/.test(node.parent()?.field("operator")?.text() ?? "");
}

/** A string is respelled only where it is written at its one use: a comparison, or a call to one of `receivers`. */
function respelled(version: string, spellings: Record<string, string>, receivers: string[]): Recipe {
	return {
		matches: changedIn(version, ...Object.keys(spellings)),
		rewrite(hit) {
			hit.needsRelease(version);
			return hit.nodes.map((literal) => {
				const use = choiceAround(literal);
				if (!isCompared(use) && !isCallToPi(hit, callTaking(use), receivers))
					refuse("The string is passed around, and may serve other purposes too.");
				return replaceString(literal, own(spellings, stringValue(literal) ?? "") ?? unknownForm());
			});
		},
	};
}

export const keybindingId = respelled(NAMESPACED_IDS_SINCE, KEYBINDING_IDS, [
	"keyHint",
	"keyText",
	...Object.keys(ID_ARGUMENT),
]);

export const commandSource = respelled("0.51.3", { template: "prompt" }, []);

export const azureProvider = respelled("1.0.3", { "azure-openai-responses": "azure" }, [
	"find",
	"getModel",
	"getModels",
	"getBuiltinModel",
	"getBuiltinModels",
	"getApiKeyForProvider",
	"getProviderAuth",
]);

function renewId(argument: Node | undefined): Edit[] {
	const node = unwrapped(argument);
	if (node && is(node, "ternary_expression"))
		return ["consequence", "alternative"].flatMap((branch) => renewId(node.field(branch) as Node));
	const id = stringValue(node) ?? refuse("A keybinding id is computed, so it cannot be given its new name.");
	if (id.includes(".")) return [];
	return [replaceString(node as Node, own(KEYBINDING_IDS, id) ?? refuse(`The keybinding id ${id} has no successor.`))];
}

/** The new function alone would leave every key dead, so each id must be seen and renewed with it. */
export const editorKeybindings: Recipe = {
	matches: missing("module:pi-tui", "getEditorKeybindings"),
	rewrite(hit) {
		hit.needsRelease(NAMESPACED_IDS_SINCE);
		const escapes = (): never => refuse("The keybindings are passed on, so not all their ids can be seen.");
		return hit.nodes.flatMap((name) => {
			const { uses, edits } = swapImport(hit.source, name, hit.needs("module:pi-tui", "getKeybindings"));
			const methods = uses
				.flatMap((use) => holdersOf(hit.source, callOf(use) ?? escapes()))
				.map((keybindings) => accessOn(keybindings) ?? escapes());
			const ids = methods.map(
				(method) => argumentsOf(callOf(method))[own(ID_ARGUMENT, lastNameOf(method)) ?? escapes()],
			);
			return [...edits, ...ids.flatMap(renewId)];
		});
	},
};
