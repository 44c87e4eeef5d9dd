// Reads what an expression is from how it is written: through constants, list methods and the extension's own helpers.
// It never guesses. What a test may have narrowed, or other code may have changed, is `unknown` or open.
import type { Shape } from "../../model/shapes.ts";
import { ELEMENT, RESULT } from "../../model/surface.ts";
import type { Flow } from "../flow/flow.ts";
import { Fuel, type Slot } from "../flow/graph.ts";
import { PiValue, piValuesIn } from "../flow/pi-values.ts";
import { entriesOf } from "../flow/wiring/objects.ts";
import { fileOf, type Node, within } from "../syntax/file.ts";
import {
	alternativesOf,
	type CallNode,
	callOf,
	callTaking,
	entryValue,
	headOf,
	isCall,
	isClass,
	isFunction,
	isNullish,
	keyOf,
	memberOn,
	methodOf,
	returnsOf,
	stringValue,
	unwrap,
	wrapped,
} from "../syntax/nodes.ts";
import { type Binding, bindingOf, globalName, resolved } from "../syntax/scopes.ts";
import type { Sites } from "./sites.ts";
import { isGrowingText, isText } from "./texts.ts";

/** For one argument or result, which keeps the summary small and recursive helpers finite. */
const MOST_STEPS = 120;
const MOST_ELEMENTS = 8;
const LONGEST_VALUE = 80;

const UNKNOWN: Shape = { kind: "unknown" };
const GIVE_A_STRING = ["join", "trim", "toFixed", "toString", "padEnd", "repeat", "toUpperCase", "toLowerCase"];
const KEEP_THE_ELEMENTS = ["filter", "slice", "sort", "toSorted", "reverse"];

export class ShapeReader {
	private readonly flow: Flow;
	private readonly sites?: Sites;
	private steps = 0;

	constructor(flow: Flow, sites?: Sites) {
		this.flow = flow;
		this.sites = sites;
	}

	/** `types` are what pi expects there. */
	read(node: Node, types: string[]): Shape[] {
		return alternativesOf(node).flatMap((written) => {
			const shapes = ++this.steps > MOST_STEPS ? [UNKNOWN] : this.readOne(written, types);
			const { parent } = wrapped(written);
			const isReplaced = parent?.type === "LogicalExpression" && parent.left === wrapped(written);
			const kept = isReplaced ? ofOneKind(shapes) : shapes;
			return written === unwrap(node) ? kept : this.placed(kept, written);
		});
	}

	/** The same, for a value that stands somewhere else than what it is part of. */
	readAt(node: Node, types: string[]): Shape[] {
		return this.placed(this.read(node, types), node);
	}

	private placed(shapes: Shape[], node: Node): Shape[] {
		// The numbers in a list have no place in the tree.
		const site = node.parent && shapes.some((shape) => shape !== UNKNOWN) ? this.sites?.of(node) : undefined;
		return site === undefined ? shapes : shapes.map((shape) => ({ site, ...shape }));
	}

	private readOne(node: Node, types: string[]): Shape[] {
		const text = stringValue(node);
		if (text !== undefined) return [{ kind: "string", ...(text.length <= LONGEST_VALUE && { value: text }) }];
		if (isNullish(node)) return [{ kind: node.type === "Literal" ? "null" : "undefined" }];
		if (isFunction(node)) return [{ kind: "function" }];
		if (isCall(node)) return this.readCall(node, types);
		switch (node.type) {
			case "Literal":
				return typeof node.value === "number" || typeof node.value === "boolean"
					? [{ kind: typeof node.value as "number" }]
					: [UNKNOWN];
			case "TemplateLiteral":
				return [{ kind: "string" }];
			case "BinaryExpression":
				return isText(this.flow, node) ? [{ kind: "string" }] : [UNKNOWN];
			case "ArrayExpression":
				return [
					this.listOf(
						node.elements.filter((element) => !!element),
						types,
					),
				];
			case "ObjectExpression":
				return [this.objectOf(node.properties, types)];
			case "Identifier":
				return this.readVariable(node, types);
			default: {
				const access = this.flow.accesses.get(node);
				return [this.ofPi(node, access?.receiver, access?.name)];
			}
		}
	}

	private readVariable(node: Node, types: string[]): Shape[] {
		const binding = bindingOf(node);
		if (binding && isIndex(binding)) return [{ kind: "number" }];
		if (!binding?.constant)
			return [binding && isGrowingText(this.flow, binding) ? { kind: "string" } : this.ofPi(node)];
		const isObject = unwrap(binding.constant).type === "ObjectExpression";
		const shapes = isObject ? this.readAt(binding.constant, types) : this.read(binding.constant, types);
		if (binding.references.length === 1) return shapes;
		const pushed = binding.references.flatMap((reference) => {
			const member = memberOn(reference);
			return (member && keyOf(member) === "push" && callOf(member)?.arguments) || [];
		});
		return ofOneKind(shapes).map((shape) => {
			if (shape.kind === "list")
				return { ...shape, elements: [...(shape.elements ?? []), ...(this.listOf(pushed, types).elements ?? [])] };
			const entries = Object.keys(shape.entries ?? {}).map((key) => [key, []]);
			return shape.kind === "object" ? { ...shape, entries: Object.fromEntries(entries), isOpen: true } : shape;
		});
	}

	private readCall(call: CallNode, types: string[]): Shape[] {
		const ofPi = this.ofPi(call, this.flow.slot(call.callee), RESULT);
		if (ofPi.source) return [ofPi];
		const method = methodOf(call) ?? "";
		const [first] = call.arguments;
		const mapper = method === "map" && first ? resolved(first) : undefined;
		if (isFunction(mapper) && !mapper.async) return [this.listOf(returnsOf(mapper), types)];
		// A promise counts as what it resolves to.
		if (first && globalName(call.callee) === "Promise.resolve") return this.readAt(first, types);
		if (method === "then" && isFunction(first)) return returnsOf(first).flatMap((result) => this.readAt(result, types));
		if (globalName(call.callee) === "Number") return [{ kind: "number" }];
		if (GIVE_A_STRING.includes(method) || ["String", "JSON.stringify"].includes(globalName(call.callee) ?? ""))
			return [{ kind: "string" }];
		if (method === "split" || globalName(call.callee) === "Object.keys")
			return [{ kind: "list", elements: [{ kind: "string" }] }];
		if (KEEP_THE_ELEMENTS.includes(method)) {
			const receiver = headOf(unwrap(call.callee)) as Node;
			const [list, other] = this.read(receiver, types);
			if (list?.source && !other) return [list];
			return list?.kind === "list" && !other
				? [{ kind: "list", elements: method === "filter" ? ofOneKind(list.elements ?? []) : list.elements }]
				: [ofPi];
		}
		const definition = this.definitionOf(call, types);
		if (isClass(definition) && !definition.superClass) return [this.instanceOf(definition, types)];
		if (!isFunction(definition) || definition.generator || call.type === "NewExpression") return [ofPi];
		const results = returnsOf(definition).flatMap((result) => this.readAt(result, types));
		// A helper gives nothing for some arguments, and these may not be among them.
		const defined = results.filter(isDefined);
		return defined.length > 0 ? defined : [ofPi];
	}

	/** An import is followed only where pi expects more than a string: that search is not free. */
	private definitionOf({ callee }: CallNode, types: string[]): Node | undefined {
		const isImport = bindingOf(unwrap(callee))?.declarations[0]?.parent?.type === "ImportSpecifier";
		if (!isImport || this.flow.pi.known.namesOn(types).length === 0) return resolved(callee);
		const [value, other] = this.flow.valuesOf(callee, Fuel.Name);
		return other ? undefined : value?.node;
	}

	private listOf(nodes: Node[], types: string[]): Shape {
		const inner = this.flow.pi.known.typesOf(types, ELEMENT);
		return {
			kind: "list",
			elements: nodes.slice(0, MOST_ELEMENTS).flatMap((node) => this.readAt(node, inner)),
		};
	}

	private objectOf(members: Node[], types: string[]): Shape {
		const { known } = this.flow.pi;
		const lastUnknown = members.findLastIndex((member) => keyOf(member) === undefined);
		const entries = members.flatMap((member, index) => {
			const [key = "", value] = [keyOf(member), entryValue(member)];
			const isPlain = value && index > lastUnknown && !isAccessor(member);
			return known.has(types, key) ? [[key, isPlain ? this.readAt(value, known.typesOf(types, key)) : []]] : [];
		});
		return { kind: "object", entries: Object.fromEntries(entries), ...(lastUnknown >= 0 && { isOpen: true }) };
	}

	private instanceOf(definition: Node, types: string[]): Shape {
		const declared = entriesOf(this.flow.make("instance", definition)).map(keyOf);
		const keys = this.flow.pi.known.namesOn(types).filter((key) => declared.includes(key) || this.flow.isAssigned(key));
		const mayHaveMore = declared.includes(undefined) || takesFields(definition);
		return {
			kind: "object",
			entries: Object.fromEntries(keys.map((key) => [key, []])),
			...(mayHaveMore && { isOpen: true }),
		};
	}

	/** `owners` holds what it is read from, or what is called for it. */
	private ofPi(node: Node, owners?: Slot, step?: string): Shape {
		const slot = this.flow.slot(node);
		const paths = slot.values.includes(this.flow.foreign) ? [] : piValuesIn(slot).map(({ path }) => path);
		const values = (owners?.values ?? []).filter(({ isMarker }) => !isMarker);
		const isFromPi = values.length > 0 && values.every((value) => value instanceof PiValue);
		const source = isFromPi && step ? { source: { owners: values.map(({ path }) => path), step } } : undefined;
		return paths.length > 0 ? { kind: "pi", paths, ...source } : source ? { kind: "unknown", ...source } : UNKNOWN;
	}
}

export function isAccessor(entry: Node): boolean {
	return "kind" in entry && (entry.kind === "get" || entry.kind === "set");
}

/** The second parameter of what `map` calls. */
function isIndex({ scope, declarations: [name], writes }: Binding): boolean {
	return isFunction(scope) && scope.params[1] === name && writes.length === 0 && methodOf(callTaking(scope)) === "map";
}

function isDefined({ kind }: Shape): boolean {
	return kind !== "undefined" && kind !== "null";
}

/** A test may have ruled out any kind but one, and `undefined` too. */
function ofOneKind(shapes: Shape[]): Shape[] {
	const defined = shapes.filter(isDefined);
	const [first] = defined;
	if (!first || defined.some(({ kind }) => kind !== first.kind)) return [UNKNOWN];
	return defined.length > 1 && first.kind === "object" ? [{ kind: "object", entries: {}, isOpen: true }] : defined;
}

/** As with `Object.assign(this, options)`. */
function takesFields(definition: Node): boolean {
	const isHandedOn = (self: Node): boolean => globalName(callTaking(self)?.callee) === "Object.assign";
	return within(fileOf(definition).selves, definition).some(isHandedOn);
}
