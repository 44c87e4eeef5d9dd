// Translates the extension's conditions into terms, so that a check can evaluate them on any release.
import type { TermId } from "../../model/summary-ids.ts";
import { isPiSpecifier } from "../../model/surface.ts";
import { remember } from "../../util/lists.ts";
import type { Flow } from "../flow/flow.ts";
import { Fuel, type Value } from "../flow/graph.ts";
import type { Meetings } from "../flow/meetings.ts";
import { piValuesIn } from "../flow/pi-values.ts";
import { textOfString } from "../flow/wiring/pi.ts";
import type { Node, NodeOf } from "../syntax/file.ts";
import { callOf, isOptional, keyNodeOf, keyOf, unwrap } from "../syntax/nodes.ts";
import { globalName, resolved } from "../syntax/scopes.ts";
import { branchingsAround, type Condition } from "./branchings.ts";
import { termOfCall } from "./calls.ts";
import { markHostTests } from "./host-marks.ts";
import { DOUBT, FREE, type Terms, TRUE } from "./terms.ts";
import type { Frame, Translator } from "./translator.ts";
import { termOfField, termOfVariable } from "./variables.ts";

/** How many expressions one condition may lead to. Tests of the host are short, and the rest is ordinary data. */
const MOST_STEPS = 300;
const DEEPEST = 40;

/** What is not there on Node with no special variable set, and what tells how the process was started. */
const USUALLY_ABSENT = ["Bun", "Deno", "process.versions.bun", "process.versions.deno", "process.isBun"];
const ABOUT_THE_START = [
	"process.argv",
	"process.argv0",
	"process.execPath",
	"process.title",
	"import.meta.main",
	"require.main",
];

/** pi sets the first two itself, and every system has the others. */
const USUALLY_SET = ["PI_CODING_AGENT", "AI_AGENT", "HOME", "PATH"];

const EARLY_RELEASE = /^[<>=^~v ]*0\.[5-9]\d\.\d+$/;

/** Gives the term of an expression whose value is taken for granted. */
export type Assumption = (node: Node) => TermId | undefined;

export class Conditions implements Translator {
	readonly flow: Flow;
	readonly terms: Terms;
	readonly top: Frame = { known: new Map(), depth: 0 };
	readonly inlined = new Map<Node, Map<string, TermId>>();
	plain: Translator = this;
	private readonly meetings: Meetings;
	private readonly hostMark: Value;
	private readonly assume?: Assumption;
	private steps = 0;
	private depth = 0;

	constructor(
		flow: Flow,
		terms: Terms,
		meetings: Meetings,
		hostMark = markHostTests(flow, meetings),
		assume?: Assumption,
	) {
		this.hostMark = hostMark;
		this.flow = flow;
		this.terms = terms;
		this.meetings = meetings;
		this.assume = assume;
	}

	assuming(assume: Assumption): Conditions {
		const assuming = new Conditions(this.flow, this.terms, this.meetings, this.hostMark, assume);
		assuming.plain = this.plain;
		return assuming;
	}

	termOfCondition(condition: Condition, frame = this.top): TermId {
		const { terms } = this;
		switch (condition.kind) {
			case "truthy":
				return this.termOf(condition.node, frame);
			case "nullish":
				return terms.apply("==", this.termOf(condition.node, frame), terms.value(null));
			case "equals":
				return terms.apply("===", this.termOf(condition.node, frame), this.termOf(condition.other, frame));
			case "fails":
				return this.failureOf(condition.node);
			case "not":
				return terms.not(this.termOfCondition(condition.of, frame));
			default:
				return terms[condition.kind === "all" ? "every" : "some"](
					condition.of.map((part) => this.termOfCondition(part, frame)),
				);
		}
	}

	mayTellHost(node: Node): boolean {
		return this.flow.slot(node).has(this.hostMark);
	}

	guardOf(node: Node, frame: Frame): TermId {
		return this.terms.every(branchingsAround(node).map(({ condition }) => this.termOfCondition(condition, frame)));
	}

	termOf(expression: Node, frame = this.top): TermId {
		const node = unwrap(expression);
		const known = frame.known.get(node);
		if (known !== undefined) return known;
		if (this.depth === 0) this.steps = 0;
		if (this.steps++ > MOST_STEPS || this.depth > DEEPEST) return FREE;
		// A value that depends on itself is ordinary data.
		frame.known.set(node, FREE);
		this.depth++;
		this.meetings.understood.add(node);
		const term =
			(frame === this.top || this.flow.accesses.has(node) ? this.assume?.(node) : undefined) ??
			this.translate(node, frame);
		this.depth--;
		frame.known.set(node, term);
		return term;
	}

	private translate(node: Node, frame: Frame): TermId {
		const { terms } = this;
		const of = (operand: Node): TermId => this.termOf(operand, frame);
		switch (node.type) {
			case "Literal":
				return this.termOfLiteral(node);
			case "TemplateLiteral":
				return terms.apply(
					"template",
					...node.quasis.flatMap(({ value }, index) => [
						terms.value(value.cooked),
						...node.expressions.slice(index, index + 1).map(of),
					]),
				);
			case "ArrayExpression":
				return node.elements.length > 20
					? FREE
					: terms.apply("list", ...node.elements.map((element) => (element ? of(element) : FREE)));
			case "UnaryExpression":
				return node.operator === "void"
					? terms.value(undefined)
					: terms.apply(`unary ${node.operator}`, of(node.argument));
			case "BinaryExpression":
				if (node.operator === "in") return this.termOfPresence(node.right, node.left, frame);
				if (node.operator === "instanceof") return terms.apply("&&", of(node.left), FREE);
				return terms.apply(node.operator, of(node.left), of(node.right));
			case "LogicalExpression":
				return terms.apply(node.operator, of(node.left), of(node.right));
			case "ConditionalExpression":
				return terms.choice([
					[of(node.test), of(node.consequent)],
					[TRUE, of(node.alternate)],
				]);
			case "AssignmentExpression":
				return node.operator === "=" ? of(node.right) : terms.opaque(of(node.right));
			case "CallExpression": {
				const term = this.flow.importsByNode.has(node) ? undefined : termOfCall(this, node, frame);
				return term || (this.termOfHandle(node) ?? term ?? terms.opaque(...node.arguments.map(of)));
			}
			case "ImportExpression":
				return this.termOfHandle(node) ?? terms.opaque(of(node.source));
			case "Identifier":
			case "ThisExpression":
				return this.termOfGlobal(node) ?? termOfVariable(this, node, frame);
			case "MemberExpression":
				return this.termOfGlobal(node) ?? this.termOfRead(node, node.object, frame);
			case "ArrowFunctionExpression":
			case "FunctionExpression":
				return terms.value(true, "habit");
			default:
				return FREE;
		}
	}

	private termOfLiteral(node: NodeOf<"Literal">): TermId {
		const { terms } = this;
		if ("regex" in node) return terms.apply("RegExp", terms.value(node.regex.pattern), terms.value(node.regex.flags));
		if (typeof node.value === "bigint") return FREE;
		// Code that names pi's package, or a release that hardly anything else has had, is about to look at the install.
		const namesPi = typeof node.value === "string" && (isPiSpecifier(node.value) || EARLY_RELEASE.test(node.value));
		return terms.value(node.value, namesPi ? "host" : undefined);
	}

	private termOfGlobal(node: Node): TermId | undefined {
		const name = globalName(node);
		if (name === undefined) return undefined;
		if (name === "undefined") return this.terms.value(undefined);
		if (USUALLY_ABSENT.includes(name) || this.isSpecialVariable(node)) return this.terms.value(undefined, "habit");
		if (ABOUT_THE_START.includes(name)) return DOUBT;
		// What is read from the arguments or from a variable is as doubtful or as absent as they are.
		const isPartOfProcess =
			name.startsWith("process.argv") || (name.startsWith("process.") && name.split(".").length > 3);
		return node.type !== "Identifier" && isPartOfProcess ? undefined : FREE;
	}

	private isSpecialVariable(node: Node): boolean {
		const read = resolved(node);
		if (read.type !== "MemberExpression" || globalName(read.object) !== "process.env") return false;
		const key = keyOf(read);
		const names = key === undefined ? this.flow.stringsOf(read.property).map(textOfString) : [key];
		return names.length > 0 && !names.some((name) => USUALLY_SET.includes(name));
	}

	termOfHandle(node: Node): TermId | undefined {
		const values = piValuesIn(this.flow.slot(node)).filter(
			({ types, fuel }) => fuel > Fuel.Data && !this.flow.pi.known.has(types, "()"),
		);
		return values.length > 0 ? this.terms.pi(values.map(({ path }) => path)) : undefined;
	}

	termOfPresence(object: Node, key: Node, frame: Frame): TermId {
		const name = this.termOf(key, frame);
		if (globalName(object) === "globalThis" && USUALLY_ABSENT.some((absent) => this.terms.value(absent) === name))
			return this.terms.value(false, "habit");
		return this.terms.apply("has", this.termOf(object, frame), name);
	}

	termOfRead(node: Node, object: Node, frame: Frame): TermId {
		const { flow, terms } = this;
		const assumed = node.type === "MemberExpression" ? undefined : this.assume?.(node);
		if (assumed !== undefined) return assumed;
		this.meetings.understood.add(node);
		const name = keyOf(node);
		const access = flow.accesses.get(node);
		const receivers = access ? piValuesIn(access.receiver) : [];
		const owner = object === node ? FREE : this.termOf(object, frame);
		// What is read from a feature is there only where the feature is.
		if (
			access &&
			!terms.isAboutHost(owner) &&
			(frame === this.top || terms.isPi(owner) || !this.meetings.isShared(access))
		) {
			const asksForFeature =
				this.meetings.isFeature(access) ||
				access.name === "VERSION" ||
				receivers.some((value) => flow.pi.isFunction(value, access.name));
			if (asksForFeature)
				return terms.apply("read", terms.pi(receivers.map(({ path }) => path)), terms.value(access.name));
			return this.termOfHandle(node) ?? FREE;
		}
		const key = name === undefined ? this.termOf(keyNodeOf(node) as Node, frame) : terms.value(name);
		if (owner !== FREE) return terms.apply("read", owner, key);
		return this.termOfHandle(node) ?? (name === undefined ? FREE : termOfField(this, node, object, name));
	}

	/** A `try` block fails where pi lacks something that it calls. One that asks nothing new of pi usually does not. */
	private failureOf(block: Node): TermId {
		const { terms, flow, meetings } = this;
		return remember(this.top.known, block, () => {
			const features = meetings.accessesIn(block).filter((access) => {
				const call = callOf(access.node);
				return call && !isOptional(call) && meetings.isFeature(access);
			});
			const modules = meetings
				.piImportsIn(block)
				.map(({ specifier }) => terms.apply("has", terms.pi([flow.pi.ofType("modules").path]), terms.value(specifier)));
			const needed = [...features.map(({ node }) => this.termOf(node)), ...modules];
			return needed.length > 0 ? terms.not(terms.every(needed)) : terms.value(false, "habit");
		});
	}
}
