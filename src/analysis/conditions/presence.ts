// The calls that ask whether an object has a name.
import type { Node, NodeOf } from "../syntax/file.ts";
import { headOf, isCall, methodOf, unwrap } from "../syntax/nodes.ts";
import { globalName, resolved } from "../syntax/scopes.ts";

/** The object and the key in `Object.hasOwn(a, b)`, `a.hasOwnProperty(b)`, `Object.keys(a).includes(b)` and the like. */
export function presenceAskedBy(call: NodeOf<"CallExpression">): [object: Node, key: Node] | undefined {
	const [first, second] = call.arguments;
	const [method, receiver] = [methodOf(call), headOf(unwrap(call.callee))];
	if (!first) return undefined;
	if (
		second &&
		["Object.hasOwn", "Reflect.has", "Object.prototype.hasOwnProperty.call"].includes(globalName(call.callee) ?? "")
	)
		return [first, second];
	if (receiver && method === "hasOwnProperty") return [receiver, first];
	const keys = receiver && method === "includes" ? resolved(receiver) : undefined;
	const listsKeys =
		isCall(keys) &&
		["Object.keys", "Object.getOwnPropertyNames", "Reflect.ownKeys"].includes(globalName(keys.callee) ?? "");
	return listsKeys && keys.arguments[0] ? [keys.arguments[0], first] : undefined;
}
