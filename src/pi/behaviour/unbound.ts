import { PiValue, piValuesIn } from "../../analysis/flow/pi-values.ts";
import { unwrap } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scopes.ts";
import type { Rule, Usage, Worded } from "../../analysis/usage.ts";

/** Unlike `pi` and `ctx`, these are instances of classes. */
const NEEDS_ITS_OBJECT = /^((ModelRegistry|SessionManager)\.\w+|Theme\.[fb]g)$/;

export const UNBOUND_RULES: Rule[] = [
	{
		code: "unbound-method",
		symbol: "this",
		severity: "error",
		throws: true,
		advice: "Call it on its object, or bind it first.",
		snippet: ["const { find } = ctx.modelRegistry;", "const find = ctx.modelRegistry.find.bind(ctx.modelRegistry);"],
		match: unboundCalls,
	},
];

function unboundCalls({ flow, meetings, routes }: Usage): Worded[] {
	return meetings.callsOf(NEEDS_ITS_OBJECT).flatMap(({ node, callee }) => {
		const binding = bindingOf(node.callee);
		const declared = binding?.writes.length === 0 ? binding.declarations[0]?.parent : undefined;
		const read = declared?.type === "VariableDeclarator" ? declared.init && unwrap(declared.init) : declared;
		const access = read && flow.accesses.get(read);
		if (!access?.receiver.values.every((value) => value instanceof PiValue || value.isMarker)) return [];
		// On a pi without the method, its absence is the fault.
		const owners = piValuesIn(access.receiver).map(({ path }) => path);
		return [
			{
				node,
				routes: [routes.wherePiHas(owners, access.name)],
				symbol: access.name,
				message: `${callee.types[0]} is called without its object here, so it throws.`,
			},
		];
	});
}
