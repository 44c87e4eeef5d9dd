// The terms of calls. The extension's own helpers are looked into, so a test means the same however it is wrapped.
import type { TermId } from "../../model/summary-ids.ts";
import { operationNamed } from "../../terms/operations.ts";
import { Fuel } from "../flow/graph.ts";
import { piValuesIn } from "../flow/pi-values.ts";
import type { NodeOf } from "../syntax/file.ts";
import { importedAs } from "../syntax/imports.ts";
import { type Fn, isFunction, methodOf, statementsOf, stringValue, unwrap } from "../syntax/nodes.ts";
import { globalName, resolved } from "../syntax/scopes.ts";
import { presenceAskedBy } from "./presence.ts";
import { termOfResult, VERSION_PARTS } from "./results.ts";
import { FREE } from "./terms.ts";
import type { Frame, Translator } from "./translator.ts";

type Call = NodeOf<"CallExpression">;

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
