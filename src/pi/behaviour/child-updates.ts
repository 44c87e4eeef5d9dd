// Code that reads `message` from the `message_update` records of a pi that it has started.
import { piValuesIn } from "../../analysis/flow/pi-values.ts";
import { type Node, within } from "../../analysis/syntax/file.ts";
import { enclosingFunction, keyOf, memberOn, textOf } from "../../analysis/syntax/nodes.ts";
import type { Match, Usage } from "../../analysis/usage.ts";

export function childUpdates(usage: Usage): Match[] {
	const { flow, conditions } = usage;
	return flow.program.files.flatMap(({ strings, members, program }) => {
		const updates = strings.filter(({ value }) => value === "message_update");
		const startsPi = updates.length > 0 && strings.some(({ value }) => value.includes("--mode"));
		return (startsPi ? updates : []).flatMap((literal) => {
			const scope = enclosingFunction(literal) ?? program;
			const reads = within(members.get("message"), scope).filter(
				(node) => memberOn(node) && piValuesIn(flow.slot(node.object)).length === 0,
			);
			const runsFor = (read: Node & { object: Node }, type: string): boolean => {
				const isItsType = (node: Node): boolean =>
					node.type === "MemberExpression" && keyOf(node) === "type" && textOf(node.object) === textOf(read.object);
				const assuming = conditions.assuming((node) => (isItsType(node) ? conditions.terms.value(type) : undefined));
				return conditions.terms.letsPass(assuming.guardOf(read, assuming.top));
			};
			// Code that also adds up the deltas has another way to the text.
			const readsDeltas = within(members.get("assistantMessageEvent"), scope).length > 0;
			const lost = reads.find(
				(read) =>
					runsFor(read, "message_update") &&
					!runsFor(read, "message_end") &&
					!(readsDeltas && memberOn(read)?.optional),
			);
			return lost ? [{ node: lost }] : [];
		});
	});
}
