// A factory that does its work once for each process, where pi runs it anew for each session.
import type { Node } from "../../analysis/syntax/file.ts";
import {
	contains,
	enclosingFunction,
	exits,
	isFunction,
	keyOf,
	parametersOf,
	statementsOf,
	unwrap,
	wrapped,
} from "../../analysis/syntax/nodes.ts";
import { assignedTo, bindingOf, globalName } from "../../analysis/syntax/scopes.ts";
import type { Matcher, Rule, Usage } from "../../analysis/usage.ts";

const advice = "Remove the guard, or clear the flag in a session_shutdown handler.";

export const ONCE_RULES: Rule[] = [
	{
		code: "registers-once",
		symbol: "globalThis",
		severity: "error",
		message:
			"This flag on globalThis outlives the session. After /new, /resume or /reload the factory returns here, and all that it registers is gone.",
		advice,
		match: guardsBy(mentionsOfGlobal),
	},
	{
		code: "registers-once",
		version: "0.79.9",
		symbol: "module",
		severity: "error",
		message:
			"From 0.79.9 on, pi keeps a module's variables for the next session. After /new or /resume the factory returns here, and all that it registers is gone.",
		advice,
		match: guardsBy(mentionsOfModuleVariable),
	},
];

/** `if (flag) return;`, where the factory goes on to set the flag and to use `pi`, and nothing else names the flag. */
function guardsBy(mentionsOf: (flag: Node, usage: Usage) => Node[]): Matcher {
	return (usage) =>
		[...usage.traced.factories].filter(isFunction).flatMap((factory) =>
			statementsOf(factory.body).flatMap((guard) => {
				if (guard.type !== "IfStatement" || !exits(guard.consequent)) return [];
				const flag = unwrap(guard.test);
				const [write, other] = mentionsOf(flag, usage).filter((mention) => mention !== flag);
				const isSetForGood = !!write && !other && enclosingFunction(write) === factory && !!assignedTo(write);
				const uses = bindingOf(parametersOf(factory)[0])?.references ?? [];
				const skipsWork = uses.some(({ start }) => start > guard.end) && !uses.some((use) => contains(guard, use));
				return isSetForGood && skipsWork ? [{ node: flag }] : [];
			}),
		);
}

/** For `globalThis.name` or `globalThis[KEY]`, each place that has the same name or key. */
function mentionsOfGlobal(flag: Node, { flow }: Usage): Node[] {
	if (flag.type !== "MemberExpression" || !["globalThis", "global"].includes(globalName(flag.object) ?? "")) return [];
	const name = keyOf(flag);
	if (name !== undefined) return flow.program.files.flatMap(({ members }) => members.get(name) ?? []);
	// A key from another file may be cleared there.
	const key = bindingOf(unwrap(flag.property));
	return key?.constant ? key.references.map((reference) => wrapped(reference).parent as Node) : [];
}

function mentionsOfModuleVariable(flag: Node): Node[] {
	const binding = bindingOf(flag);
	return binding?.scope.type === "Program" ? binding.references : [];
}
