// The names that are tested for, by a test which went into no condition that the analysis has read.
import type { Access } from "../../model/summary.ts";
import { unique } from "../../util/lists.ts";
import { Fuel } from "../flow/graph.ts";
import { piValuesIn } from "../flow/pi-values.ts";
import type { Node } from "../syntax/file.ts";
import { callTaking, methodOf } from "../syntax/nodes.ts";
import type { Usage } from "../usage.ts";

export function lostTests(usage: Usage, described: Access[]): string[] {
	const { meetings } = usage;
	// A test of plain data is no test of the host.
	const features = meetings.accesses.flatMap(({ node, name, receiver }, index) => {
		const absence = described[index]?.absence;
		return absence && piValuesIn(receiver).some(({ fuel }) => fuel > Fuel.Data)
			? [{ node, name, outcomes: absence.outcomes }]
			: [];
	});
	const tested = features.filter(
		({ outcomes }) => outcomes.length > 0 && outcomes.every(({ effect, branches }) => effect === "tested" && !branches),
	);
	const tests = [...tested, ...askedByName(usage, new Set(features.map(({ name }) => name)))];
	return unique(tests.flatMap(({ node, name }) => (meetings.understood.has(node) ? [] : name)));
}

function askedByName({ flow }: Usage, names: Set<string>): { node: Node; name: string }[] {
	const handles = new Set(flow.pi.handles.flatMap(({ places }) => places));
	const isAskedForComputedName = ({ parent }: Node): boolean =>
		(parent?.type === "BinaryExpression" && parent.operator === "in" && parent.left.type === "Identifier") ||
		(parent?.type === "MemberExpression" && parent.computed && parent.property.type === "Identifier");
	const asksForLists = [...handles].some(isAskedForComputedName);
	const isAsked = (literal: Node): boolean => {
		const { parent } = literal;
		const call = callTaking(literal);
		if (call)
			return (
				methodOf(call) === "hasOwnProperty" ||
				(!flow.accesses.has(call.callee) && handles.has(call.arguments[0] as Node))
			);
		return parent?.type === "BinaryExpression"
			? handles.has(parent.right)
			: parent?.type === "ArrayExpression" && asksForLists;
	};
	return flow.program.files.flatMap(({ strings }) =>
		strings.filter((node) => names.has(node.value) && isAsked(node)).map((node) => ({ node, name: node.value })),
	);
}
