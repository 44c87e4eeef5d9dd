// What comes of a read that gives `undefined`: this follows the value to where it is used.
import type { Outcome } from "../../model/summary.ts";
import type { Flow } from "../flow/flow.ts";
import { Fuel, type Slot, Value } from "../flow/graph.ts";
import type { Node } from "../syntax/file.ts";
import {
	callOf,
	callTaking,
	closest,
	enclosingFunction,
	exits,
	headOf,
	isClass,
	isEquality,
	isNullish,
	isOptional,
	keyOf,
	operandOf,
	statementsAfter,
	unwrap,
	wrapped,
} from "../syntax/nodes.ts";
import { assignedTo, bindingOf, globalName, isTarget } from "../syntax/scopes.ts";
import { isConstant } from "./alternatives.ts";
import { type Branching, sideOf } from "./branchings.ts";
import type { Conditions } from "./conditions.ts";
import type { Routes } from "./routes.ts";
import { TRUE } from "./terms.ts";

/** Past so many places of one kind, another would tell nothing new. */
const MOST_PLACES = 12;

export type Effect = Outcome["effect"];

export interface Consequence extends Omit<Outcome, "site"> {
	node: Node;
}

/** Every slot that the value gets to, with what happens there. `isOptional` is past a `?.` that left work out. */
type Places = Map<Slot, { effect?: Effect; isOptional: boolean }>;

interface Parts {
	flow: Flow;
	conditions: Conditions;
	routes: Routes;
}

/** `isNamesake` tells the other reads that give this value whenever `origin` does. */
export function consequencesOf(
	{ flow, conditions, routes }: Parts,
	origin: Node,
	value: undefined | null,
	isNamesake: (node: Node) => boolean,
): Consequence[] {
	const places: Places = new Map([[flow.slot(origin), { isOptional: false }]]);
	const absent = conditions.terms.value(value, "absence");
	const holdsIt = (node: Node): boolean =>
		places.has(flow.slot(node)) && (node.type === "Identifier" || node.type === "MemberExpression");
	const assuming = conditions.assuming((node) => (isNamesake(node) || holdsIt(node) ? absent : undefined));
	follow(origin, places, assuming);
	const found: Consequence[] = [];
	for (const [{ node = origin }, { effect, isOptional }] of places) {
		const alike = found.filter((other) => other.effect === effect);
		if (
			!effect ||
			alike.length >= MOST_PLACES ||
			(effect !== "compared" && alike.some(({ route }) => routes.isPlain(route)))
		)
			continue;
		const consequence: Consequence = { effect, node, route: routes.of(node, assuming) };
		if (effect === "replaced")
			consequence.branches = replacementAt(node).map((other) => ({
				test: TRUE,
				otherwise: routes.alternativeIn([other]),
			}));
		if (effect === "compared" || (effect === "tested" && isOptional))
			Object.assign(consequence, decisionAt(node, assuming, routes));
		found.push(consequence);
	}
	return found;
}

function follow(origin: Node, places: Places, assuming: Conditions): void {
	const { flow, terms } = assuming;
	const missing = new Value("missing", origin, Fuel.Name);
	// In `value ? value : other` it gets no further. Whether that is a loss is for the guard to say.
	const isRuledOut = (node: Node): boolean => holdsValue(node) && terms.isNever(assuming.guardOf(node, assuming.top));
	for (const [slot, place] of places) {
		const { node } = slot;
		flow.add(slot, missing);
		flow.settle();
		const outer = node?.parent;
		const isInSkippedChain = !!node && !!headOf(node) && places.has(flow.slot(headOf(node)));
		if (outer && headOf(outer) === node && (isOptional(outer) || isInSkippedChain)) {
			places.set(flow.slot(outer), {
				isOptional: place.isOptional || outer.type === "CallExpression" || !isPresenceOnly(outer),
			});
			continue;
		}
		const onward = slot.replacesMissing ? [] : [...(slot.targets ?? [])];
		const effect = slot.replacesMissing
			? "replaced"
			: node && effectAt(flow, node, origin, onward.length > 0 && !isRuledOut(node));
		place.effect = effect === "leaks" && place.isOptional ? "skips" : effect;
		if (!effect)
			for (const target of onward) if (!places.has(target)) places.set(target, { isOptional: place.isOptional });
	}
}

function holdsValue(node: Node): boolean {
	return (
		node.type === "MemberExpression" ||
		(node.type === "Identifier" && !isTarget(node) && !bindingOf(node)?.declarations.includes(node))
	);
}

/** `typeof missing?.name` asks nothing more than `typeof missing`. */
function isPresenceOnly(node: Node): boolean {
	return wrapped(node).parent?.type === "UnaryExpression";
}

function effectAt(flow: Flow, node: Node, origin: Node, goesOn: boolean): Effect | undefined {
	const { parent } = node;
	if (node.type === "ObjectPattern" || node.type === "ArrayPattern") return "throws";
	if (!parent || operandOf(parent) === node || node.type.endsWith("Specifier") || parent.type.endsWith("Specifier"))
		return undefined;
	if (node.type === "Identifier" && isGivenSomethingElse(node, origin)) return "replaced";
	// A field that is also given a function elsewhere is a polyfill.
	if (callOf(node))
		return node !== origin && node.type === "MemberExpression" && flow.functionsOf(node, Fuel.Name).length > 0
			? "replaced"
			: "throws";
	if (isUsedAsObject(node, parent)) return "throws";
	const [replacement] = replacementAt(node);
	if (replacement) return isConstant(replacement) ? "defaults" : "replaced";
	if (parent.type === "SwitchStatement") return "compared";
	if (isEquality(parent) && ![parent.left, parent.right].some(isNullish)) {
		// `pi.newer?.() !== false` chooses what absence means.
		const isBoolean = [parent.left, parent.right].some(
			(side) => side.type === "Literal" && typeof side.value === "boolean",
		);
		return isBoolean && unwrap(node).type === "CallExpression" ? "defaults" : "compared";
	}
	if (isTested(node, parent)) return "tested";
	return goesOn || isTarget(node) || (node.type === "Identifier" && !holdsValue(node)) ? undefined : "leaks";
}

function isUsedAsObject(node: Node, parent: Node): boolean {
	if (parent.type === "BinaryExpression")
		return parent.right === node && (parent.operator === "instanceof" || parent.operator === "in");
	if (parent.type === "SpreadElement") return parent.parent?.type !== "ObjectExpression";
	return (
		headOf(parent) === node ||
		(parent.type === "ForOfStatement" && parent.right === node) ||
		(isClass(parent) && parent.superClass === node)
	);
}

function isTested(node: Node, parent: Node): boolean {
	if (parent.type === "UnaryExpression") return parent.operator === "!" || parent.operator === "typeof";
	if (parent.type === "LogicalExpression") return parent.left === node;
	if (parent.type === "BinaryExpression") return parent.operator === "instanceof" || isEquality(parent);
	return (
		("test" in parent && parent.test === node) ||
		["Array.isArray", "Boolean"].includes(globalName(callTaking(node)?.callee) ?? "")
	);
}

/** What `??`, `||` or a default puts in the place of this value. */
function replacementAt(node: Node): Node[] {
	const { parent } = node;
	if (node.type === "AssignmentPattern") return [node.right];
	return parent?.type === "LogicalExpression" && parent.left === node && parent.operator !== "&&" ? [parent.right] : [];
}

/** `let get = pi.older; if (!get) get = mine;` */
function isGivenSomethingElse(name: Node, origin: Node): boolean {
	const binding = bindingOf(name);
	if (!binding || !(isTarget(name) || binding.declarations.includes(name as never))) return false;
	const declarator = binding.declarations[0]?.parent;
	const values = [
		declarator?.type === "VariableDeclarator" ? declarator.init : undefined,
		...binding.writes.map(assignedTo),
	];
	const given = name.parent?.type === "VariableDeclarator" ? name.parent.init : assignedTo(name);
	return (
		binding.writes.length > 0 &&
		values.some((value) => value && value !== given && !isConstant(value) && keyOf(unwrap(value)) !== keyOf(origin))
	);
}

function decisionAt(node: Node, assuming: Conditions, routes: Routes): Pick<Outcome, "branches" | "endsHandler"> {
	const isOperator = ({ type }: Node): boolean =>
		["UnaryExpression", "BinaryExpression", "LogicalExpression"].includes(type);
	const condition = closest(node, ({ parent }) => !parent || !(isOperator(parent) || operandOf(parent))) as Node;
	const decision = condition.parent;
	if ((decision?.type !== "IfStatement" && decision?.type !== "ConditionalExpression") || decision.test !== condition)
		return {};
	const sides = [true, false].map((isConsequent): Branching => sideOf(decision, isConsequent));
	const isEarlyExit = exits(decision.consequent);
	const rest = (side: Branching, index: number): Branching =>
		index === 0 && isEarlyExit
			? { ...side, otherwise: () => [...side.otherwise(), ...statementsAfter(decision)] }
			: side;
	const fn = enclosingFunction(decision);
	const isAtTopOfHandler = !!fn && assuming.flow.handovers.has(fn) && decision.parent === fn.body;
	return {
		branches: sides.map(rest).map((side) => ({
			test: assuming.termOfCondition(side.condition),
			otherwise: routes.alternativeIn(side.otherwise()),
		})),
		...(isEarlyExit && isAtTopOfHandler && { endsHandler: true }),
	};
}
