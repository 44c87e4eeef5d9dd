// The strings that the extension compares pi's values with.
import type { Comparison } from "../../model/shapes.ts";
import type { Node } from "../syntax/file.ts";
import { headOf, isCall, isEquality, methodOf, stringValue, unwrap, wrapped } from "../syntax/nodes.ts";
import { bindingOf, resolved } from "../syntax/scopes.ts";
import type { Usage } from "../usage.ts";
import type { Sites } from "./sites.ts";

export function describeComparisons({ meetings }: Usage, sites: Sites): Comparison[] {
	return meetings.accesses.flatMap((access, id) => {
		const literals = access.isWrite || meetings.isShared(access) ? [] : holdersOf(access.node).flatMap(literalsAgainst);
		return literals.map((literal) => ({ access: id, site: sites.of(literal), value: stringValue(literal) as string }));
	});
}

/** The read itself, or the uses of the constant that it is put into. */
function holdersOf(read: Node): Node[] {
	const { parent } = wrapped(read);
	const name = read.type === "Property" ? read.value : parent?.type === "VariableDeclarator" ? parent.id : undefined;
	const binding = bindingOf(name);
	return binding?.writes.length === 0 ? binding.references : [read];
}

function literalsAgainst(holder: Node): Node[] {
	return counterpartsOf(wrapped(holder)).filter((other): other is Node => stringValue(other) !== undefined);
}

function counterpartsOf({ parent }: Node): (Node | null)[] {
	if (isEquality(parent)) return [parent.left, parent.right];
	if (parent?.type === "SwitchStatement") return parent.cases.map(({ test }) => test);
	const receiver = isCall(parent) && methodOf(parent) === "includes" ? headOf(unwrap(parent.callee)) : undefined;
	const list = receiver && resolved(receiver);
	return list?.type === "ArrayExpression" ? list.elements : [];
}
