// Decides feature tests for one pi, and with them which branches run there.
import { memberOf, own, RESULT } from "../model/surface.ts";
import { type Flow, piTypesIn } from "./flow.ts";
import { Fuel, Value } from "./graph.ts";
import { constantString } from "./imports.ts";
import { bindingOf, isGlobal } from "./scopes.ts";
import {
	argumentsOf,
	calleeOf,
	isNullish,
	isOptional,
	operatorOf,
	returnsOf,
	type Syntax,
	stringValue,
	unwrap,
} from "./syntax.ts";

/** `either` is a test of pi's features or version whose outcome we cannot tell. Undefined has nothing to do with pi. */
export type Truth = boolean | "either" | undefined;

/** `truthy` is a function or class that this pi has. */
type Presence = "missing" | "truthy" | "defined" | "either" | undefined;

const DEEPEST_LOOKUP = 4;

export class Conditions {
	private readonly flow: Flow;
	private versionSites?: Syntax[];

	constructor(flow: Flow) {
		this.flow = flow;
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
					const condition = earlier.field("condition");
					return (
						(exits(earlier.field("consequence")) && fails(condition, false)) ||
						(exits(earlier.field("alternative")) && fails(condition, true))
					);
				});
			default:
				return false;
		}
	}

	/** Whether `node` or anything around it, up to the file, is skipped. */
	isInSkippedBranch(node: Syntax): boolean {
		return !!node.closest((outer) => this.isSkipped(outer));
	}

	truthOf(expression: Syntax, depth = 0): Truth {
		const node = unwrap(expression);
		const operator = operatorOf(node);
		if (node.kind === "unary_expression" && operator === "!")
			return not(this.truthOf(node.field("argument") as Syntax, depth));
		if (node.kind === "binary_expression")
			return this.truthOfBinary(node, operator ?? "", depth) ?? this.versionTest(node, depth);
		const presence = this.presenceOf(node, depth);
		if (presence && presence !== "defined") return presence === "either" ? presence : presence === "truthy";
		if (depth >= DEEPEST_LOOKUP) return undefined;
		if (node.kind === "call_expression") return this.truthOfCall(node, depth) ?? this.versionTest(node, depth);
		const constant = node.kind === "identifier" ? bindingOf(node)?.constant : undefined;
		return constant && this.truthOf(constant, depth + 1);
	}

	private truthOfBinary(node: Syntax, operator: string, depth: number): Truth {
		const [left, right] = [unwrap(node.field("left") as Syntax), unwrap(node.field("right") as Syntax)];
		if (operator === "&&") return and(this.truthOf(left, depth), this.truthOf(right, depth));
		if (operator === "||" || operator === "??")
			return not(and(not(this.truthOf(left, depth)), not(this.truthOf(right, depth))));
		if (operator === "in") return this.has(right, left);
		if (operator === "instanceof") return this.presenceOf(left, depth) === "missing" ? false : undefined;
		if (!/^[=!]==?$/.test(operator)) return undefined;
		const equal = this.equals(left, right, depth) ?? this.equals(right, left, depth);
		return operator.startsWith("!") ? not(equal) : equal;
	}

	private equals(subject: Syntax, other: Syntax, depth: number): Truth {
		const isTypeof = subject.kind === "unary_expression" && operatorOf(subject) === "typeof";
		const presence = this.presenceOf(isTypeof ? (subject.field("argument") as Syntax) : subject, depth);
		if (!presence || presence === "either") return presence;
		if (isTypeof ? stringValue(other) === "undefined" : isNullish(other)) return presence === "missing";
		if (presence === "missing") return other.kind === "string" ? false : undefined;
		return isTypeof && presence === "truthy" ? stringValue(other) === "function" : undefined;
	}

	private truthOfCall(call: Syntax, depth: number): Truth {
		const [first, second] = argumentsOf(call);
		if (first && isGlobal(calleeOf(call), "Boolean")) return this.truthOf(first, depth);
		// A helper such as `hasMethod(pi, "name")`, or `isFunction(pi.name)`.
		const has = first && second && this.has(first, second);
		if (has !== undefined) return has || "either";
		if (argumentsOf(call).some((argument) => this.presenceOf(argument, depth) === "missing")) return "either";
		const callee = unwrap(calleeOf(call) ?? call);
		const [helper, ...others] = callee.kind === "identifier" ? this.flow.valuesOf(callee) : [];
		const returned = helper?.kind === "function" && others.length === 0 ? returnsOf(helper.node as Syntax) : [];
		return returned.length === 1 ? this.truthOf(returned[0] as Syntax, depth + 1) : undefined;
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
			return flow.valuesIn(slot).every((value) => value.kind === "missing") ? "missing" : "either";
		}
		const types = piTypesIn(slot);
		const access = flow.accesses.get(node);
		const members = access ? piTypesIn(access.receiver).map((type) => memberOf(flow.surface, type, access.name)) : [];
		if (members.some((member) => member?.optional)) return undefined;
		if (types.length > 0 && types.every((type) => own(flow.surface, type)?.[RESULT])) return "truthy";
		if (members.length > 0 && members.every((member) => member?.to === "string")) return "defined";
		const constant = node.kind === "identifier" && depth < DEEPEST_LOOKUP ? bindingOf(node)?.constant : undefined;
		return constant && this.presenceOf(constant, depth + 1);
	}

	/** A condition that depends on pi's `VERSION` export is there to pick the right API. */
	private versionTest(node: Syntax, depth: number): Truth {
		// However it got hold of the version, a comparison with a release number picks an API.
		if (node.end - node.start < 200 && /["'][<>=^~\s]*\d+\.\d+\.\d+["']/.test(node.text)) return "either";
		this.versionSites ??= [...this.flow.accesses.values()]
			.filter(
				({ name, receiver }) => name === "VERSION" && piTypesIn(receiver).some((type) => type.startsWith("module:")),
			)
			.flatMap((access) => placesReachedFrom(this.flow, access.node));
		if (this.versionSites.length === 0 || depth > DEEPEST_LOOKUP) return undefined;
		if (this.versionSites.some((site) => node.contains(site))) return "either";
		const definitions = node
			.findAll("identifier")
			.flatMap(
				(name) => bindingOf(name)?.declarations[0]?.parent?.closest((outer) => !outer.kind.endsWith("_pattern")) ?? [],
			);
		return definitions.some(
			(definition) =>
				!definition.contains(node) &&
				definition.end - definition.start < 1000 &&
				this.versionTest(definition, depth + 1),
		)
			? "either"
			: undefined;
	}
}

/** Every expression that can hold the value of `node`. */
export function placesReachedFrom(flow: Flow, node: Syntax): Syntax[] {
	const marker = new Value("marker", node, "", Fuel.Data);
	flow.add(flow.slot(node), marker);
	flow.settle();
	return marker.holders.flatMap((slot) => slot.node ?? []);
}

function not(truth: Truth): Truth {
	return typeof truth === "boolean" ? !truth : truth;
}

function and(left: Truth, right: Truth): Truth {
	if (left === false || right === false) return false;
	if (left === "either" || right === "either") return "either";
	return left && right;
}

/** Whether control never runs off the end of a statement. */
export function exits(statement: Syntax | undefined): boolean {
	if (statement?.kind === "statement_block" || statement?.kind === "else_clause")
		return exits(statement.children.at(-1));
	if (statement?.kind === "if_statement")
		return exits(statement.field("consequence")) && exits(statement.field("alternative"));
	if (statement?.kind === "try_statement") return exits(statement.field("body"));
	return /^(return|throw|continue|break)_statement$/.test(statement?.kind ?? "");
}
