// The names that the extension reads from pi, and what each depends on.
import { isBuiltin } from "node:module";
import type { Absence, Access } from "../../model/summary.ts";
import type { Access as Accessed } from "../flow/flow.ts";
import { hasFields } from "../flow/flow.ts";
import { Fuel, type Slot, type Value } from "../flow/graph.ts";
import { piValuesIn } from "../flow/pi-values.ts";
import type { Node } from "../syntax/file.ts";
import { importBehind } from "../syntax/imports.ts";
import {
	callOf,
	callTaking,
	closest,
	enclosingFunction,
	isClass,
	isOptional,
	keyNodeOf,
	keyOf,
} from "../syntax/nodes.ts";
import { bindingOf, isTarget } from "../syntax/scopes.ts";
import type { Usage } from "../usage.ts";
import { definesField } from "./shapes.ts";
import type { Sites } from "./sites.ts";

export function describeAccess(sites: Sites, { node, name, receiver, isWrite }: Accessed): Access {
	const isInTry = closest(node, (outer) => outer.parent?.type === "TryStatement" && outer.parent.block === outer);
	return {
		site: sites.of(node, keyNodeOf(node)?.start),
		name,
		receivers: piValuesIn(receiver).map(({ path }) => path),
		form: isWrite ? "write" : formOfRead(node),
		...(isInTry && { isInTry: true }),
		...(isWrite && !isTarget(node) && { isDefinition: true }),
	};
}

function formOfRead(node: Node): Access["form"] {
	if (node.type === "ImportSpecifier") return bindingOf(node.local)?.references.length ? "import" : "unused-import";
	const call = callOf(node);
	return call ? (isOptional(call) ? "optional-call" : "call") : "read";
}

export function absenceOf(usage: Usage, sites: Sites, access: Accessed): Absence {
	const consequences = access.isWrite || isUnusedForwarder(usage, access) ? [] : usage.ifAbsent(access.node);
	return {
		receiver: receiverOf(usage, access),
		...(isLent(usage, access) && { isLent: true }),
		outcomes: consequences.map(({ node, ...outcome }) => ({ ...outcome, site: sites.of(node) })),
	};
}

function isLent({ flow }: Usage, { name, receiver }: Accessed): boolean {
	const isPassedToLibrary = (place: Node): boolean => {
		const call = callTaking(place);
		const source = call && importBehind(flow.importsByNode, call.callee);
		return source?.imported === "opaque" && !isBuiltin(source.specifier);
	};
	return piValuesIn(receiver).some((value) => !flow.pi.has(value, name) && value.places.some(isPassedToLibrary));
}

/** A wrapper of pi's object passes on each method, whether or not anything asks for it. */
function isUnusedForwarder({ flow }: Usage, { node, name }: Accessed): boolean {
	const fn = enclosingFunction(node);
	if (fn?.parent?.type !== "Property" || keyOf(fn.parent) !== name) return false;
	flow.activate(flow.make("function", fn));
	flow.settle();
	return !flow.callers.has(fn) && !flow.handovers.has(fn);
}

function receiverOf(usage: Usage, { name, receiver, isWrite }: Accessed): Absence["receiver"] {
	const { flow, meetings } = usage;
	const types = new Set(piValuesIn(receiver).flatMap((value) => value.types));
	const addsIt = (other: Accessed): boolean =>
		other.isWrite && piValuesIn(other.receiver).some((value) => value.types.some((type) => types.has(type)));
	if (!isWrite && meetings.named(name).some(addsIt)) return "own";
	const others = flow.valuesIn(receiver, Fuel.Name).filter(({ kind }) => kind !== "pi");
	const suppliers = others.filter((value) => hasFields(value) && definesField(flow, value, name));
	if (suppliers.length > 0) return suppliers.some(isBuiltOnAnother) ? "own" : "shared";
	const isUnknown = ({ kind }: Value): boolean => kind !== "object" && kind !== "instance" && kind !== "module";
	return others.some(isUnknown) && !isVouchedFor(usage, receiver) ? "mixed" : "pi";
}

/** A copy with more keys, or a subclass. */
function isBuiltOnAnother({ node }: Value): boolean {
	return isClass(node)
		? !!node.superClass
		: node?.type === "ObjectExpression" && node.properties.some(({ type }) => type === "SpreadElement");
}

/** Whether all that is not pi's gets here through a type annotation which says that it is. */
function isVouchedFor({ traced, flow }: Usage, receiver: Slot): boolean {
	const isInDoubt = (slot: Slot): boolean =>
		!traced.annotated.has(slot) && slot.values.some(({ kind, isMarker }) => kind !== "pi" && !isMarker);
	const reached = new Set([receiver]);
	for (const slot of reached) {
		if (!isInDoubt(slot)) continue;
		const { node, sources = [] } = slot;
		// A member of an annotated value is pi's too.
		const owner = node && flow.accesses.get(node)?.receiver;
		if (
			!owner &&
			(piValuesIn(slot).length === 0 || !sources.some((source) => isInDoubt(source) || traced.annotated.has(source)))
		)
			return false;
		const isDeclared = sources.some((source) => source.node?.type === "Identifier" && traced.annotated.has(source));
		for (const source of owner ? [owner] : isDeclared ? [] : sources) reached.add(source);
	}
	return true;
}
