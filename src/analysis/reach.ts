// Whether a piece of code runs on this pi, from where, and what becomes of an error thrown in it.
import { groupBy } from "../util/lists.ts";
import type { Conditions } from "./conditions.ts";
import { type Flow, type Handover, piTypesIn } from "./flow.ts";
import { isEvaluated, type ResolvedImport } from "./imports.ts";
import { Exposure, exposureAt, isNarrow } from "./recovery.ts";
import { bindingOf } from "./scopes.ts";
import {
	calleeOf,
	callOf,
	enclosingFunction,
	isClass,
	isFunction,
	isMember,
	keyOf,
	memberName,
	type SourceFile,
	type Syntax,
	unwrap,
	wrapped,
} from "./syntax.ts";

/** How pi comes to run a piece of code: while loading, or through a callback of the given surface type. */
export interface Origin {
	type: "factory" | (string & {});
	/** Whether a timer, a promise or another callback lies in between. */
	isDeferred: boolean;
}

export class Reach {
	private readonly flow: Flow;
	private readonly conditions: Conditions;
	private readonly factories: Syntax[];
	private readonly importers: Map<unknown, ResolvedImport[]>;
	private readonly handovers: Map<Syntax | undefined, Handover[]>;
	/** Functions from which an error is known to surface. */
	private readonly exposed = new Set<Syntax>();

	constructor(flow: Flow, conditions: Conditions, factories: Syntax[]) {
		this.flow = flow;
		this.conditions = conditions;
		this.factories = factories;
		this.importers = groupBy(flow.program.imports, (entry) => entry.imported);
		this.handovers = groupBy(flow.handovers, ({ value }) => value.node);
	}

	/** The worst that can come of an error thrown at `node`. */
	exposureOf(node: Syntax): Exposure {
		return this.climb(node, { canBeCaught: true, isCall: false, seen: new Set() });
	}

	/** The same for a fault that throws nothing, which no `catch` helps with. */
	reachOf(node: Syntax): Exposure {
		return this.climb(node, { canBeCaught: false, isCall: false, seen: new Set() });
	}

	runs(node: Syntax): boolean {
		return this.reachOf(node) === Exposure.Surfaces;
	}

	private climb(start: Syntax, walk: Walk): Exposure {
		let limit: Exposure = Exposure.Surfaces;
		for (let node = start; node.parent; node = node.parent) {
			if (this.conditions.isSkipped(node) || this.isFallbackFor(node, start)) return Exposure.Recovered;
			if (walk.canBeCaught) limit = least(limit, exposureAt(node, walk.isCall));
			if (isFunction(node.parent) || (isClass(node.parent) && node.kind === "class_body"))
				return least(limit, this.climbOut(node.parent, walk));
		}
		return least(limit, this.climbImports(start.file, walk));
	}

	/** In `try { pi.newer() } catch { pi.older() }` the handler is for releases without the first. */
	private isFallbackFor(node: Syntax, site: Syntax): boolean {
		const attempt = node.kind === "catch_clause" ? node.parent?.field("body") : undefined;
		if (!attempt || !isNarrow(attempt)) return false;
		const { accesses, program } = this.flow;
		if (this.flow.importsByNode.has(site)) return program.imports.some((entry) => attempt.contains(entry.node));
		const owner = piTypesIn(accesses.get(site)?.receiver ?? this.flow.slot(undefined))[0];
		return [...accesses.values()].some(
			(access) =>
				attempt.contains(access.node) &&
				access.name !== accesses.get(site)?.name &&
				piTypesIn(access.receiver).includes(owner ?? ""),
		);
	}

	private climbOut(definition: Syntax, walk: Walk): Exposure {
		if (this.factories.includes(definition) || this.exposed.has(definition)) return Exposure.Surfaces;
		if (walk.seen.has(definition)) return Exposure.Unreachable;
		walk.seen.add(definition);
		const isInClass = definition.parent?.kind === "class_body";
		if (this.isForOtherReleases(isInClass ? (definition.parent?.parent as Syntax) : definition))
			return Exposure.Recovered;
		const fromUses = worst(this.usesOf(definition), ({ node, isCalled }) => {
			return this.climb(node, { ...walk, canBeCaught: walk.canBeCaught && isCalled, isCall: true });
		});
		// pi, or code that we cannot see, may call any method of an object that exists.
		const isMethod = isInClass && !definition.text.startsWith("private");
		const exposure =
			fromUses === Exposure.Unreachable && isMethod
				? this.climb(definition, { ...walk, canBeCaught: false })
				: fromUses;
		if (exposure === Exposure.Surfaces && walk.canBeCaught) this.exposed.add(definition);
		return exposure;
	}

	/** Whether a function or class of this file alone is named only where a feature test rules it out. */
	private isForOtherReleases(definition: Syntax): boolean {
		const name = nameOf(definition);
		const references = (name && bindingOf(name)?.references.filter((reference) => reference !== name)) || [];
		return (
			references.length > 0 &&
			!isExported(definition) &&
			references.every((reference) => this.conditions.isInSkippedBranch(reference))
		);
	}

	/** The places that call a function or class, or pass it on to be called later. */
	private usesOf(definition: Syntax): { node: Syntax; isCalled: boolean }[] {
		const { flow } = this;
		if (definition.kind === "method_definition" && keyOf(definition) === "constructor")
			return [{ node: definition, isCalled: true }];
		const value = flow.make(isClass(definition) ? "class" : "function", definition);
		const place = wrapped(definition);
		const name = nameOf(definition);
		if (!name && this.handovers.has(definition)) return [{ node: definition, isCalled: false }];
		flow.activate(value);
		flow.settle();
		if (!name) {
			const callers = [...(flow.callers.get(definition) ?? [])].map((node) => ({ node, isCalled: true }));
			const isHelperArgument =
				place.parent?.kind === "arguments" && callers.length > 0 && !this.conditions.isInSkippedBranch(definition);
			const isMethod = definition.parent?.kind === "class_body" && callers.length > 0;
			return isHelperArgument || isMethod
				? callers
				: [{ node: definition, isCalled: runsAtOnce(definition) || isPassedTo(definition, /^then$/) }];
		}
		const uses = value.holders.flatMap(({ node }) => (node && isUse(node) ? [{ node, isCalled: !!callOf(node) }] : []));
		// A whole module can be passed where the flow does not see it.
		const isTakenWhole = this.importers
			.get(definition.file)
			?.some(({ statement }) => !statement || /^import\s*\*/.test(statement.text));
		const isUnknownFactory = this.factories.length === 0;
		const isNamedElsewhere = (): boolean =>
			definition.parent?.text.startsWith("export default") ||
			flow.program.files.some((file) => file !== definition.file && file.mentions(name.text));
		return uses.length === 0 && (isUnknownFactory || (isTakenWhole && isExported(definition) && isNamedElsewhere()))
			? [{ node: definition, isCalled: false }]
			: uses;
	}

	private climbImports(file: SourceFile, walk: Walk): Exposure {
		if (file === this.flow.program.entry) return Exposure.Surfaces;
		if (walk.seen.has(file.root)) return Exposure.Unreachable;
		walk.seen.add(file.root);
		return worst(this.importers.get(file) ?? [], (entry) =>
			isEvaluated(entry) ? this.climb(entry.node, { ...walk, isCall: true }) : Exposure.Unreachable,
		);
	}

	originsOf(node: Syntax, isDeferred = false, seen = new Set<Syntax>()): Origin[] {
		const fn = enclosingFunction(node);
		if (!fn || this.factories.includes(fn)) return [{ type: "factory", isDeferred }];
		if (seen.has(fn)) return [];
		seen.add(fn);
		const handed = (this.handovers.get(fn) ?? []).map(({ type }) => ({ type, isDeferred }));
		const uses = this.usesOf(fn).filter((use) => use.isCalled || handed.length === 0);
		const callers = [...(this.flow.callers.get(fn) ?? [])].map((call) => ({ node: call, isCalled: true }));
		const sites = callers.length > 0 ? callers : uses;
		return [
			...handed,
			...sites.flatMap((use) =>
				this.originsOf(use.node, isDeferred || !use.isCalled || isPassedTo(use.node, /^then$/), seen),
			),
		];
	}
}

interface Walk {
	/** False once the climb has left a callback, whose errors no `try` around its definition sees. */
	canBeCaught: boolean;
	isCall: boolean;
	seen: Set<Syntax>;
}

function least(a: Exposure, b: Exposure): Exposure {
	return a < b ? a : b;
}

function worst<T>(items: T[], exposureOf: (item: T) => Exposure): Exposure {
	let result: Exposure = Exposure.Unreachable;
	for (const item of items) {
		result = Math.max(result, exposureOf(item)) as Exposure;
		if (result === Exposure.Surfaces) break;
	}
	return result;
}

function nameOf(definition: Syntax): Syntax | undefined {
	if (definition.kind.endsWith("_declaration")) return definition.field("name");
	const place = wrapped(definition);
	return place.isField("variable_declarator", "value") ? place.parent?.field("name") : undefined;
}

function isExported(definition: Syntax): boolean {
	const statement = definition.kind.endsWith("_declaration") ? definition : wrapped(definition).parent?.parent;
	return statement?.parent?.kind === "export_statement";
}

/** An expression that names a function, as opposed to declaring, importing or exporting it. */
function isUse(node: Syntax): boolean {
	if (isMember(node) || node.kind === "shorthand_property_identifier") return true;
	return (
		node.kind === "identifier" &&
		node.parent?.kind !== "export_specifier" &&
		!bindingOf(node)?.declarations.includes(node)
	);
}

function isPassedTo(fn: Syntax, methods: RegExp): boolean {
	const list = wrapped(fn).parent;
	const callee = list?.kind === "arguments" && calleeOf(list.parent as Syntax);
	return !!callee && methods.test(memberName(unwrap(callee)) ?? "");
}

function runsAtOnce(fn: Syntax): boolean {
	return !!callOf(fn) || isPassedTo(fn, /^(forEach|map|flatMap|filter|find|some|every|reduce)$/);
}
