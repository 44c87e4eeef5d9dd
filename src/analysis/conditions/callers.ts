// Who runs a function: pi, the extension's own code, or a library that is handed it.
import { EVENTS, RESULT } from "../../model/surface.ts";
import { remember } from "../../util/lists.ts";
import type { Flow, Handover } from "../flow/flow.ts";
import { Fuel } from "../flow/graph.ts";
import { piValuesIn } from "../flow/pi-values.ts";
import type { Traced } from "../flow/trace.ts";
import { fileOf, type Node } from "../syntax/file.ts";
import {
	callTaking,
	closest,
	enclosingFunction,
	type Fn,
	isCall,
	isClass,
	keyOf,
	methodOf,
	wrapped,
} from "../syntax/nodes.ts";
import { assignedTo, bindingOf, isTarget } from "../syntax/scopes.ts";

/** A `call` runs the function there and then. `later` hands it to something that will. `guess` may do either. */
export interface Use {
	node: Node;
	kind: "call" | "later" | "guess";
	handover?: Handover;
}

/** How pi comes to run a piece of code: while loading, or through a callback that it was handed. */
export interface Trigger {
	/** Absent for the factory. */
	handover?: Handover;
	/** Whether a timer, a promise that nobody waits for or another callback lies in between. */
	isDeferred: boolean;
}

export class Callers {
	private readonly flow: Flow;
	private readonly traced: Traced;
	private readonly found = new Map<Fn, Use[]>();

	private readonly triggers = new Map<Fn | undefined, Trigger[]>();

	constructor(traced: Traced) {
		this.flow = traced.flow;
		this.traced = traced;
	}

	isFactory(fn: Fn): boolean {
		return this.traced.factories.has(fn);
	}

	handoversOf(fn: Node): Use[] {
		return (this.flow.handovers.get(fn) ?? []).flatMap((handover) =>
			handover.value.kind === "list" ? [] : { node: handover.at, kind: "later", handover },
		);
	}

	/** The calls that the flow has met so far, which costs nothing. */
	knownCallsOf(fn: Fn): Use[] {
		return [...(this.flow.callers.get(fn) ?? [])].flatMap((node): Use[] => {
			// What `bind` makes runs when its own receiver calls it.
			if (methodOf(node) === "bind")
				return this.flow.handovers.has(node) ? this.handoversOf(node) : [{ node, kind: "later" }];
			const isPromised = fn.async || ["then", "catch"].includes(methodOf(node) ?? "");
			return [{ node, kind: isPromised && isLeftAlone(node) ? "later" : "call" }];
		});
	}

	usesOf(fn: Fn): Use[] {
		return remember(this.found, fn, () => {
			const handed = this.handoversOf(fn);
			const places = handed.length > 0 && callTaking(fn) ? [] : this.placesOf("function", fn);
			const uses = [...handed, ...this.knownCallsOf(fn)];
			const taken = new Set(uses.map(({ node }) => node));
			const escapes = places.flatMap((place) => this.escapeAt(place) ?? []).filter((node) => !taken.has(node));
			uses.push(...escapes.map((node): Use => ({ node, kind: "later" })));
			return uses.length > 0 ? uses : this.guessUses(fn);
		});
	}

	/** The places that hand out a function or its class: those that name it, or else its definition. */
	mentionsOf(definition: Node): Node[] {
		const owner =
			definition.parent?.parent?.type === "ClassBody" ? (definition.parent.parent.parent as Node) : definition;
		const name = nameOf(owner);
		if (!name) return [owner];
		if (!isExported(owner)) return bindingOf(name)?.references ?? [];
		return this.placesOf(isClass(owner) ? "class" : "function", owner).filter(namesItsValue);
	}

	triggersOf(node: Node): Trigger[] {
		return remember(this.triggers, enclosingFunction(node), () => this.search(node, false, new Set()));
	}

	private search(node: Node, isDeferred: boolean, seen: Set<Node>): Trigger[] {
		const fn = enclosingFunction(node);
		if (!fn || this.isFactory(fn)) return [{ isDeferred }];
		if (seen.has(fn)) return [];
		seen.add(fn);
		return this.usesOf(fn).flatMap(({ node: use, kind, handover }) => {
			if (!handover) return this.search(use, isDeferred || kind !== "call", seen);
			const isRegistered = !enclosingFunction(use) || isRegistration(use);
			return [{ handover, isDeferred }, ...(isRegistered ? [] : this.search(use, true, seen))];
		});
	}

	/** The event that a callback was handed over for. */
	eventOf({ as }: Handover): string | undefined {
		const { from = -1, step } = this.flow.pi.paths[as.path] ?? {};
		return this.flow.pi.paths[from]?.type === EVENTS ? step : undefined;
	}

	private placesOf(kind: "function" | "class", definition: Node): Node[] {
		const value = this.flow.make(kind, definition);
		this.flow.activate(value);
		this.flow.settle();
		return value.places;
	}

	/** The call or assignment by which code that is not followed gets hold of the value at `place`. */
	private escapeAt(place: Node): Node | undefined {
		const isNotFollowed = (node: Node): boolean => {
			const values = this.flow.valuesOf(node, Fuel.Name);
			// What a library passes to a callback has no value here at all.
			const isUnknownMethod = values.length === 0 && node.type !== "Identifier";
			return isUnknownMethod || values.some(({ kind }) => kind === "foreign" || kind === "pi");
		};
		const call = wrapped(place) === place ? callTaking(place) : undefined;
		if (call) return isNotFollowed(call.callee) && methodOf(call) !== "bind" ? call : undefined;
		return place.type === "MemberExpression" && assignedTo(place) && isNotFollowed(place.object) ? place : undefined;
	}

	/** No call was found. It is dead if nothing could make one, and otherwise the flow may have lost it. */
	private guessUses(fn: Fn): Use[] {
		const { flow } = this;
		const member = fn.parent && "key" in fn.parent ? fn.parent : undefined;
		const name = keyOf(member) ?? (nameOf(fn) as { name?: string } | undefined)?.name ?? "";
		const reads = flow.program.files
			.flatMap(({ members }) => members.get(name) ?? [])
			.filter((node) => !isTarget(node) && !flow.accesses.has(node));
		if (member && "kind" in member && member.kind === "get") return reads.map((node) => ({ node, kind: "call" }));
		const owner = member?.parent?.parent;
		if (isClass(owner)) {
			const bases = piValuesIn(flow.slot(owner.superClass));
			const overridesPi = bases.some((base) => flow.pi.known.has(flow.pi.known.typesOf(base.types, RESULT), name));
			if (overridesPi) return [{ node: owner, kind: "later" }];
			const isHandedOn = (): boolean => flow.make("instance", owner).places.some((place) => this.escapeAt(place));
			return reads.length > 0 || owner.superClass || isHandedOn() ? [{ node: owner, kind: "guess" }] : [];
		}
		const mentions = this.mentionsOf(fn).filter((mention) => !isInUnusedVariable(mention));
		const isReadFromModule =
			reads.length > 0 && flow.program.imports.some(({ imported, statement }) => imported === fileOf(fn) && !statement);
		// Without a factory to start from, all that the entry offers is taken to run.
		const isOffered = !nameOf(fn) || (fileOf(fn) === flow.program.entry && isExported(fn));
		if (this.traced.factories.size === 0 && isOffered) return [{ node: fn, kind: "later" }];
		return (isReadFromModule ? [fn] : mentions).map((node) => ({ node, kind: "guess" }));
	}
}

function isRegistration(call: Node): boolean {
	const method = methodOf(call) ?? "";
	return method === "on" || method.startsWith("register");
}

/** Whether nothing waits for the promise that this call gives, or catches its failure. */
function isLeftAlone(call: Node): boolean {
	const { parent } = call;
	if (parent?.type === "MemberExpression" && isCall(parent.parent)) {
		const method = keyOf(parent);
		return (
			(method === "finally" || (method === "then" && parent.parent.arguments.length < 2)) && isLeftAlone(parent.parent)
		);
	}
	if (parent?.type === "ChainExpression") return isLeftAlone(parent);
	return parent?.type === "ExpressionStatement" || (parent?.type === "UnaryExpression" && parent.operator === "void");
}

/** The identifier that a function or class is declared under. */
export function nameOf(definition: Node): Node | undefined {
	if (definition.type === "FunctionDeclaration" || definition.type === "ClassDeclaration")
		return definition.id ?? undefined;
	const { parent } = wrapped(definition);
	return parent?.type === "VariableDeclarator" && parent.id.type === "Identifier" ? parent.id : undefined;
}

function isExported(definition: Node): boolean {
	const isInExport = (node: Node): boolean => !!closest(node, ({ type }) => type.startsWith("Export"));
	const references = bindingOf(nameOf(definition))?.references ?? [];
	return (
		!enclosingFunction(definition) &&
		(isInExport(definition) || references.some(({ parent }) => parent?.type.startsWith("Export")))
	);
}

/** Whether an expression names a function or class, as opposed to a variable that it has been passed into. */
function namesItsValue(node: Node): boolean {
	if (node.type === "MemberExpression")
		return bindingOf(node.object)?.declarations[0]?.parent?.type === "ImportNamespaceSpecifier";
	const binding = bindingOf(node);
	const declaration = binding?.declarations[0]?.parent;
	if (!binding || binding.declarations.includes(node as never) || node.parent?.type.startsWith("Export")) return false;
	return binding.scope.type === "Program" || declaration?.type === "Property";
}

/** As in `export const forTests = { helper }`, where nothing imports that. */
function isInUnusedVariable(mention: Node): boolean {
	const outer = closest(mention.parent, ({ type }) => type !== "Property" && type !== "ObjectExpression");
	const binding = outer?.type === "VariableDeclarator" ? bindingOf(outer.id) : undefined;
	return binding?.references.length === 0;
}
