// The strings that the extension compares pi's values with.
import type { Comparison } from "../../model/shapes.ts";
import type { Node } from "../syntax/file.ts";
import { isEquality, stringValue, wrapped } from "../syntax/nodes.ts";
import { bindingOf } from "../syntax/scopes.ts";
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
	const self = wrapped(holder);
	const { parent } = self;
	const others: (Node | null)[] = isEquality(parent)
		? [parent.left, parent.right]
		: parent?.type === "SwitchStatement"
			? parent.cases.map(({ test }) => test)
			: [];
	return others.filter((other): other is Node => stringValue(other) !== undefined);
}
