// Changes to events, sessions and the SDK.
import { Exposure, statementsAfter } from "../../../analysis/recovery.ts";
import {
	alternativesOf,
	argumentsOf,
	callOf,
	enclosingFunction,
	headOf,
	isOptional,
	memberName,
	operatorOf,
	returnsOf,
	type Syntax,
	stringValue,
	wrapped,
} from "../../../analysis/syntax.ts";
import type { Usage } from "../../../analysis/usage.ts";
import { SUBSCRIBE } from "../../../analysis/wiring/pi.ts";
import { holdsObjects } from "../wrong-argument.ts";
import {
	anyOf,
	callbacks,
	calls,
	type Hit,
	lacking,
	type Matcher,
	onward,
	option,
	type Rule,
	reads,
	where,
	writes,
} from "./rule.ts";

const FOLDER_OPTIONS = /^(DefaultResourceLoaderOptions|LoadSkillsOptions|loadProjectContextFiles\(0\))$/;

export const SESSION_RULES: Rule[] = [
	{
		version: "0.52.10",
		symbol: "percent",
		severity: "warning",
		message: "The context usage's tokens and percent are null after a compaction, so this throws.",
		advice: "Handle null.",
		snippet: ["usage.percent.toFixed()", 'usage.percent?.toFixed() ?? "?"'],
		match: anyOf(throwsIfAbsent("ContextUsage", "percent"), throwsIfAbsent("ContextUsage", "tokens")),
	},
	{
		version: "0.86.0",
		onOlderPi: true,
		symbol: "on",
		severity: "error",
		message: "On this pi, pi.on() returns nothing, so calling its result to unsubscribe throws.",
		advice: "Upgrade pi to 0.86.0 or later, or call it with ?.().",
		match: (usage) =>
			usage.callsOf(SUBSCRIBE).flatMap(({ node }) => {
				if (node.parent?.kind === "expression_statement") return [];
				const { effect, exposure, site } = usage.consequenceIfAbsent(node);
				return effect === "throws" && exposure >= Exposure.Swallowed ? [{ node: site }] : [];
			}),
	},
	{
		version: "0.53.0",
		symbol: "flush",
		severity: "warning",
		message: "Settings are written in the background, so the file read after this setter has the old contents.",
		advice: "Await settings.flush() before reading the file.",
		match: where(calls(/^SettingsManager\.set[A-Z]/), ({ node }) => {
			const later =
				node.parent?.kind === "expression_statement" ? statementsAfter(node.parent).map(({ text }) => text) : [];
			return /\breadFile(Sync)?\([^;]*settings/i.test(later.join(";").split(".flush(")[0] ?? "");
		}),
	},
	{
		version: "0.68.0",
		symbol: "tools",
		severity: "warning",
		message: "createAgentSession takes tool names. Given tool objects, it throws or starts with no tools.",
		advice: "Name the built-in tools, and put your own in customTools.",
		snippet: ["tools: [createReadTool(cwd)]", 'tools: ["read"]'],
		match: where(
			option("CreateAgentSessionOptions", "tools"),
			({ node }, usage) => holdsObjects(usage, node) || usage.flow.valuesOf(node).some(({ kind }) => kind === "pi"),
		),
	},
	{
		version: "0.68.0",
		symbol: "agentDir",
		severity: "warning",
		message: "pi has no default for cwd and agentDir here, so this call throws.",
		advice: "Pass both: ctx.cwd and getAgentDir().",
		match: anyOf(
			lacking(FOLDER_OPTIONS, "agentDir"),
			(usage) => [...lacking(FOLDER_OPTIONS, "cwd")(usage)].map((hit) => ({ ...hit, symbol: "cwd" })),
			where(
				calls(/^(typeof DefaultResourceLoader|loadSkills|loadProjectContextFiles)$/),
				({ node }) => argumentsOf(node).length === 0,
			),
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
		severity: "warning",
		message: "An agent's systemPrompt is read from its messages, so assigning it throws.",
		advice: "Put a system message into the messages.",
		match: writes("AgentState", "systemPrompt"),
	},
	{
		version: "0.86.0",
		symbol: "user_bash",
		severity: "warning",
		message: "A user_bash handler that returns null or {} now fails the user's command, which never runs.",
		advice: "Return undefined to let the command through.",
		match: (usage) =>
			[...callbacks("event:user_bash")(usage)]
				.flatMap(({ node }) => returnsOf(node).flatMap(alternativesOf))
				.filter((value) => value.kind === "null" || (value.kind === "object" && value.children.length === 0))
				.map((node) => ({ node })),
	},
	{
		version: "0.87.0",
		symbol: "messages",
		severity: "warning",
		message:
			"A session takes its history from its SessionManager, so the messages assigned to agent.state are never sent.",
		advice: "Append them to the session's SessionManager, then call session.refreshContext().",
		snippet: [
			"session.agent.state.messages = history;",
			"for (const message of history) session.sessionManager.appendMessage(message);\nsession.refreshContext();",
		],
		match: where(writes("AgentState", "messages"), ({ node }, usage) => {
			const agents = new Set([...onward(reads("AgentSession", "agent"))(usage)].map((hit) => hit.node));
			const states = [...reads("Agent", "state")(usage)].filter((hit) => agents.has(headOf(hit.node) as Syntax));
			const isOfSession = [...states, ...reads("AgentSession", "state")(usage)].some((hit) =>
				usage.placesReachedFrom(hit.node).includes(headOf(node) as Syntax),
			);
			// Code that also fills the SessionManager is written for both kinds of pi.
			const isSeeded =
				usage.callsOf("SessionManager.appendMessage").some((call) => call.node.file === node.file) ||
				usage.mentions("refreshContext");
			return isOfSession && !isSeeded;
		}),
	},
	{
		version: "1.2.0",
		symbol: "prompt",
		severity: "warning",
		message:
			"before_agent_start also fires for runs that a custom message starts. Those have no prompt, so this throws.",
		advice: 'Return early when event.messageType is "custom".',
		snippet: [
			"event.prompt.includes(word)",
			'if (event.messageType === "custom") return;\nevent.prompt.includes(word)',
		],
		match: where(
			throwsIfAbsent("BeforeAgentStartEvent", "prompt"),
			(_, usage) => usage.usesOf("BeforeAgentStartEvent", "messageType").length === 0,
		),
	},
	{
		version: "1.2.0",
		symbol: "sendUserMessage",
		severity: "warning",
		message:
			"The session counts as busy during before_agent_start, so a message sent without deliverAs is refused and lost.",
		advice: 'Pass { deliverAs: "followUp" }.',
		match: where(
			calls("ExtensionAPI.sendUserMessage"),
			({ node }, usage) => argumentsOf(node).length === 1 && runsAsAgentStarts(usage, node),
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
		match: where(reads("ShellConfig", "args"), (_, usage) => !usage.mentions("commandTransport")),
	},
	{
		version: "1.8.0",
		symbol: "open",
		severity: "warning",
		message:
			"SessionManager.open(path) no longer sets the session folder, so new sessions made from it are written to the default one.",
		advice: "Pass dirname(path) as the second argument.",
		snippet: ["SessionManager.open(path)", "SessionManager.open(path, dirname(path))"],
		match: where(calls("typeof SessionManager.open"), ({ node }, usage) => {
			const makesSession = (place: Syntax): boolean =>
				/^(newSession|createBranchedSession)$/.test(
					(place.parent && headOf(place.parent) === place && memberName(place.parent)) || "",
				);
			return argumentsOf(node).length === 1 && usage.placesReachedFrom(node).some(makesSession);
		}),
	},
];

/** Reads of a field that is sometimes absent, where that would throw. */
function throwsIfAbsent(owner: string, name: string): Matcher {
	return (usage) => {
		const all = [...reads(owner, name)(usage)];
		const consequences = all.map(({ node }) => ({ node, ...usage.consequenceIfAbsent(node) }));
		// `usage.percent === null ? "?" : usage.percent.toFixed()` reads it twice.
		const isTested = (node: Syntax): boolean =>
			consequences.some(
				(other) =>
					/^(skips|defaults|falls-back)$/.test(other.effect) &&
					other.node.start < node.start &&
					enclosingFunction(other.node)?.contains(node),
			);
		return consequences
			.filter(({ node, effect, exposure }) => effect === "throws" && exposure === Exposure.Surfaces && !isTested(node))
			.map(({ node }) => ({ node, symbol: name }));
	};
}

function runsAsAgentStarts(usage: Usage, node: Syntax): boolean {
	if (usage.handedAs("event:before_agent_start").length === 0) return false;
	const origins = usage.reach.originsOf(node);
	return (
		origins.length > 0 && origins.every(({ type, isDeferred }) => type === "event:before_agent_start" && !isDeferred)
	);
}

/** `if (event.type === "message_update") event.message.content`, where `event` is parsed from a child pi's output. */
function* childUpdates(usage: Usage): Iterable<Hit> {
	for (const file of usage.flow.program.files.filter(
		({ text }) => text.includes("message_update") && text.includes("--mode"),
	)) {
		for (const literal of [...file.occurrences("message_update")].flatMap((fragment) => fragment.parent ?? [])) {
			const { parent } = literal;
			if (stringValue(literal) !== "message_update" || !parent) continue;
			const isCase = parent.kind === "switch_case";
			const tested = isCase
				? parent.parent?.parent?.field("value")?.children[0]
				: /^===?$/.test(operatorOf(parent) ?? "")
					? parent.field("left")
					: undefined;
			const event = tested && memberName(tested) === "type" ? headOf(tested) : undefined;
			const decision = isCase ? parent : wrapped(parent).parent;
			if (!event || usage.flow.slot(event).values.size > 0 || !(isCase || decision?.kind === "if_statement")) continue;
			const branch = decision?.field("consequence") ?? parent;
			const messages = branch.findAll("member_expression").filter((node) => node.text === `${event.text}.message`);
			const [first] = messages;
			if (first?.parent && headOf(first.parent) === first && !isOptional(first.parent) && !callOf(first))
				yield { node: first };
		}
	}
}
