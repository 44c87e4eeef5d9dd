// How a piece of code comes to run, from its own conditions up to pi.

import type { Alternative, Guard, Link, Route } from "../../model/summary.ts";
import type { AccessId, PathId, RouteId } from "../../model/summary-ids.ts";
import { EVENTS } from "../../model/surface.ts";
import { groupBy } from "../../util/lists.ts";
import type { Access, Flow } from "../flow/flow.ts";
import { fileOf, type Node, type SourceFile } from "../syntax/file.ts";
import { isEvaluated, type ResolvedImport } from "../syntax/imports.ts";
import {
	callOf,
	callTaking,
	contains,
	enclosingFunction,
	type Fn,
	isCall,
	isFunction,
	keyOf,
	memberOn,
	parametersOf,
} from "../syntax/nodes.ts";
import { resolved } from "../syntax/scopes.ts";
import type { Alternatives, Work } from "./alternatives.ts";
import { type Branching, branchingsAround } from "./branchings.ts";
import type { Callers, Use } from "./callers.ts";
import type { Conditions } from "./conditions.ts";

export interface RouteParts {
	flow: Flow;
	callers: Callers;
	conditions: Conditions;
	alternatives: Alternatives;
	idOf(access: Access): AccessId | undefined;
}

export class Routes {
	readonly all: Route[] = [];
	private readonly parts: RouteParts;
	private readonly importers: Map<unknown, ResolvedImport[]>;
	private readonly ofNodes = new Map<Node, RouteId>();
	private readonly ofUnits = new Map<Node | SourceFile, RouteId>();
	private readonly guards = new WeakMap<Branching, Guard | undefined>();
	private readonly handlers = new Map<Node, Route["handler"]>();
	/** Those that run on every release and catch nothing. Once one way is plain, no other can change a verdict. */
	private readonly plain = new Set<RouteId>();

	constructor(parts: RouteParts) {
		this.parts = parts;
		this.importers = groupBy(parts.flow.program.imports, ({ imported }) => imported);
	}

	isPlain(route: RouteId): boolean {
		return this.plain.has(route);
	}

	/** `conditions` may take something for granted inside the node's own function. */
	of(node: Node, conditions = this.parts.conditions): RouteId {
		const isShared = conditions === this.parts.conditions;
		const known = isShared ? this.ofNodes.get(node) : undefined;
		if (known !== undefined) return known;
		const unit = this.ofUnit(enclosingFunction(node) ?? fileOf(node));
		const guards = branchingsAround(node).flatMap((branching) => {
			if (!isShared) return this.guardOf(branching, conditions) ?? [];
			if (!this.guards.has(branching)) this.guards.set(branching, this.guardOf(branching, conditions));
			return this.guards.get(branching) ?? [];
		});
		const handler = this.handlerAround(node);
		const route = guards.length > 0 || handler ? this.all.push({ guards, handler, from: [[unit, "call"]] }) - 1 : unit;
		if (isShared) this.ofNodes.set(node, route);
		return route;
	}

	/** Undefined for a condition that can hold anywhere. */
	guardOf({ condition, otherwise }: Branching, conditions: Conditions): Guard | undefined {
		const test = conditions.termOfCondition(condition);
		if (conditions.terms.letsPass(test)) return undefined;
		return { test, otherwise: this.alternativeIn(conditions.terms.isAboutHost(test) ? otherwise() : []) };
	}

	alternativeIn(nodes: Node[]): Alternative {
		return this.asData(this.parts.alternatives.workIn(nodes));
	}

	private asData<T extends Work>(work: T): Omit<T, "uses"> & Alternative {
		return { ...work, uses: [...new Set(work.uses.flatMap((access) => this.parts.idOf(access) ?? []))] };
	}

	private handlerAround(start: Node): Route["handler"] {
		for (let node = start; node.parent && !isFunction(node.parent); node = node.parent) {
			const { parent } = node;
			const isPromise = (isCall(node) || node.type === "ImportExpression") && (node === start || memberOn(start));
			const callback = isPromise ? rejectionCallbackOf(node) : undefined;
			const clause = parent.type === "TryStatement" && parent.block === node ? parent.handler : undefined;
			if (!callback && !clause) continue;
			if (!this.handlers.has(node)) {
				const fn = callback && resolved(callback);
				const [body, error] = clause
					? [clause.body, clause.param]
					: isFunction(fn)
						? [fn.body, parametersOf(fn)[0]]
						: [null, null];
				const handler = this.parts.alternatives.handlerOf(body, error, node);
				this.handlers.set(node, handler && this.asData(handler));
			}
			if (this.handlers.get(node)) return this.handlers.get(node);
		}
		return undefined;
	}

	private ofUnit(unit: Fn | SourceFile): RouteId {
		const known = this.ofUnits.get(unit);
		if (known !== undefined) return known;
		const route: Route = { guards: [] };
		const id = this.all.push(route) - 1;
		this.ofUnits.set(unit, id);
		const { callers, flow } = this.parts;
		if ("type" in unit ? callers.isFactory(unit) : unit === flow.program.entry) this.plain.add(id);
		else {
			const uses = "type" in unit ? this.usesOf(unit) : this.importsOf(unit);
			const followed: Use[] = [];
			route.from = this.linksUntilPlain(uses, followed);
			const mentions = "type" in unit && followed.length > 0 ? this.mentionsOutside(unit, followed) : [];
			if (mentions.length > 0)
				route.mentions = this.linksUntilPlain(
					mentions.map((node) => ({ node, kind: "later" })),
					[],
				);
			// However it is reached, a function exists only once its file has loaded.
			else if ("type" in unit && !this.plain.has(this.ofUnit(fileOf(unit))))
				route.mentions = [[this.ofUnit(fileOf(unit)), "later"]];
			if ([route.from, route.mentions].every((links) => !links || links.some((link) => this.isPlainLink(link))))
				this.plain.add(id);
		}
		return id;
	}

	/** The cheap ones come first, so that most functions need not be followed any further. */
	private *usesOf(fn: Fn): Iterable<Use> {
		const { callers } = this.parts;
		const cheap = [...callers.handoversOf(fn), ...callers.knownCallsOf(fn)];
		yield* cheap;
		const seen = new Set(cheap.map(({ node }) => node));
		yield* callers.usesOf(fn).filter(({ node }) => !seen.has(node));
	}

	private importsOf(file: SourceFile): Use[] {
		return (this.importers.get(file) ?? []).filter(isEvaluated).map(({ node }) => ({ node, kind: "call" }));
	}

	/** None where a use stands right at a mention, as in most code: that use says it all. */
	private mentionsOutside(fn: Fn, uses: Use[]): Node[] {
		const last = uses.at(-1)?.node;
		if (contains(last, fn)) return [];
		const nodes = new Set<Node | undefined>(uses.map(({ node }) => node));
		const mentions = this.parts.callers.mentionsOf(fn);
		const isAtUse = (mention: Node): boolean => nodes.has(callOf(mention) ?? callTaking(mention) ?? mention);
		return mentions.every(isAtUse) ||
			mentions.some(
				(mention) =>
					isAtUse(mention) && (callOf(mention) ?? callTaking(mention)) === last && this.plain.has(this.of(mention)),
			)
			? []
			: mentions;
	}

	private linksUntilPlain(uses: Iterable<Use>, followed: Use[]): Link[] {
		const links: Link[] = [];
		for (const use of uses) {
			const link: Link = [this.whereEmitted(use, this.of(use.node)), use.kind];
			followed.push(use);
			if (this.isPlainLink(link)) return [link];
			links.push(link);
		}
		return links;
	}

	private isPlainLink([route, kind]: Link): boolean {
		return kind !== "guess" && this.plain.has(route);
	}

	/** A handler runs only on the releases that emit its event. The dead event is the fault there. */
	private whereEmitted({ handover }: Use, route: RouteId): RouteId {
		const { callers, flow } = this.parts;
		const event = handover && callers.eventOf(handover);
		if (!event || flow.pi.known.isStable([EVENTS], event)) return route;
		return this.wherePiHas([flow.pi.ofType(EVENTS).path], event, [[route, "later"]]);
	}

	/** A route that is open only on the releases where one of `owners` has that name. */
	wherePiHas(owners: PathId[], name: string, from?: Link[]): RouteId {
		const { terms } = this.parts.conditions;
		const test = terms.apply("has", terms.pi(owners), terms.value(name));
		return this.all.push({ guards: [{ test, otherwise: { hasWork: true, uses: [] } }], from }) - 1;
	}
}

/** The callback in `promise.catch(callback)` or `promise.then(…, callback)`. */
function rejectionCallbackOf(promise: Node): Node | undefined {
	const member = promise.parent?.type === "MemberExpression" ? memberOn(promise) : undefined;
	const method = keyOf(member);
	return member && (method === "catch" || method === "then")
		? callOf(member)?.arguments[method === "then" ? 1 : 0]
		: undefined;
}
