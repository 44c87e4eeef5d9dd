// The terms of calls. The extension's own helpers are looked into, so a test means the same however it is wrapped.
import type { TermId } from "../../model/summary-ids.ts";
import { operationNamed } from "../../terms/operations.ts";
import { remember } from "../../util/lists.ts";
import { Fuel } from "../flow/graph.ts";
import { piValuesIn } from "../flow/pi-values.ts";
import type { Node, NodeOf } from "../syntax/file.ts";
import { importedAs } from "../syntax/imports.ts";
import {
	closest,
	type Fn,
	isFunction,
	methodOf,
	parametersOf,
	returnStatementsOf,
	statementsOf,
	stringValue,
	unwrap,
} from "../syntax/nodes.ts";
import { globalName, namesDeclaredBy, resolved } from "../syntax/scopes.ts";
import { presenceAskedBy } from "./presence.ts";
import { FREE, TRUE } from "./terms.ts";
import type { Frame, Translator } from "./translator.ts";

type Call = NodeOf<"CallExpression">;

const DEEPEST_HELPER = 4;
const MOST_RETURNS = 8;
/** A loop or a `map` in a condition goes over the parts of a version. */
const VERSION_PARTS = [0, 1, 2];

export function termOfCall(translator: Translator, call: Call, frame: Frame): TermId {
	const { terms, flow } = translator;
	const asked = presenceAskedBy(call);
	if (asked) return translator.termOfPresence(...asked, frame);
	const callee = unwrap(call.callee);
	if (piValuesIn(flow.slot(callee)).length > 0 || flow.accesses.has(callee))
		return call.optional ? terms.apply("call", translator.termOf(callee, frame)) : FREE;
	const args = call.arguments.map((argument) => translator.termOf(argument, frame));
	const [specifier = "", exported] = importedAs(callee) ?? [];
	const library =
		specifier.split("/")[0] === "semver"
			? `semver.${exported ?? specifier.split("/")[2]?.split(".")[0]}`
			: globalName(callee);
	if (library && operationNamed(library)) return terms.apply(library, ...args);
	const receiver = callee.type === "MemberExpression" ? translator.termOf(callee.object, frame) : FREE;
	if (receiver !== FREE && !terms.isPi(receiver)) return termOfMethod(translator, call, receiver, args, frame);
	const [helper, other] = library ? [] : helpersBehind(translator, call, args);
	if (helper && !other) return termOfResult(translator, helper, args, frame);
	return terms.opaque(...args, ...namesAskedOf(translator, call, frame));
}

/** A helper is looked into where its answer can be about the host, or where it is a one-liner at hand. */
function helpersBehind(translator: Translator, call: Call, args: TermId[]): Fn[] {
	const { terms, flow } = translator;
	if (translator.mayTellHost(call) || args.some((id) => terms.isAboutHost(id)))
		return flow.functionsOf(call.callee, Fuel.Data);
	const written = resolved(call.callee);
	return isFunction(written) && statementsOf(written.body).length === 1 && args.length === 0 ? [written] : [];
}

/** An unknown function that is given one of pi's objects and the name of a member is testing for it. */
function namesAskedOf(translator: Translator, { arguments: [object, key] }: Call, frame: Frame): TermId[] {
	const { flow } = translator;
	const name = key && stringValue(resolved(key));
	const isMember = !!name && piValuesIn(flow.slot(object)).some((value) => flow.pi.has(value, name));
	return object && key && isMember ? [translator.termOfPresence(object, key, frame)] : [];
}

function termOfMethod(translator: Translator, call: Call, receiver: TermId, args: TermId[], frame: Frame): TermId {
	const { terms } = translator;
	const [method, [callback]] = [methodOf(call), call.arguments];
	const visit = (element: TermId): TermId => {
		const fn = callback && resolved(callback);
		return isFunction(fn)
			? termOfResult(translator, fn, [element], frame)
			: terms.apply(globalName(callback) ?? "unknown", element);
	};
	const elements = terms.elementsOf(receiver);
	if (method === "map") {
		const parts = elements ?? VERSION_PARTS.map((index) => terms.apply("read", receiver, terms.value(index)));
		return elements || terms.isAboutHost(receiver) ? terms.apply("list", ...parts.map(visit)) : FREE;
	}
	if (elements && (method === "every" || method === "some")) return terms[method](elements.map(visit));
	if (elements && callback && isFunction(resolved(callback))) return terms.opaque(...elements.map(visit));
	return terms.apply(`.${method}`, receiver, ...args);
}

function termOfResult(translator: Translator, fn: Fn, args: TermId[], caller: Frame): TermId {
	const { terms } = translator;
	const statements = returnStatementsOf(fn);
	if (caller.depth >= DEEPEST_HELPER || statements.length > MOST_RETURNS || !fn.body) return terms.opaque(...args);
	const enter = (loop: [Node, TermId][] = []): Frame => {
		const given = parametersOf(fn).map((parameter, index): [Node, TermId] => [
			parameter,
			parameter.type === "RestElement" ? terms.opaque(...args) : (args[index] ?? terms.value(undefined)),
		]);
		return { fn, outer: caller, depth: caller.depth + 1, known: new Map([...given, ...loop]) };
	};
	const inline = (): TermId => {
		const frame = enter();
		if (fn.body?.type !== "BlockStatement") return translator.termOf(fn.body as Node, frame);
		const option = (statement: NodeOf<"ReturnStatement">, at: Frame): [TermId, TermId] => {
			const attempt = closest(
				statement,
				({ parent }) => parent === fn || (parent?.type === "TryStatement" && !!parent.handler),
			);
			const succeeds =
				attempt?.parent?.type === "TryStatement" && attempt === attempt.parent.block
					? terms.not(translator.guardOf((attempt.parent.handler as NodeOf<"CatchClause">).body, at))
					: TRUE;
			return [
				terms.every([translator.guardOf(statement, at), succeeds]),
				statement.argument ? translator.termOf(statement.argument, at) : terms.value(undefined),
			];
		};
		const options: [TermId, TermId][] = [];
		const unrolled = new Set<Node>();
		for (const statement of statements) {
			const loop = closest(
				statement,
				(node) => node === fn || node.type.startsWith("For") || node.type === "WhileStatement",
			) as Node;
			const counter =
				loop.type === "ForStatement" && args.some((id) => terms.isAboutHost(id))
					? namesDeclaredBy(loop.init)[0]
					: undefined;
			if (!counter)
				options.push(
					loop === fn
						? option(statement, frame)
						: [terms.opaque(...args, option(statement, frame)[0]), option(statement, frame)[1]],
				);
			else if (!unrolled.has(loop) && unrolled.add(loop)) {
				const inside = statements.filter(({ start }) => loop.start <= start && start < loop.end);
				for (const round of VERSION_PARTS.map((index) => enter([[counter, terms.value(index)]])))
					options.push(...inside.map((jump) => option(jump, round)));
			}
		}
		return terms.choice([...options, [TRUE, terms.value(undefined)]]);
	};
	// A callback sees the variables around it, so its result holds for this frame only.
	if (caller.fn && closest(fn, (node) => node === caller.fn)) return inline();
	const results = remember(translator.inlined, fn, () => new Map<string, TermId>());
	return remember(results, args.join(), inline);
}
