// What the real pi does with values that its types forbid. It tolerates most, and these are the ones that it does not.
// Add a row only for what you have seen in a running pi.
import gte from "semver/functions/gte.js";

/**
 * - `missing`: a key or an argument is left out.
 * - `empty`: it is `undefined` or `null`.
 * - `kind`: it is another kind of value, such as a string for a list.
 * - `value`: it is a string that is not among those allowed.
 */
export type Problem = "missing" | "empty" | "kind" | "value";

/** `garbles` is ugly, and does not lose the job. */
export type Outcome = "crashes" | "throws" | "ignores" | "garbles";

/** A place is a type and one of its members, as in `Theme.fg (0)`. */
type Row = [place: RegExp, problems: Problem[], outcome: Outcome, from?: string];

const NEEDED: Problem[] = ["missing", "empty", "kind"];
const KIND: Problem[] = ["kind"];

const TOOLS: Row[] = [
	[/^ToolDefinition\.execute \(\)$/, ["empty"], "throws"],
	[/^(ToolDefinition\.execute \(\)|\w+\.execute\(3\) \(0\))$/, KIND, "crashes"],
	[/^AgentToolResult content$/, ["missing"], "crashes"],
	[/^(AgentToolResult|ToolResultEventResult) content$/, KIND, "throws"],
	[/^ImageContent\|TextContent\[\] \[\]$/, KIND, "ignores"],
	[/^ImageContent\|TextContent type$/, ["missing"], "ignores"],
	[/^ExtensionAPI\.setActiveTools \(0\)$/, KIND, "ignores"],
];

const DRAWING: Row[] = [
	[/^Theme\.(fg|bg|get[FB]gAnsi) \(0\)$/, [...NEEDED, "value"], "throws"],
	[/\.render(Call|Result) \(\)$/, ["empty", "kind"], "crashes"],
	[
		/^(ExtensionAPI\.register(Message|Entry)Renderer\(1\)|ExtensionUIContext\.set(Widget|Footer|Header)\(\d\)) \(\)$/,
		KIND,
		"crashes",
	],
	// A custom screen is not drawn if its factory closes it at once.
	[/^(Component|ExtensionUIContext\.set\w+\(\d\)\(\)) render$/, NEEDED, "crashes"],
	[/^(Component|ExtensionUIContext\.\w+\(\d\)\(\))\.render \(\)$/, ["empty"], "crashes"],
	[/^(Component|ExtensionUIContext\.\w+\(\d\)\(\))\.render \(\)$/, KIND, "garbles"],
	[/^((Container|Box)\.addChild|typeof Text) \(0\)$/, KIND, "crashes"],
	[/^(typeof Markdown \(3\)|typeof SelectList \(2\))$/, NEEDED, "crashes"],
	[/^(SelectItem|AutocompleteItem)\[\] \[\]$/, KIND, "crashes"],
	[/^AutocompleteItem (value|label)$/, NEEDED, "crashes"],
	[/^ExtensionUIContext\.(setStatus \(1\)|setWidget\(1\) \[\])$/, KIND, "crashes"],
	[/^ExtensionUIContext\.(setWidget \(1\)|(setFooter|setHeader|custom) \(0\))$/, KIND, "throws"],
	[/^ExtensionUIContext\.setWidget \(0\)$/, KIND, "ignores"],
	[/^ExtensionUIContext\.select \(1\)$/, ["missing"], "throws"],
	[/^ExtensionUIContext\.(select \(1\)|(notify|select|confirm|input) \(0\))$/, KIND, "garbles"],
];

const SESSIONS: Row[] = [
	[/^Provider\w*ModelConfig input$/, ["missing"], "throws"],
	[/^ExtensionAPI\.register(Command|Shortcut)( \(1\)|\(1\) handler)$/, NEEDED, "throws"],
	[/^ExtensionAPI\.(sendMessage|setModel) \(0\)$/, KIND, "ignores"],
	[/^ModelRegistry\.find \(1\)$/, ["missing"], "ignores"],
	[/^ExtensionAPI\.sendMessage\(0\) content$/, ["missing"], "ignores"],
	[/^ExtensionAPI\.sendUserMessage \(0\)$/, KIND, "throws"],
	[/^(event:(before_agent_start|context) \(\)|BeforeAgentStartEventResult message)$/, KIND, "ignores"],
	[/^BashResult (output|exitCode|cancelled|truncated)$/, ["missing", "kind"], "throws", "0.86.0"],
];

const ROWS = [...TOOLS, ...DRAWING, ...SESSIONS];

export function outcomeOf(place: string, problem: Problem, version: string): Outcome | undefined {
	return ROWS.find(
		([pattern, problems, , from]) => problems.includes(problem) && pattern.test(place) && (!from || gte(version, from)),
	)?.[2];
}

/** Declared `readonly`, and a getter at run time. */
export function isGetter(type: string, name: string): boolean {
	return name === "systemPrompt" && /^(BeforeAgentStart\w*Event|AgentState)$/.test(type);
}
