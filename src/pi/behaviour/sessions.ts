// Changes to events, sessions and the SDK.
import { isOfType, type TypePattern } from "../../analysis/flow/meetings.ts";
import { SUBSCRIBE } from "../../analysis/flow/wiring/pi.ts";
import { shapesOf } from "../../analysis/summary/shapes.ts";
import { descendants, fileOf, type Node } from "../../analysis/syntax/file.ts";
import { importedAs } from "../../analysis/syntax/imports.ts";
import {
	alternativesOf,
	type Fn,
	headOf,
	isCall,
	keyOf,
	memberOn,
	methodOf,
	returnsOf,
	statementsAfter,
	stringValue,
} from "../../analysis/syntax/nodes.ts";
import { globalName } from "../../analysis/syntax/scopes.ts";
import type { Match, Matcher, Rule, Usage } from "../../analysis/usage.ts";
import { childUpdates } from "./child-updates.ts";
import {
	anyOf,
	at,
	callbacks,
	calls,
	lacking,
	named,
	onward,
	option,
	reads,
	throwsIfAbsent,
	where,
	writes,
} from "./matchers.ts";

const FOLDER_OPTIONS = /^(DefaultResourceLoaderOptions|loadProjectContextFiles\(0\))$/;

const withoutArguments = (type: TypePattern): Matcher =>
	where(calls(type), ({ node }) => isCall(node) && node.arguments.length === 0);

export const SESSION_RULES: Rule[] = [
	{
		version: "0.52.10",
		symbol: "percent",
		severity: "warning",
		throws: true,
		message: "The context usage's tokens and percent are null after a compaction, and then this throws.",
		advice: "Handle null.",
		snippet: ["usage.percent.toFixed()", 'usage.percent?.toFixed() ?? "?"'],
		match: anyOf(
			throwsIfAbsent(reads("ContextUsage", "percent"), null),
			named("tokens", throwsIfAbsent(reads("ContextUsage", "tokens"), null)),
		),
	},
	{
		version: "0.86.0",
		onOlderPi: true,
		symbol: "on",
		severity: "error",
		throws: true,
		message: "On this pi, pi.on() returns nothing, so calling its result to unsubscribe throws.",
		advice: "Upgrade pi to 0.86.0 or later, or call it with ?.().",
		match: throwsIfAbsent(where(calls(SUBSCRIBE), ({ node }) => node.parent?.type !== "ExpressionStatement")),
	},
	{
		version: "0.53.0",
		symbol: "flush",
		severity: "warning",
		message: "Settings are written in the background, so the file read after this setter has the old contents.",
		advice: "Await settings.flush() before reading the file.",
		match: where(calls(/^SettingsManager\.set[A-Z]/), ({ node }) => isFollowedByFileRead(node)),
	},
	{
		version: "0.68.0",
		symbol: "tools",
		severity: "error",
		throws: true,
		message: "createAgentSession takes tool names. Given tool objects, it throws or starts with no tools.",
		advice: "Put your own tools in customTools, and list every tool by name in tools, your own included.",
		snippet: ["tools: [createReadTool(cwd)]", 'tools: ["read"]'],
		match: where(option("CreateAgentSessionOptions", "tools"), ({ node }, { flow }) =>
			shapesOf(flow, node).some(
				({ kind, elements = [] }) =>
					kind === "pi" || elements.some((element) => element.kind === "object" || element.kind === "pi"),
			),
		),
	},
	{
		version: "0.68.0",
		symbol: "agentDir",
		severity: "error",
		throws: true,
		message: "pi has no default for cwd and agentDir here, so this call throws.",
		advice: "Pass both: ctx.cwd and getAgentDir().",
		match: anyOf(
			lacking(FOLDER_OPTIONS, "agentDir"),
			named(
				"cwd",
				anyOf(
					lacking(FOLDER_OPTIONS, "cwd"),
					lacking("LoadSkillsOptions", "cwd"),
					withoutArguments("typeof SettingsManager.create"),
				),
			),
			withoutArguments(/^(typeof DefaultResourceLoader|loadSkills|loadProjectContextFiles)$/),
		),
	},
	{
		version: "0.84.0",
		symbol: "message_update",
		severity: "warning",
		message: "In pi's JSON and RPC output, message_update carries only a delta. Its message is undefined.",
		advice: "Add up the deltas, or use message_end.",
		match: childUpdates,
	},
	{
		version: "0.86.0",
		symbol: "systemPrompt",
		severity: "error",
		throws: true,
		message: "An agent's systemPrompt is read from its messages, so assigning it throws.",
		advice: "Put a system message into the messages.",
		match: writes("AgentState", "systemPrompt"),
	},
	{
		version: "0.86.0",
		symbol: "user_bash",
		severity: "error",
		message: "A user_bash handler that returns null, false or {} now fails the user's command, which never runs.",
		advice: "Return undefined to let the command through.",
		match: (usage) =>
			at(
				callbacks("event:user_bash")(usage)
					.flatMap(({ node }) => returnsOf(node as Fn).flatMap(alternativesOf))
					.filter(isRefusedResult),
			),
	},
	{
		version: "0.87.0",
		symbol: "messages",
		severity: "warning",
		message:
			"A session takes its history from its SessionManager, so the messages put into agent.state are never sent.",
		advice: "Append them to the session's SessionManager, then call session.refreshContext().",
		snippet: [
			"session.agent.state.messages = history;",
			"for (const message of history) session.sessionManager.appendMessage(message);\nsession.refreshContext();",
		],
		match: where(
			anyOf(writes("AgentState", "messages"), where(reads("AgentState", "messages"), isAddedTo)),
			({ node }, usage) => isOfSession(node, usage) && !seedsTheLog(node, usage),
		),
	},
	{
		version: "1.2.0",
		symbol: "prompt",
		severity: "warning",
		throws: true,
		message:
			"before_agent_start also fires for runs that a custom message starts. Those have no prompt, and then this throws.",
		advice: 'Return early when event.messageType is "custom".',
		snippet: [
			"event.prompt.includes(word)",
			'if (event.messageType === "custom") return;\nevent.prompt.includes(word)',
		],
		match: (usage) =>
			usage.meetings.accessesOf("BeforeAgentStartEvent", "messageType").length > 0
				? []
				: throwsIfAbsent(reads("BeforeAgentStartEvent", "prompt"))(usage),
	},
	{
		version: "1.2.0",
		symbol: "sendUserMessage",
		severity: "error",
		message:
			"The session counts as busy during before_agent_start, so a message sent without deliverAs is refused and lost.",
		advice: 'Pass { deliverAs: "followUp" }.',
		match: where(
			calls("ExtensionAPI.sendUserMessage"),
			({ node }, usage) => isCall(node) && node.arguments.length === 1 && runsAsAgentStarts(usage, node),
		),
	},
	{
		version: "1.2.0",
		symbol: "isIdle",
		severity: "warning",
		message: "The session counts as busy during before_agent_start, so ctx.isIdle() is always false here.",
		advice: "Drop the test.",
		match: where(calls("ExtensionContext.isIdle"), ({ node }, usage) => runsAsAgentStarts(usage, node)),
	},
	{
		version: "1.8.0",
		symbol: "getShellConfig",
		severity: "note",
		message:
			"On Windows, bash takes its command through an environment variable. Appending it to the shell's args fails there.",
		advice: "Honour commandTransport in the shell's config.",
		match: where(reads("ShellConfig", "args"), (_, { meetings }) => meetings.named("commandTransport").length === 0),
	},
	{
		version: "1.8.0",
		symbol: "open",
		severity: "warning",
		message:
			"SessionManager.open(path) no longer sets the session folder, so new sessions made from it are written to the default one.",
		advice: "Pass dirname(path) as the second argument.",
		snippet: ["SessionManager.open(path)", "SessionManager.open(path, dirname(path))"],
		match: where(calls("typeof SessionManager.open"), ({ node }, { flow }) => {
			const makesSession = (place: Node): boolean =>
				["newSession", "createBranchedSession"].includes(keyOf(memberOn(place)) ?? "");
			return isCall(node) && node.arguments.length === 1 && flow.placesReachedFrom(node).some(makesSession);
		}),
	},
];

function isFollowedByFileRead({ parent }: Node): boolean {
	const later =
		parent?.type === "ExpressionStatement"
			? statementsAfter(parent)
					.flatMap((statement) => descendants(statement))
					.filter(isCall)
			: [];
	const readsSettings = (node: Node): boolean => {
		const reader = isCall(node) ? (importedAs(node.callee)?.[1] ?? globalName(node.callee)) : undefined;
		const namesAnotherFile = descendants(node).some(
			(part) => stringValue(part)?.endsWith(".json") && !stringValue(part)?.endsWith("settings.json"),
		);
		return !!reader?.startsWith("readFile") && !namesAnotherFile;
	};
	return (
		methodOf(later.find((call) => methodOf(call) === "flush" || readsSettings(call))) !== "flush" &&
		later.some(readsSettings)
	);
}

function isRefusedResult(value: Node): boolean {
	if (value.type === "ObjectExpression") return value.properties.length === 0;
	return value.type === "Literal" && (value.raw === "null" || value.value === false);
}

function isAddedTo({ node }: Match): boolean {
	return ["push", "unshift", "splice"].includes(keyOf(memberOn(node)) ?? "");
}

/** A bare `Agent` still sends what its state holds. */
function isOfSession(messages: Node, usage: Usage): boolean {
	const agents = new Set(onward(reads("AgentSession", "agent"))(usage).map(({ node }) => node));
	const states = [
		...reads("Agent", "state")(usage).filter(({ node }) => agents.has(headOf(node) as Node)),
		...reads("AgentSession", "state")(usage),
	];
	return states.some(({ node }) => usage.flow.placesReachedFrom(node).includes(headOf(messages) as Node));
}

/** Code that also fills the SessionManager is written for both kinds of pi. */
function seedsTheLog(node: Node, { meetings }: Usage): boolean {
	return (
		meetings.callsOf("SessionManager.appendMessage").some((call) => fileOf(call.node) === fileOf(node)) ||
		meetings.named("refreshContext").length > 0
	);
}

function runsAsAgentStarts({ meetings, callers }: Usage, node: Node): boolean {
	const triggers = meetings.handedAs("event:before_agent_start").length > 0 ? callers.triggersOf(node) : [];
	return (
		triggers.length > 0 &&
		triggers.every(
			({ handover, isDeferred }) => handover && isOfType(handover.as, "event:before_agent_start") && !isDeferred,
		)
	);
}
