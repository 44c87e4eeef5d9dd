// How values cross between the extension and pi: what pi's functions return, and what pi passes to callbacks.
import { ELEMENT, EVENTS, type Member, memberOf, own, parameter, RESULT, STRING } from "../../model/surface.ts";
import { type Flow, hasFields } from "../flow.ts";
import { Fuel, Slot } from "../graph.ts";
import { keyOf, type Syntax } from "../syntax.ts";
import { argumentSlots, callFunction, MOST_ARGUMENTS, resultSlot } from "./functions.ts";
import { entriesOf } from "./objects.ts";

export const SUBSCRIBE = "ExtensionAPI.on";

/** Deep enough for `registerProvider(name, { models: [{ compat: { … } }] })`. */
const DEEPEST_OPTION = 3;

export function callPi(flow: Flow, type: string, nodes: Syntax[], call: Syntax): void {
	const members = own(flow.surface, type);
	if (!members?.[RESULT]) return;
	flow.piCalls.push({ node: call, type, args: nodes });
	flow.addPi(flow.slot(call), members[RESULT].to);
	const args = argumentSlots(flow, nodes);
	if (type === SUBSCRIBE) subscribe(flow, args(0) ?? new Slot(), args(1) ?? new Slot());
	for (let index = 0; index < MOST_ARGUMENTS; index++) {
		const argument = members[parameter(index)] && args(index);
		if (argument) handOver(flow, argument, members[parameter(index)]?.to, 0);
	}
}

function subscribe(flow: Flow, name: Slot, handler: Slot): void {
	flow.want(name, Fuel.Name);
	flow.watch(name, (value) => {
		if (value.kind === "string") handOver(flow, handler, memberOf(flow.surface, EVENTS, value.name)?.to, 0);
	});
}

/** pi receives what `slot` holds as a value of `type`. It calls the functions in it with values of its own. */
export function handOver(flow: Flow, slot: Slot, type: string | undefined, depth: number): void {
	const members = type && type !== STRING && own(flow.surface, type);
	if (!members || !flow.isFirst(slot, type)) return;
	const handMember = (inner: () => Slot, member: Member | undefined): void => {
		if (member?.to && member.to !== STRING && depth < DEEPEST_OPTION) handOver(flow, inner(), member.to, depth + 1);
	};
	// Only a callback leads pi's values further. For plain options it is enough to look nearby.
	flow.want(slot, members[RESULT] || hasCallbacks(flow, type) ? Fuel.Full : Fuel.Data - depth);
	flow.watch(slot, (value) => {
		if (value.kind === "function" && members[RESULT]) {
			const fn = value.node as Syntax;
			flow.handovers.push({ value, type, slot });
			if (!flow.isFirst(value, type)) return;
			callFunction(flow, fn, (index) => {
				const argument = new Slot();
				flow.addPi(argument, members[parameter(index)]?.to);
				return argument;
			});
			if (hasCallbacks(flow, members[RESULT].to)) handMember(() => resultSlot(flow, fn), members[RESULT]);
		} else if (hasFields(value)) {
			flow.handovers.push({ value, type, slot });
			const keys = value.kind === "list" ? [ELEMENT] : entriesOf(value).map((entry) => keyOf(entry) ?? "");
			for (const key of keys) handMember(() => flow.field(value, key), own(members, key));
		}
	});
}

/** Whether pi calls a method of such an object with something of its own. */
function hasCallbacks(flow: Flow, type: string | undefined): boolean {
	return Object.values(own(flow.surface, type ?? "") ?? {}).some(({ to }) => {
		const method = own(flow.surface, to ?? "") ?? {};
		return (
			RESULT in method &&
			Object.entries(method).some(([name, member]) => name !== RESULT && member.to && member.to !== STRING)
		);
	});
}
