// Follows pi's values through an extension, from the places where they enter it.
import { handleOf } from "../../model/handles.ts";
import { API } from "../../model/surface.ts";
import type { Node } from "../syntax/file.ts";
import type { Program } from "../syntax/imports.ts";
import { callOf, isFunction, keyOf, memberOn } from "../syntax/nodes.ts";
import { isTarget } from "../syntax/scopes.ts";
import { Flow, hasFields } from "./flow.ts";
import { Fuel, Slot } from "./graph.ts";
import type { KnownTypes } from "./known.ts";
import { PiValues, piValuesIn } from "./pi-values.ts";
import { callValue } from "./wiring/functions.ts";
import { wiring } from "./wiring/index.ts";
import { connectImports, moduleSlot, wireDefault } from "./wiring/modules.ts";
import { entryOf } from "./wiring/objects.ts";
import { callUnknownHandler, handOver, SUBSCRIBE } from "./wiring/pi.ts";

/** Members whose name alone makes it likely that they are pi's. */
const TELLING_MEMBERS = { modelRegistry: "ModelRegistry", sessionManager: "SessionManager" };

export interface Traced {
	flow: Flow;
	/** The functions that the entry exports as its factory. None where it could not be followed. */
	factories: Set<Node>;
	/** The slots that a type annotation vouches for, whatever else seems to arrive there. */
	annotated: Set<Slot>;
}

export function trace(program: Program, known: KnownTypes): Traced {
	const flow = new Flow(program, new PiValues(known), wiring);
	connectImports(flow);
	const [exported, api] = [new Slot(), new Slot()];
	flow.add(api, flow.pi.ofType(API));
	wireDefault(flow, moduleSlot(flow, program.entry), exported, program.entry);
	const factories = flow
		.valuesIn(exported, Fuel.Endless)
		.filter(({ kind }) => kind === "function" || kind === "native");
	for (const factory of factories) callValue(flow, factory, { args: (index) => [api][index], result: new Slot() });
	flow.settle();
	for (const { callee, args } of flow.piCalls) {
		if (callee.types.includes(SUBSCRIBE) && flow.valuesOf(args[0], Fuel.Name).length === 0)
			callUnknownHandler(flow, flow.slot(args[1]));
	}
	findMerges(flow);
	const annotated = trustAnnotations(flow);
	guessFromNames(flow);
	return {
		flow,
		factories: new Set(factories.map(({ node }) => node as Node)),
		annotated,
	};
}

/** These change an object with no assignment that a search for one of its fields would find. */
function findMerges(flow: Flow): void {
	const mergers = flow.program.files.flatMap(({ members }) =>
		["assign", "defineProperty"].flatMap((name) => members.get(name) ?? []),
	);
	for (const call of mergers.flatMap((member) => callOf(member) ?? [])) flow.valuesOf(call.arguments[0], Fuel.Data);
}

/** Where the flow lost track of a value, as through a library, a type annotation that names a type of pi's picks it up again. */
function trustAnnotations(flow: Flow): Set<Slot> {
	const annotated = new Set<Slot>();
	for (const file of flow.program.files) {
		const specifiers = file.program.body.flatMap((statement) =>
			statement.type === "ImportDeclaration" && flow.importsByNode.get(statement.source)?.imported === "pi"
				? statement.specifiers
				: [],
		);
		const types = new Map(specifiers.map((specifier) => [specifier.local.name, keyOf(specifier) ?? ""]));
		for (const holder of types.size > 0 ? file.annotated : []) {
			const type = types.get(typeNameOf((holder as { typeAnnotation: Node }).typeAnnotation) ?? "") ?? "";
			// A cast to plain data is too often a wish.
			if (!flow.pi.known.isType(type) || (holder.type === "TSAsExpression" && !handleOf(type))) continue;
			assumeType(flow, holder, type);
			annotated.add(flow.slot(holder));
		}
	}
	return annotated;
}

/** The name that a whole type is, less `undefined` and `null`. */
function typeNameOf(type: Node): string | undefined {
	if (type.type === "TSTypeAnnotation") return typeNameOf(type.typeAnnotation);
	if (type.type === "TSTypeReference") return type.typeName.type === "Identifier" ? type.typeName.name : undefined;
	const variants = type.type === "TSUnionType" ? type.types : [];
	const [only, other] = variants.filter(
		(variant) => variant.type !== "TSUndefinedKeyword" && variant.type !== "TSNullKeyword",
	);
	return only && !other ? typeNameOf(only) : undefined;
}

function assumeType(flow: Flow, holder: Node, type: string): void {
	const [slot, { parent }] = [flow.slot(holder), holder];
	if (piValuesIn(slot).length > 0 || (isFunction(parent) && !parent.body)) return;
	const initial = parent?.type === "VariableDeclarator" && parent.id === holder ? parent.init : undefined;
	if (initial?.type === "ObjectExpression") handOver(flow, slot, flow.pi.ofType(type), initial);
	else if (!slot.values.some(hasFields)) flow.add(slot, flow.pi.ofType(type));
	flow.settle();
}

/** The safety net: `x.modelRegistry.name` on a value of unknown origin may be pi's, and may be something else. */
function guessFromNames(flow: Flow): void {
	for (const [name, type] of Object.entries(TELLING_MEMBERS)) {
		for (const member of flow.program.files.flatMap(({ members }) => members.get(name) ?? [])) {
			if (isTarget(member) || !memberOn(member) || piValuesIn(flow.slot(member)).length > 0) continue;
			const owners = flow.valuesOf(member.object, Fuel.Name);
			if (owners.some((owner) => owner.kind === "pi" || entryOf(owner, name) || owner.kind === "instance")) continue;
			flow.add(flow.slot(member), flow.pi.ofType(type));
			flow.add(flow.slot(member), flow.foreign);
		}
	}
	flow.settle();
}
