// Child processes that take pi down, or never start.
import { fileOf, type Node } from "../../analysis/syntax/file.ts";
import { importedAs } from "../../analysis/syntax/imports.ts";
import { type CallNode, callOf, keyOf, memberOn, stringValue, wrapped } from "../../analysis/syntax/nodes.ts";
import { bindingOf, resolved } from "../../analysis/syntax/scopes.ts";
import type { Matcher, Rule } from "../../analysis/usage.ts";
import { at, namesakesOf } from "./matchers.ts";

/** These come with pi, or with the system on which code asks for them. */
const ALWAYS_THERE =
	/^(node|npm|npx|git|pi|sh|bash|\/(usr\/)?bin\/\w+|open|afplay|say|osascript|pbcopy|caffeinate|(cmd|powershell|taskkill|explorer)(\.exe)?)$/;

export const PROCESS_RULES: Rule[] = [
	{
		code: "child-process",
		symbol: "spawn",
		severity: "warning",
		message:
			"Nothing listens for this child's error event, so a program that is not installed takes pi down. A try does not catch that.",
		advice: 'Add child.on("error", …), or use pi.exec.',
		match: spawning((program, call) => !ALWAYS_THERE.test(program) && isUnheard(call)),
	},
	{
		code: "child-process",
		symbol: "pi",
		severity: "note",
		message: "On Windows, npm installs pi as pi.cmd, which spawn does not find.",
		advice: "Start process.execPath with process.argv[1], as pi's subagent example does.",
		match: spawning(
			(program, call) => program === "pi" && !fileOf(call).strings.some(({ value }) => value === "win32"),
		),
	},
];

/** The calls of Node's `spawn` that name their program, and use no shell. */
function spawning(test: (program: string, call: CallNode) => boolean): Matcher {
	return (usage) => {
		const calls = namesakesOf(usage, "spawn")
			.filter((callee) => importedAs(callee)?.[0].endsWith("child_process"))
			.flatMap((callee) => callOf(callee) ?? []);
		return at(
			calls.filter((call) => {
				const [first, ...rest] = call.arguments.map((argument) => resolved(argument));
				const program = stringValue(first);
				const hasShell = rest.some(
					(options) =>
						options.type === "ObjectExpression" && options.properties.some((entry) => keyOf(entry) === "shell"),
				);
				return !!program && !hasShell && test(program, call);
			}),
		);
	};
}

/** Whether the child stays in sight, and none of its uses is a listener for errors. */
function isUnheard(child: Node): boolean {
	const { parent } = wrapped(child);
	if (parent?.type === "ExpressionStatement") return true;
	if (parent?.type === "VariableDeclarator") return !!bindingOf(parent.id)?.references.every(isUnheard);
	const member = memberOn(child);
	const call = member && callOf(member);
	if (!call || !["on", "once", "addListener"].includes(keyOf(member) ?? "")) return !!member;
	return (stringValue(call.arguments[0]) ?? "error") !== "error" && isUnheard(call);
}
