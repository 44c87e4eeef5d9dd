// Decides feature tests for one pi, and with them which branches run there.

import { memberOf, own, RESULT, type Target } from "../model/surface.ts";
import { spansOf } from "../pi/history.ts";
import { isAlwaysThere } from "../pi/past.ts";
import { Flags } from "./flags.ts";
import { type Flow, piTypesIn, placesOf } from "./flow.ts";
import type { Value } from "./graph.ts";
import { constantString } from "./imports.ts";
import { complains, exits } from "./recovery.ts";
import { bindingOf, isGlobal } from "./scopes.ts";
import {
	argumentsOf,
	calleeOf,
	isFunction,
	isNullish,
	isOptional,
	operatorOf,
	parametersOf,
	returnsOf,
	type Syntax,
	stringValue,
	unwrap,
	wrapped,
} from "./syntax.ts";
import { comparesReleases, isMetBy, placesOfVersion } from "./version-tests.ts";

/** `either` is a test of pi's features or version whose outcome we cannot tell. Undefined has nothing to do with pi. */
export type Truth = boolean | "either" | undefined;

/** `truthy` is a function or class that this pi has. */
type Presence = "missing" | "truthy" | "defined" | "either" | undefined;

const DEEPEST_LOOKUP = 4;

export class Conditions {
	private readonly flow: Flow;
	private readonly target: Target;
	private readonly flags: Flags;
	private versionPlaces = new Set<Syntax>();

	constructor(flow: Flow, target: Target) {
		this.flow = flow;
		this.target = target;
		this.flags = new Flags(flow, this);
	}

	/** `features` are the reads of names that only some releases have. Call it once the missing ones are marked. */
	findTests(features: Syntax[]): void {
		const { flow } = this;
		this.versionPlaces = placesOfVersion(flow);
		const values = new Set(features.flatMap((node) => [...flow.slot(node).values]));
		const aliases = placesOf([...values].filter((value) => this.isTestable(value)));
		const owners = [...flow.piValues.values()].filter(({ name }) => isAlwaysThere(name));
		const askedForNames = placesOf(owners).filter((node) => operatorOf(wrapped(node).parent) === "in");
		// A helper such as `isRecord(value)` has other callers, for whom its answer says nothing about pi.
		this.flags.follow([...this.versionPlaces, ...aliases.filter((node) => !isParameter(node)), ...askedForNames]);
	}

	private isTestable({ kind, name }: Value): boolean {
		return kind === "missing" || (kind === "pi" && !!own(this.flow.surface, name)?.[RESULT]);
	}

	/** Whether a feature test keeps `node` from running, as far as its parent shows. */
	isSkipped(node: Syntax): boolean {
		const { parent } = node;
		const fails = (condition: Syntax | undefined, needed: boolean): boolean => {
			const truth = condition && this.truthOf(condition);
			return truth === "either" || truth === !needed;
		};
		switch (parent?.kind) {
			case "if_statement":
			case "ternary_expression":
				return (
					parent.field("condition") !== node && fails(parent.field("condition"), parent.field("consequence") === node)
				);
			case "binary_expression": {
				const [left, operator] = [parent.field("left") as Syntax, operatorOf(parent)];
				if (left === node) return false;
				if (operator === "&&") return fails(left, true);
				return (operator === "||" || operator === "??") && (fails(left, false) || this.triesPresentFeature(left));
			}
			case "arguments":
				return (
					!!parent.parent &&
					isOptional(parent.parent) &&
					this.presenceOf(calleeOf(parent.parent) ?? parent, 0) === "missing"
				);
			case "statement_block":
			case "switch_case":
			case "switch_default":
				return parent.children.slice(0, parent.children.indexOf(node)).some((earlier) => {
					if (earlier.kind !== "if_statement") return false;
					const [condition, consequence] = [earlier.field("condition"), earlier.field("consequence")];
					return (
						(exits(consequence) && fails(condition, false) && !this.isMinimumMet(earlier)) ||
						(exits(earlier.field("alternative")) && fails(condition, true))
					);
				});
			default:
				return false;
		}
	}

	/** `if (isOlder(VERSION, "0.74.0")) throw …` turns old releases away, and picks no API for the others. */
	private isMinimumMet(test: Syntax): boolean {
		return complains(test.field("consequence")) && isMetBy(test.field("condition") as Syntax, this.target.version);
	}

	/** Whether `node` or anything around it, up to the file, is skipped. */
	isInSkippedBranch(node: Syntax): boolean {
		return !!node.closest((outer) => this.isSkipped(outer));
	}

	truthOf(expression: Syntax, depth = 0): Truth {
		const node = unwrap(expression);
		const isVersionTest = (): boolean => this.versionPlaces.has(node) || comparesReleases(node);
		return this.truthOfTest(node, depth) ?? this.flags.truthAt(node) ?? (isVersionTest() ? "either" : undefined);
	}

	private truthOfTest(node: Syntax, depth: number): Truth {
		const operator = operatorOf(node);
		if (node.kind === "unary_expression" && operator === "!")
			return not(this.truthOf(node.field("argument") as Syntax, depth));
		if (node.kind === "binary_expression") return this.truthOfBinary(node, operator ?? "", depth);
		const presence = this.presenceOf(node, depth);
		if (presence && presence !== "defined") return presence === "either" ? presence : presence === "truthy";
		if (depth >= DEEPEST_LOOKUP) return undefined;
		if (node.kind === "call_expression") return this.truthOfCall(node, depth);
		const constant = node.kind === "identifier" ? bindingOf(node)?.constant : undefined;
		return constant && this.truthOf(constant, depth + 1);
	}

	private truthOfBinary(node: Syntax, operator: string, depth: number): Truth {
		const [left, right] = [unwrap(node.field("left") as Syntax), unwrap(node.field("right") as Syntax)];
		if (operator === "&&") {
			const [first, second] = [this.truthOf(left, depth), this.truthOf(right, depth)];
			return first === undefined && second && this.isNullCheck(left) ? second : and(first, second);
		}
		if (operator === "||" || operator === "??")
			return not(and(not(this.truthOf(left, depth)), not(this.truthOf(right, depth))));
		if (operator === "in") return this.has(right, left);
		if (operator === "instanceof") return this.presenceOf(left, depth) === "missing" ? false : undefined;
		if (/^[<>]=?$/.test(operator)) return this.truthOfOrder(left, operator, right, depth);
		if (!/^[=!]==?$/.test(operator)) return undefined;
		const equal = this.equals(left, right, depth) ?? this.equals(right, left, depth);
		return operator.startsWith("!") ? not(equal) : equal;
	}

	/** `registry && …` and the like say nothing about a pi: the object is always there. */
	private isNullCheck(expression: Syntax): boolean {
		const node = unwrap(expression);
		const operator = operatorOf(node);
		if (operator === "&&") return node.children.every((operand) => this.isNullCheck(operand));
		if (/^(!!|typeof )|!==? ?(null|undefined)$/.test(node.text) && operator)
			return this.isNullCheck(node.children[0] as Syntax);
		return piTypesIn(this.flow.slot(node)).some(isAlwaysThere);
	}

	/** `missing?.length > 0`, and a minifier's `typeof name < "u"`. */
	private truthOfOrder(left: Syntax, operator: string, right: Syntax, depth: number): Truth {
		if (operatorOf(left) === "typeof" && stringValue(right) === "u") {
			const presence = this.presenceOf(left.children[0] as Syntax, depth);
			return !presence || presence === "either" ? presence : (presence === "missing") === (operator === ">");
		}
		const subject = operatorOf(left) === "??" && left.field("right")?.text === "0" ? left.field("left") : left;
		const asksForSome = operator === ">" || (operator === ">=" && right.text !== "0");
		return asksForSome && this.presenceOf(subject as Syntax, depth) === "missing" ? false : undefined;
	}

	private equals(subject: Syntax, other: Syntax, depth: number): Truth {
		const isTypeof = subject.kind === "unary_expression" && operatorOf(subject) === "typeof";
		const presence = this.presenceOf(isTypeof ? (subject.field("argument") as Syntax) : subject, depth);
		if (!presence) return this.flagEquals(subject, other);
		if (presence === "either") return presence;
		if (isTypeof ? stringValue(other) === "undefined" : isNullish(other)) return presence === "missing";
		if (presence === "missing") return other.kind === "string" ? false : undefined;
		return isTypeof && presence === "truthy" ? stringValue(other) === "function" : undefined;
	}

	private flagEquals(subject: Syntax, other: Syntax): Truth {
		const truth = this.flags.truthAt(subject);
		if (isNullish(other) || other.kind === "false") return not(truth);
		return other.kind === "true" || truth === "either" ? truth : undefined;
	}

	private truthOfCall(call: Syntax, depth: number): Truth {
		const [first, second] = argumentsOf(call);
		if (first && isGlobal(calleeOf(call), "Boolean")) return this.truthOf(first, depth);
		if (first && calleeOf(call)?.text === "Array.isArray" && this.presenceOf(first, depth) === "missing") return false;
		// A helper such as `hasMethod(pi, "name")`, or `isFunction(pi.name)`.
		const has = first && second && this.isMemberName(first, second) ? this.has(first, second) : undefined;
		if (has !== undefined) return has || "either";
		if (argumentsOf(call).some((argument) => this.presenceOf(argument, depth) === "missing")) return "either";
		const callee = unwrap(calleeOf(call) ?? call);
		const [helper, ...others] = callee.kind === "identifier" ? this.flow.valuesOf(callee) : [];
		if (helper?.kind !== "function" || others.length > 0) return undefined;
		const holdsTestable = (nodes: Syntax[]): boolean =>
			nodes.some((node) => [...this.flow.slot(node).values].some((value) => this.isTestable(value)));
		const isAboutAnotherCall = holdsTestable(parametersOf(helper.node as Syntax)) && !holdsTestable(argumentsOf(call));
		const returned = isAboutAnotherCall ? [] : returnsOf(helper.node as Syntax);
		return returned.length === 1 ? this.truthOf(returned[0] as Syntax, depth + 1) : undefined;
	}

	/** Tells `has(ctx, "mode")` from `confirm(ctx, "Delete?")`. */
	private isMemberName(object: Syntax, key: Syntax): boolean {
		const name = stringValue(constantString(key)) ?? "";
		return piTypesIn(this.flow.slot(object)).some(
			(type) => memberOf(this.flow.surface, type, name) || spansOf(this.target.history, type, name).length > 0,
		);
	}

	private has(object: Syntax, key: Syntax): Truth {
		const name = stringValue(constantString(key));
		const members = piTypesIn(this.flow.slot(object)).map((type) => memberOf(this.flow.surface, type, name ?? ""));
		if (name === undefined || members.length === 0) return undefined;
		return members.every((member) => !member)
			? false
			: members.every((member) => member && !member.optional) || undefined;
	}

	/** `pi.newer?.() ?? older()` means the first to do the job. */
	private triesPresentFeature(left: Syntax): boolean {
		const call = unwrap(left);
		return (
			call.kind === "call_expression" &&
			call.text.includes("?.(") &&
			this.presenceOf(calleeOf(call) as Syntax, 0) === "truthy"
		);
	}

	private presenceOf(expression: Syntax, depth: number): Presence {
		const { flow } = this;
		const node = unwrap(expression);
		const slot = flow.slot(node);
		if ([...slot.values].some((value) => value.kind === "missing")) {
			return flow.valuesIn(slot).every(({ isMark }) => isMark) ? "missing" : "either";
		}
		const types = piTypesIn(slot);
		const access = flow.accesses.get(node);
		const members = access ? piTypesIn(access.receiver).map((type) => memberOf(flow.surface, type, access.name)) : [];
		// Code looks at a private member only to tell releases apart.
		if (access && members.some((member) => member?.internal) && piTypesIn(access.receiver).some(isAlwaysThere))
			return "either";
		if (members.some((member) => member?.optional)) return undefined;
		if (types.length > 0 && types.every((type) => own(flow.surface, type)?.[RESULT])) return "truthy";
		if (members.length > 0 && members.every((member) => member?.to === "string")) return "defined";
		const constant = node.kind === "identifier" && depth < DEEPEST_LOOKUP ? bindingOf(node)?.constant : undefined;
		return constant && this.presenceOf(constant, depth + 1);
	}
}

function isParameter(node: Syntax): boolean {
	const binding = node.kind === "identifier" ? bindingOf(node) : undefined;
	return !!binding && isFunction(binding.scope);
}

function not(truth: Truth): Truth {
	return typeof truth === "boolean" ? !truth : truth;
}

function and(left: Truth, right: Truth): Truth {
	if (left === false || right === false) return false;
	if (left === "either" || right === "either") return "either";
	return left && right;
}
