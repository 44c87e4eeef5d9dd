// A tool whose `execute` takes its arguments in the order from before pi 0.51.0.
import { PiValue } from "../../analysis/flow/pi-values.ts";
import type { Node } from "../../analysis/syntax/file.ts";
import { callOf, contains, type Fn, keyNodeOf, keyOf, memberOn, parametersOf } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scopes.ts";
import type { Match, Usage } from "../../analysis/usage.ts";
import { callbacks } from "./matchers.ts";

const OF_A_SIGNAL = ["aborted", "addEventListener", "throwIfAborted"];

/** Told by what is done with each argument, whatever it is called. */
export function oldArgumentOrder(usage: Usage): Match[] {
	const { flow } = usage;
	return callbacks("ToolDefinition.execute")(usage).flatMap(({ node: fn }) => {
		const parameters = parametersOf(fn as Fn)
			.slice(2, 5)
			.filter(({ type }) => type !== "RestElement");
		if (tellsOrdersApart(parameters)) return [];
		// A helper that is also given the right thing elsewhere proves nothing, so only pi's own answer there counts.
		const readsFrom = (parameter: Node | undefined): Node[] => {
			const places = parameter ? flow.placesReachedFrom(parameter) : [];
			return places.flatMap((place): Node[] | Node =>
				place.type === "ObjectPattern" ? place.properties : (memberOn(place) ?? []),
			);
		};
		const [third, fourth, fifth] = parameters;
		const isOwnOrFailing = (node: Node): boolean =>
			contains(fn, node) || !flow.accesses.has(node) || !flow.pi.known.has(typesAt(usage, node), keyOf(node) ?? "");
		const isOld =
			!!bindingOf(third)?.references.some(callOf) ||
			readsFrom(fourth).some(
				(node) => flow.pi.known.has(["ExtensionContext"], keyOf(node) ?? "") && isOwnOrFailing(node),
			) ||
			readsFrom(fifth).some((node) => OF_A_SIGNAL.includes(keyOf(node) ?? ""));
		return isOld ? [{ node: keyNodeOf(fn.parent as Node) ?? fn, echoes: [fourth, fifth].flatMap(readsFrom) }] : [];
	});
}

/** The types that the receiver of an access has, less what it was only before the order changed. */
function typesAt({ flow }: Usage, node: Node): string[] {
	const values = (flow.accesses.get(node)?.receiver.values ?? []).filter((value) => value instanceof PiValue);
	return values.filter(({ types }) => !types.includes("ToolDefinition.execute(3)")).flatMap(({ types }) => types);
}

/** Code that supports both orders looks at what it was given. */
function tellsOrdersApart([third, fourth, fifth]: Node[]): boolean {
	const isInspected = ({ parent }: Node): boolean =>
		(parent?.type === "UnaryExpression" && parent.operator === "typeof") ||
		(parent?.type === "BinaryExpression" && ["instanceof", "in"].includes(parent.operator));
	const usesOf = (parameter: Node | undefined): Node[] => bindingOf(parameter)?.references ?? [];
	return [third, fourth].flatMap(usesOf).some(isInspected) && usesOf(fifth).length > 0;
}
