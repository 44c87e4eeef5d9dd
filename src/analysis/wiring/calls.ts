// What a call does depends on what is called: the extension's own code, pi, or JavaScript's library.
import type { Flow } from "../flow.ts";
import { argumentsOf, calleeOf, type Syntax, unwrap } from "../syntax.ts";
import { passMissingIfOptional } from "./expressions.ts";
import { argumentSlots, callFunction } from "./functions.ts";
import { type Invocation, indirectCall, wireLibraryCall } from "./library.ts";
import { construct, instanceOf } from "./objects.ts";
import { callPi } from "./pi.ts";

export function wireCall(flow: Flow, call: Syntax): void {
	const callee = calleeOf(call);
	if (!callee || flow.importsByNode.has(call)) return;
	wireInvocation(flow, call, { callee, args: argumentsOf(call) });
	const indirect = indirectCall(call);
	if (indirect) wireInvocation(flow, call, indirect);
	wireLibraryCall(flow, call, unwrap(callee));
	passMissingIfOptional(flow, call, flow.slot(callee));
}

function wireInvocation(flow: Flow, call: Syntax, { callee, args, spreadAt }: Invocation): void {
	const findCallee = (): void => flow.want(flow.slot(callee));
	flow.onWanted(flow.slot(call), findCallee);
	for (const argument of args) flow.onReached(flow.slot(argument), findCallee);
	flow.watch(flow.slot(callee), ({ kind, node, name }) => {
		if (kind === "pi") callPi(flow, name, spreadAt === undefined ? args : [], call);
		else if (kind === "function" && node) callFunction(flow, node, argumentSlots(flow, args, spreadAt), call);
		else if (kind === "class" && node) {
			construct(flow, node, argumentSlots(flow, args), call);
			const made = call.kind === "new_expression" ? node : call.closest((outer) => outer.kind === "class_body")?.parent;
			if (made) flow.add(flow.slot(call), instanceOf(flow, made));
		}
	});
}
