// What the extension passes to pi: the shapes of its arguments, its objects and its callbacks' results.
import type { Argument, Call, Handover, Shape } from "../../model/shapes.ts";
import { isProperty, parameter, RESULT } from "../../model/surface.ts";
import { groupBy, unique } from "../../util/lists.ts";
import type { Flow, Handover as Handed, PiCall } from "../flow/flow.ts";
import { Fuel, type Value } from "../flow/graph.ts";
import { isOfType } from "../flow/meetings.ts";
import { entriesOf, entryOf } from "../flow/wiring/objects.ts";
import { descendants, type Node } from "../syntax/file.ts";
import {
	contains,
	entryValue,
	exits,
	type Fn,
	isCall,
	isFunction,
	keyNodeOf,
	keyOf,
	methodOf,
	returnStatementsOf,
	returnsOf,
	stringValue,
} from "../syntax/nodes.ts";
import { assignedTo } from "../syntax/scopes.ts";
import { isAccessor, ShapeReader } from "./shape-reader.ts";
import type { Sites } from "./sites.ts";

/** `types` are what pi expects there. Only their keys are listed. */
export function shapesOf(flow: Flow, node: Node, types: string[] = []): Shape[] {
	return new ShapeReader(flow).read(node, types);
}

function argumentAt(flow: Flow, sites: Sites, node: Node, types: string[]): Argument {
	return { site: sites.of(node), shapes: new ShapeReader(flow, sites).read(node, types) };
}

export function describeCall(flow: Flow, sites: Sites, { node, callee, args }: PiCall): Call {
	const spreadAt = args.findIndex(({ type }) => type === "SpreadElement");
	const isWhole = spreadAt < 0 && !["apply", "bind"].includes(methodOf(node) ?? "");
	const written = spreadAt < 0 ? args : args.slice(0, spreadAt);
	return {
		site: sites.of(node),
		callee: callee.path,
		args: written.map((argument, index) => {
			const given = argumentAt(flow, sites, argument, flow.pi.known.typesOf(callee.types, parameter(index)));
			const isColour =
				index === 0 && isOfType(callee, /^Theme\.[fb]g$/) && given.shapes.every(({ kind }) => kind === "unknown");
			return isColour ? { ...given, shapes: stringsReaching(flow, sites, argument) } : given;
		}),
		...(!isWhole && { hasSpread: true }),
	};
}

/** Colours usually come through a table or a helper's parameter, where only the flow can follow them. */
function stringsReaching(flow: Flow, sites: Sites, node: Node): Shape[] {
	const literals = [...groupBy(flow.stringsOf(node), stringValue)];
	return literals.flatMap(([value, [literal]]) =>
		value && literal ? [{ kind: "string", value, site: sites.of(literal), isGuess: true }] : [],
	);
}

export function describeHandover(flow: Flow, sites: Sites, handed: Handed): Handover[] {
	const { value, as, slot } = handed;
	const { kind } = value;
	if (kind !== "object" && kind !== "instance" && kind !== "function") return [];
	const entries = [...entriesOf(value), ...assignedLater(flow, handed)].flatMap((entry) => {
		const [key, given] = [keyOf(entry), entryValue(entry) ?? assignedTo(entry)];
		if (key === undefined || !given) return [];
		const shapes = isAccessor(entry)
			? []
			: new ShapeReader(flow, sites).readAt(given, flow.pi.known.typesOf(as.types, key));
		return [{ key, site: sites.of(keyNodeOf(entry) ?? given), shapes }];
	});
	const reachesPi = kind === "function" && isFunction(value.node) && !mayBeReplaced(flow, value.node);
	const others = slot.values.filter((other) => other !== value).flatMap(entriesOf);
	return [
		{
			site: sites.of(value.node as Node),
			as: as.path,
			kind,
			...(reachesPi && (value.node as Fn).async && { isAsync: true }),
			entries,
			otherKeys: unique(others.flatMap((entry) => keyOf(entry) ?? [])),
			...(kind !== "function" && isOpen(handed) && { isOpen: true }),
			results: reachesPi ? resultsOf(flow, sites, value.node as Fn, flow.pi.known.typesOf(as.types, RESULT)) : [],
		},
	];
}

/** As in `{ ...tool, execute: wrap(tool.execute) }`, where the flow has both functions arrive at pi. */
export function mayBeReplaced(flow: Flow, fn: Node): boolean {
	const siblings = (flow.handovers.get(fn) ?? []).flatMap(({ as, at }) => {
		const key = flow.pi.paths[as.path]?.step ?? "";
		return isProperty(key) ? [{ key, at }] : [];
	});
	return siblings.some(({ key, at }) => {
		const objects = isCall(at) ? at.arguments.flatMap((argument) => flow.slot(argument).values) : [];
		const overrides = ({ node }: Value): boolean =>
			node?.type === "ObjectExpression" &&
			!contains(node, fn) &&
			node.properties.some(({ type }) => type === "SpreadElement") &&
			node.properties.some((entry) => keyOf(entry) === key);
		return flow.isAssigned(key) || objects.some(overrides);
	});
}

function resultsOf(flow: Flow, sites: Sites, fn: Fn, types: string[]): Argument[] {
	if (fn.generator) return [];
	const nothing = (node: Node): Argument => ({ site: sites.of(node), shapes: [{ kind: "undefined" }] });
	const bare = returnStatementsOf(fn).filter(({ argument }) => !argument);
	// A loop or a `switch` at the end may never be left.
	const mayNotEnd = ({ type }: Node): boolean => ["SwitchStatement", "WhileStatement", "ForStatement"].includes(type);
	const runsOff =
		fn.body?.type === "BlockStatement" &&
		!exits(fn.body) &&
		!descendants(fn.body.body.at(-1) ?? fn.body, (node) => !isFunction(node)).some(mayNotEnd);
	return [
		...returnsOf(fn).map((node) => argumentAt(flow, sites, node, types)),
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
	const hasUnknownKey = ({ isMarker, node }: Value): boolean =>
		node?.type === "ObjectExpression" ? node.properties.some((entry) => keyOf(entry) === undefined) : !isMarker;
	const isMergedInto = value.places.some(
		({ parent }) => isCall(parent) && ["assign", "defineProperty", "defineProperties"].includes(methodOf(parent) ?? ""),
	);
	return isMergedInto || slot.values.some(hasUnknownKey);
}
