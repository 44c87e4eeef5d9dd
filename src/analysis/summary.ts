// What a contract says about an extension, as far as its source shows it.
import type { RegisteredKind } from "../model/contract.ts";
import type { SourceFacts, SourceRegistration } from "../model/extension.ts";
import { memberOf } from "../model/surface.ts";
import { displayName, handleOf } from "../pi/past.ts";
import { groupBy, unique } from "../util/lists.ts";
import type { PiCall } from "./flow.ts";
import { isEvaluated } from "./imports.ts";
import { Exposure } from "./recovery.ts";
import { callOf, isOptional, type Syntax, unwrap } from "./syntax.ts";
import type { Usage, Use } from "./usage.ts";
import { resultSlot } from "./wiring/functions.ts";
import { entryOf } from "./wiring/objects.ts";

const REGISTRARS: Record<string, RegisteredKind> = {
	"ExtensionAPI.registerTool": "tool",
	"ExtensionAPI.registerCommand": "command",
	"ExtensionAPI.registerFlag": "flag",
	"ExtensionAPI.on": "event",
	"ExtensionAPI.registerProvider": "provider",
	"ExtensionAPI.registerShortcut": "shortcut",
};

export function registrationsIn(usage: Usage): SourceRegistration[] {
	return Object.entries(REGISTRARS).flatMap(([type, kind]) =>
		usage.callsOf(type).flatMap((call) => {
			if (usage.conditions.isInSkippedBranch(call.node)) return [];
			const isLate = usage.reach.originsOf(call.node).some((origin) => origin.type !== "factory" || origin.isDeferred);
			return namesRegisteredBy(usage, call).map((name) => ({
				capability: `${kind}:${name}`,
				location: call.node.location,
				isLate,
				triggers: usage.reach.originsOf(call.node).map(({ type }) => type.replace(/.*registerCommand.*/, "command:*")),
			}));
		}),
	);
}

function namesRegisteredBy(usage: Usage, { args: [first] }: PiCall): string[] {
	// A tool or a provider object carries its own name, perhaps through `defineTool`.
	const inner = usage
		.callsOf("defineTool")
		.filter(({ node }) => first && usage.placesReachedFrom(node).includes(first));
	const objects = [first, ...inner.map(({ args }) => args[0])]
		.flatMap((node) => usage.flow.valuesOf(node))
		.filter(({ kind }) => kind === "object");
	const sources =
		objects.length > 0
			? objects.flatMap((object) => usage.valueAt(object, "id") ?? usage.valueAt(object, "name") ?? [])
			: [first];
	const names = sources.flatMap((source) => {
		const literals = usage.stringsOf(source).map(({ name }) => name);
		const template =
			source && unwrap(source).kind === "template_string"
				? unwrap(source)
						.text.slice(1, -1)
						.replace(/\$\{.*\}/s, "*")
				: "*";
		return literals.length > 0 ? literals : [template];
	});
	return names.length > 0 ? unique(names) : ["*"];
}

/** The methods and exports that it calls with no test and no `try`. */
export function usedApis(usage: Usage): string[] {
	const nameOf = ({ owners: [owner = ""], name }: Use): string | undefined => {
		if (!memberOf(usage.flow.surface, owner, name) || owner.includes("typebox")) return undefined;
		return owner.startsWith("module:")
			? `${owner.slice("module:".length)}.${name}`
			: handleOf(owner) && displayName(owner, name);
	};
	const isNeeded = ({ node }: Use): boolean => {
		const call = callOf(node);
		return node.kind === "import_specifier" || (!!call && !isOptional(call));
	};
	const isInTry = ({ node }: Use): boolean => !!node.closest((outer) => outer.isField("try_statement", "body"));
	const groups = [...groupBy(usage.uses, nameOf)];
	return groups
		.flatMap(([name, uses]) =>
			name && uses.every(isNeeded) && !uses.every(isInTry) && uses.some((use) => isUsedAsValue(usage, use.node))
				? [name]
				: [],
		)
		.sort();
}

function isUsedAsValue({ flow }: Usage, node: Syntax): boolean {
	const local = node.kind === "import_specifier" ? flow.slot(node.field("alias") ?? node.field("name")) : undefined;
	return !local || [...(local.targets ?? [])].some((variable) => !variable.reached || variable.targets?.size);
}

export function canBlockTools(usage: Usage): boolean {
	return usage.handedAs("event:tool_call").some(({ value: { node } }) => {
		return (
			!!node &&
			(/\bblock\s*:/.test(node.text) ||
				usage.flow.valuesIn(resultSlot(usage.flow, node)).some((result) => entryOf(result, "block")))
		);
	});
}

/** The imports of files and packages that are not there, where pi would stop at them. */
export function unresolvedImports({ flow, reach }: Usage): SourceFacts["unresolved"] {
	return flow.program.imports
		.filter(
			(entry) =>
				entry.imported === "unresolved" && isEvaluated(entry) && reach.exposureOf(entry.node) === Exposure.Surfaces,
		)
		.map(({ specifier, literal, statement }) => ({ specifier, location: literal.location, isStatic: !!statement }));
}
