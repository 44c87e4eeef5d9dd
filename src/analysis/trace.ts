// Follows pi's values through an extension, from the three places where they enter it.

import { API, own, type Surface } from "../model/surface.ts";
import { handleOf } from "../pi/past.ts";
import { Flow, hasFields, piTypesIn } from "./flow.ts";
import { Slot } from "./graph.ts";
import type { Program } from "./imports.ts";
import type { Syntax } from "./syntax.ts";
import { callFunction } from "./wiring/functions.ts";
import { wiring } from "./wiring/index.ts";
import { connectImports, moduleSlot, wireDefault } from "./wiring/modules.ts";
import { handOver, SUBSCRIBE } from "./wiring/pi.ts";

export interface Traced {
	flow: Flow;
	/** The functions that the entry exports as its factory. */
	factories: Syntax[];
}

export function trace(program: Program, surface: Surface): Traced {
	const flow = new Flow(program, surface, wiring);
	connectImports(flow);
	const factories = callFactory(flow);
	flow.settle();
	callUnnamedHandlers(flow);
	trustAnnotations(flow);
	return { flow, factories };
}

function callFactory(flow: Flow): Syntax[] {
	const [exported, api] = [new Slot(), new Slot()];
	flow.addPi(api, API);
	wireDefault(flow, moduleSlot(flow, flow.program.entry), exported);
	const factories = flow.valuesIn(exported).flatMap(({ kind, node }) => (kind === "function" && node ? [node] : []));
	for (const factory of factories) callFunction(flow, factory, (index) => (index === 0 ? api : undefined));
	return factories;
}

/** A handler whose event is computed at run time still gets a context. */
function callUnnamedHandlers(flow: Flow): void {
	for (const { type, args } of flow.piCalls) {
		if (type !== SUBSCRIBE || flow.slot(args[0]).values.size > 0) continue;
		const context = new Slot();
		flow.addPi(context, "ExtensionContext");
		for (const { kind, node } of flow.valuesOf(args[1]))
			if (kind === "function" && node) callFunction(flow, node, (index) => (index === 1 ? context : undefined));
	}
	flow.settle();
}

/** Where the flow lost track of a value, as through a library, a type annotation that names a type of pi's picks it up again. */
function trustAnnotations(flow: Flow): void {
	for (const { imported, statement } of flow.program.imports) {
		if (imported !== "pi" || statement?.kind !== "import_statement" || !/\.[cm]?tsx?$/.test(statement.file.path))
			continue;
		const specifiers = statement.children[0]?.children.find((part) => part.kind === "named_imports")?.children ?? [];
		for (const specifier of specifiers) {
			const type = specifier.field("name")?.text ?? "";
			if (!own(flow.surface, type)) continue;
			for (const mention of statement.file.occurrences(specifier.field("alias")?.text ?? type)) {
				const holder = mention.kind === "type_identifier" && annotatedBy(mention);
				if (holder) assumeType(flow, holder, type);
			}
		}
	}
}

/** The cast, parameter or variable whose whole type, less `undefined`, is this name. */
function annotatedBy(name: Syntax): Syntax | undefined {
	if (name.parent?.kind === "as_expression" && handleOf(name.text)) return name.parent;
	const type = name.parent?.kind === "generic_type" ? name.parent : name;
	const annotation = type.parent?.closest((node) => node.kind !== "union_type");
	const isPlain =
		annotation?.kind === "type_annotation" &&
		annotation.text.replace(type.text, "").replace(/undefined|null|[\s:|]/g, "") === "";
	const holder = isPlain ? annotation.parent : undefined;
	if (holder?.kind === "variable_declarator") return holder.field("name");
	return holder?.kind.endsWith("_parameter") && holder.parent?.parent?.field("body") ? holder : undefined;
}

function assumeType(flow: Flow, holder: Syntax, type: string): void {
	const slot = flow.slot(holder);
	if (piTypesIn(slot).length > 0) return;
	const initial = holder.isField("variable_declarator", "name") ? holder.parent?.field("value") : undefined;
	if (initial?.kind === "object") handOver(flow, slot, type, 0);
	else if (![...slot.values].some(hasFields)) flow.addPi(slot, type);
	flow.settle();
}
