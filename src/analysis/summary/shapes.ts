// What the extension passes to pi: the shapes of its arguments, its objects and its callbacks' results.
import type { Argument, Call, Handover, Shape } from "../../model/shapes.ts";
import { unique } from "../../util/lists.ts";
import type { Flow, Handover as Handed, PiCall } from "../flow/flow.ts";
import { Fuel, type Value } from "../flow/graph.ts";
import { piValuesIn } from "../flow/pi-values.ts";
import { entriesOf, entryOf } from "../flow/wiring/objects.ts";
import type { Node } from "../syntax/file.ts";
import {
	alternativesOf,
	entryValue,
	exits,
	type Fn,
	isCall,
	isFunction,
	isNullish,
	keyNodeOf,
	keyOf,
	methodOf,
	returnStatementsOf,
	returnsOf,
	stringValue,
	unwrap,
} from "../syntax/nodes.ts";
import { assignedTo, resolved } from "../syntax/scopes.ts";
import type { Sites } from "./sites.ts";

const MOST_ELEMENTS = 8;
const LONGEST_VALUE = 80;

export function shapesOf(flow: Flow, node: Node, depth = 0): Shape[] {
	return alternativesOf(resolved(node)).map((written) => {
		const value = resolved(written);
		// What has a name can be changed through it.
		const isNamed = value !== unwrap(node) && !alternativesOf(node).includes(value);
		return shapeOf(flow, value, isNamed, depth);
	});
}

function shapeOf(flow: Flow, node: Node, isNamed: boolean, depth: number): Shape {
	const text = stringValue(node);
	const inner = (parts: Node[]): Shape[] =>
		depth > 1
			? [{ kind: "unknown" }]
			: parts.slice(0, MOST_ELEMENTS).flatMap((part) => shapesOf(flow, part, depth + 1));
	if (text !== undefined || node.type === "TemplateLiteral")
		return { kind: "string", value: text && text.length > LONGEST_VALUE ? undefined : text };
	if (isNullish(node)) return { kind: node.type === "Literal" ? "null" : "undefined" };
	if (node.type === "Literal" && (typeof node.value === "number" || typeof node.value === "boolean"))
		return { kind: typeof node.value as "number", value: node.value };
	if (isFunction(node)) return { kind: "function" };
	if (node.type === "ArrayExpression")
		return { kind: "list", elements: inner(node.elements.filter((element) => !!element)) };
	if (node.type === "ObjectExpression") {
		const keys = node.properties.map(keyOf);
		return {
			kind: "object",
			keys: keys.filter((key) => key !== undefined),
			...((isNamed || keys.includes(undefined)) && { isOpen: true }),
		};
	}
	const mapper =
		isCall(node) && methodOf(node) === "map" && node.arguments[0] ? resolved(node.arguments[0]) : undefined;
	if (isFunction(mapper)) return { kind: "list", elements: inner(returnsOf(mapper)) };
	const values = [...flow.slot(node).values];
	const paths = piValuesIn(flow.slot(node)).map(({ path }) => path);
	return paths.length > 0 && !values.includes(flow.foreign) ? { kind: "pi", paths } : { kind: "unknown" };
}

function argumentAt(flow: Flow, sites: Sites, node: Node, place = node): Argument {
	return { site: sites.of(place), shapes: shapesOf(flow, node) };
}

export function describeCall(flow: Flow, sites: Sites, { node, callee, args }: PiCall): Call {
	const spreadAt = args.findIndex(({ type }) => type === "SpreadElement");
	const isWhole = spreadAt < 0 && !["apply", "bind"].includes(methodOf(node) ?? "");
	const written = spreadAt < 0 ? args : args.slice(0, spreadAt);
	return {
		site: sites.of(node),
		callee: callee.path,
		args: written.map((argument) => argumentAt(flow, sites, argument)),
		...(!isWhole && { hasSpread: true }),
	};
}

export function describeHandover(flow: Flow, sites: Sites, handed: Handed): Handover[] {
	const { value, as, slot } = handed;
	const { kind } = value;
	if (kind !== "object" && kind !== "instance" && kind !== "function") return [];
	const entries = [...entriesOf(value), ...assignedLater(flow, handed)].flatMap((entry) => {
		const [key, given] = [keyOf(entry), entryValue(entry) ?? assignedTo(entry)];
		return key !== undefined && given ? [{ key, ...argumentAt(flow, sites, given, keyNodeOf(entry)) }] : [];
	});
	const others = [...slot.values].filter((other) => other !== value).flatMap(entriesOf);
	return [
		{
			site: sites.of(value.node as Node),
			as: as.path,
			kind,
			...(isFunction(value.node) && value.node.async && { isAsync: true }),
			entries,
			otherKeys: unique(others.flatMap((entry) => keyOf(entry) ?? [])),
			...(kind !== "function" && isOpen(handed) && { isOpen: true }),
			results: kind === "function" ? resultsOf(flow, sites, value.node as Fn) : [],
		},
	];
}

function resultsOf(flow: Flow, sites: Sites, fn: Fn): Argument[] {
	const nothing = (node: Node): Argument => ({ site: sites.of(node), shapes: [{ kind: "undefined" }] });
	const bare = returnStatementsOf(fn).filter(({ argument }) => !argument);
	// A loop or a `switch` at the end may never be left.
	const last = fn.body?.type === "BlockStatement" ? fn.body.body.at(-1)?.type : undefined;
	const runsOff =
		fn.body?.type === "BlockStatement" &&
		!exits(fn.body) &&
		!["SwitchStatement", "WhileStatement", "ForStatement"].includes(last ?? "");
	return [
		...returnsOf(fn).map((node) => argumentAt(flow, sites, node)),
		...[...bare, ...(runsOff ? [fn.body as Node] : [])].map(nothing),
	];
}

/** The `options.key = …` that set a key which the type has had on some release. */
function assignedLater(flow: Flow, { value, as }: Handed): Node[] {
	if (value.kind !== "object") return [];
	return flow.pi.known
		.namesOn(as.types)
		.flatMap((key) =>
			flow.isAssigned(key)
				? sourcesOfField(flow, value, key).filter((node) => node.type === "MemberExpression" && assignedTo(node))
				: [],
		);
}

export function sourcesOfField(flow: Flow, owner: Value, key: string): Node[] {
	const field = flow.field(owner, key);
	flow.valuesIn(field, Fuel.Data);
	return (field.sources ?? []).flatMap(({ node }) => node ?? []);
}

export function definesField(flow: Flow, owner: Value, key: string): boolean {
	return !!entryOf(owner, key) || sourcesOfField(flow, owner, key).length > 0;
}

/** Whether the object that pi gets can have keys that are written nowhere in sight. */
export function isOpen({ slot, value }: Handed): boolean {
	const hasUnknownKey = ({ kind, node }: Value): boolean =>
		node?.type === "ObjectExpression"
			? node.properties.some((entry) => keyOf(entry) === undefined)
			: kind !== "marker" && kind !== "missing" && kind !== ("mark" as string);
	const isMergedInto = value.places.some(
		({ parent }) => isCall(parent) && ["assign", "defineProperty", "defineProperties"].includes(methodOf(parent) ?? ""),
	);
	return isMergedInto || [...slot.values].some(hasUnknownKey);
}
