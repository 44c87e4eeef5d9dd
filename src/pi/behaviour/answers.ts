// Event handlers whose answer pi does not take as it was meant.
import type { Node } from "../../analysis/syntax/file.ts";
import { alternativesOf, type Fn, isFunction, isNullish, keyOf, returnsOf } from "../../analysis/syntax/nodes.ts";
import type { Matcher, Rule, Usage, Worded } from "../../analysis/usage.ts";
import { RESULT } from "../../model/surface.ts";
import { unique } from "../../util/lists.ts";
import { someOf } from "../../util/text.ts";
import { at, callbacks, where } from "./matchers.ts";

/** What the handlers of some events answer with, in order to change pi's course. */
const STEERING = ["systemPrompt", "message", "messages", "block", "cancel", "content"];

export const ANSWER_RULES: Rule[] = [
	{ code: "wrong-result", symbol: "on", severity: "warning", match: unreadAnswers },
	{
		code: "wrong-result",
		symbol: "action",
		severity: "warning",
		message: "pi ignores the text in an input handler's answer unless that has an action.",
		advice: 'Add action: "transform".',
		match: answersWith(
			"input",
			(keys) => keys.includes("text") && !keys.includes("action") && !keys.includes(undefined),
		),
	},
	{
		code: "request-damaged",
		symbol: "before_agent_start",
		severity: "warning",
		message:
			"This replaces the whole system prompt, with pi's instructions, the project's context and what other extensions add.",
		advice: "Add to event.systemPrompt.",
		match: where(
			answersWith("before_agent_start", (keys) => keys.includes("systemPrompt")),
			(_, usage) => !readsThePrompt(usage),
		),
	},
	{
		code: "wrong-result",
		symbol: "payload",
		severity: "error",
		message: "pi sends this handler's result as the whole request, so the provider gets one key named payload.",
		advice: "Return the payload itself.",
		match: answersWith("before_provider_request", (keys) => keys.length === 1 && keys[0] === "payload"),
	},
];

/** By name alone, since the event may get there in a way that the flow loses. */
function readsThePrompt({ flow, meetings }: Usage): boolean {
	return ["systemPrompt", "systemPromptOptions", "getSystemPrompt"].some(
		(name) => meetings.named(name).length > 0 || flow.program.files.some(({ members }) => members.has(name)),
	);
}

function answersOf(fn: Fn): Node[] {
	return returnsOf(fn)
		.flatMap(alternativesOf)
		.filter((answer) => !isNullish(answer));
}

/** `undefined` stands for keys that are not written out. */
function keysOf(answer: Node): (string | undefined)[] {
	return answer.type === "ObjectExpression" ? answer.properties.map(keyOf) : [undefined];
}

function answersWith(event: string, test: (keys: (string | undefined)[]) => boolean): Matcher {
	return (usage) =>
		at(
			callbacks(`event:${event}`)(usage).flatMap(({ node }) =>
				answersOf(node as Fn).filter((answer) => test(keysOf(answer))),
			),
		);
}

/** A handler whose every answer is made of keys that pi has never read, such as `{ blocked: true }`. */
function unreadAnswers({ flow, meetings, callers }: Usage): Worded<"message" | "advice">[] {
	const { known } = flow.pi;
	return meetings.handedAs(/^event:(?!before_provider_request$)\w+$/).flatMap((handover) => {
		const { node: fn } = handover.value;
		if (!isFunction(fn) || flow.handovers.get(fn)?.length !== 1) return [];
		const keys = known.namesOn(known.typesOf(handover.as.types, RESULT));
		const answers = answersOf(fn);
		const node = answers.find((answer) => keysOf(answer).length > 0);
		const written = answers.flatMap(keysOf);
		if (!node || written.some((key) => key === undefined || keys.includes(key))) return [];
		if (keys.length === 0 && !written.some((key) => STEERING.includes(key as string))) return [];
		const symbol = callers.eventOf(handover);
		return {
			node,
			symbol,
			message: `pi does not read ${someOf(unique(written as string[]))} from the result of a ${symbol} handler, so this answer has no effect.`,
			advice:
				keys.length > 0
					? `Answer with ${someOf(keys, 4)}.`
					: "Use an event that takes an answer, such as before_agent_start or tool_call.",
		};
	});
}
