// Handlers that look at the calls of pi's own tools by the names that other agents use.
import { fileOf, type Node } from "../../analysis/syntax/file.ts";
import { keyOf, stringValue } from "../../analysis/syntax/nodes.ts";
import type { Rule, Usage, Worded } from "../../analysis/usage.ts";
import { anyOf, comparedWith, onward, reads } from "./matchers.ts";

const TOOL_EVENT = /^Tool(Call|Result|ExecutionStart)Event$/;
const BUILT_IN = ["bash", "read", "write", "edit", "grep", "find", "ls"];

/** What pi has, the tools that have it, and the names that it is mistaken for. */
const FIELDS: [field: string, tools: string[], mistakes: string[]][] = [
	["path", ["read", "write", "edit"], ["file_path", "filePath", "file", "filename"]],
	["edits", ["edit"], ["oldText", "newText", "old_string", "new_string", "oldString", "newString"]],
	["command", ["bash"], ["cmd"]],
];

const inputsOf = anyOf(reads(TOOL_EVENT, "input"), reads(TOOL_EVENT, "args"));

export const TOOL_INPUT_RULES: Rule[] = [
	{ code: "never-matches", symbol: "toolName", severity: "warning", match: capitalisedNames },
	{ code: "missing-member", symbol: "input", severity: "warning", match: mistakenFields },
	{ code: "missing-member", symbol: "input", severity: "warning", match: fieldsOfTheEvent },
];

function mentions(node: Node, text: string): boolean {
	return fileOf(node).strings.some(({ value }) => value === text);
}

function capitalisedNames(usage: Usage): Worded<"message" | "advice">[] {
	const isCapitalised = (text = ""): boolean => !BUILT_IN.includes(text) && BUILT_IN.includes(text.toLowerCase());
	return comparedWith(reads(TOOL_EVENT, "toolName"))(usage).flatMap(({ node }) => {
		const name = stringValue(node) ?? "";
		if (!isCapitalised(name) || mentions(node, name.toLowerCase())) return [];
		return {
			node,
			symbol: name,
			message: `pi has no tool named "${name}", so this never matches.`,
			advice: `Use "${name.toLowerCase()}".`,
		};
	});
}

/** The reads of these names from a tool's input. The search for the input is made only where a file has such a read. */
function readsFromInput(usage: Usage, names: string[]): Node[] {
	const files = inputsOf(usage).length > 0 ? usage.flow.program.files : [];
	const members = files.flatMap((file) => names.flatMap((name) => file.members.get(name) ?? []));
	const places = new Set(members.length > 0 ? onward(inputsOf)(usage).map(({ node }) => node) : []);
	return members.filter(({ object }) => places.has(object));
}

/** Code that also reads pi's name is written for several agents or releases. */
function mistakenFields(usage: Usage): Worded<"message" | "advice">[] {
	return FIELDS.flatMap(([field, tools, mistakes]) => {
		const wrong = readsFromInput(usage, mistakes);
		if (wrong.length === 0 || usage.meetings.named(field).length > 0 || readsFromInput(usage, [field]).length > 0)
			return [];
		return wrong.flatMap((node) => {
			const tool = tools.find((name) => mentions(node, name) && runsFor(usage, node, name));
			if (!tool || mentions(node, field)) return [];
			return {
				node,
				symbol: keyOf(node),
				message: `The input of pi's ${tool} tool has no ${keyOf(node)}, so this is always undefined for it.`,
				advice: `Read ${field}.`,
			};
		});
	});
}

function runsFor({ conditions }: Usage, node: Node, tool: string): boolean {
	const { terms } = conditions;
	const assuming = conditions.assuming((read) => (keyOf(read) === "toolName" ? terms.value(tool) : undefined));
	return !terms.isNever(assuming.guardOf(node, assuming.top));
}

function fieldsOfTheEvent(usage: Usage): Worded<"message" | "advice">[] {
	const unread = ["toolName", "toolCallId"].filter((name) => usage.meetings.accessesOf(TOOL_EVENT, name).length === 0);
	return readsFromInput(usage, unread).map((node) => ({
		node,
		symbol: keyOf(node),
		message: `input holds only the tool's arguments, so its ${keyOf(node)} is undefined.`,
		advice: `Read ${keyOf(node)} from the event itself.`,
	}));
}
