// Expressions that are certainly strings, whatever their text.
import { RESULT, STRING } from "../../model/surface.ts";
import type { Flow } from "../flow/flow.ts";
import { piValuesIn } from "../flow/pi-values.ts";
import type { Node } from "../syntax/file.ts";
import { isCall, stringValue, unwrap } from "../syntax/nodes.ts";
import type { Binding } from "../syntax/scopes.ts";

export function isText(flow: Flow, node: Node): boolean {
	const value = unwrap(node);
	if (value.type === "BinaryExpression")
		return value.operator === "+" && (isText(flow, value.right) || isText(flow, value.left));
	const callees = isCall(value) ? piValuesIn(flow.slot(value.callee)) : [];
	const givesText = callees.some(({ types }) => flow.pi.known.typesOf(types, RESULT).join() === STRING);
	return givesText || value.type === "TemplateLiteral" || stringValue(value) !== undefined;
}

/** As in `let text = "a"; text += b;`. */
export function isGrowingText(flow: Flow, { declarations: [name], writes }: Binding): boolean {
	const start = name?.parent?.type === "VariableDeclarator" ? name.parent.init : undefined;
	return (
		!!start &&
		isText(flow, start) &&
		writes.every(({ parent }) => parent?.type === "AssignmentExpression" && parent.operator === "+=")
	);
}
