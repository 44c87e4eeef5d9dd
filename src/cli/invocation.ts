// Reads and checks the command line.
import { parseArgs } from "node:util";
import type { CheckOptions } from "../engine/options.ts";
import { CannotCheck } from "../model/errors.ts";
import { NAME } from "../platform/self.ts";

export const FORMATS = ["text", "json", "github", "sarif", "markdown"] as const;
export type Format = (typeof FORMATS)[number];

const FAILING_SEVERITIES = ["error", "warning"] as const;

/** Each option's help, and the name of its value if it takes one. */
export const OPTIONS = {
	pi: ["Which pi: a version, latest, a folder or an executable", "pi"],
	approve: ["Trust this project for this run"],
	static: ["Run no extension code"],
	types: ["Also type-check against that pi's types"],
	exercise: ["Also rehearse sessions: commands, tools, drawing, exit"],
	profile: ["Also say what is lost on another host: dex", "host"],
	since: ["Only changes in behaviour after this release", "version"],
	strict: ["Fail on any error, in optional extensions too"],
	"fail-on": ["Fail on any finding this severe: error or warning", "severity"],
	notes: ["Show notes"],
	verbose: ["Show the code of installed packages too"],
	json: ["The same as --format json"],
	format: [FORMATS.join(", "), "format"],
	timeout: ["How long each extension may take to load (60)", "seconds"],
	"no-cache": ["Neither read nor write cached results"],
	"skip-broken": ["Start without what would stop pi, unasked"],
	"no-check": ["Start pi unchecked"],
	user: ["Write the registry of your own extensions"],
	prune: ["Also remove what is gone"],
	check: ["Write nothing, and fail if the registry is out of date"],
	to: ["Where to: a version, latest (the default) or current", "pi"],
	copy: ["Replace these blockers by repaired local copies", "names"],
	without: ["Switch these blockers off", "names"],
	undo: ["Take the last upgrade back"],
	reason: ["Why the finding is acceptable", "text"],
	write: ["Make the changes"],
	clear: ["Empty the cache"],
	help: ["Show this help"],
	version: ["Show the version"],
} as const;

type Option = keyof typeof OPTIONS;
export type Flags = { [Name in Option]?: (typeof OPTIONS)[Name]["length"] extends 2 ? string : boolean };

const LOADING = ["pi", "approve", "timeout", "no-cache"] as const;
const REPORTING = [...LOADING, "static", "json", "format"] as const;
const SHOWING = ["strict", "fail-on", "notes", "verbose"] as const;
const JUDGING = [...REPORTING, "types", "exercise", "profile", "since", ...SHOWING] as const;

/** Each command's operands, job, options, and the least and most operands that it takes. */
export const USAGE = {
	doctor: ["[path…]", "Check what pi would load here, or those paths", JUDGING, 0, Infinity],
	run: ["[-- pi arguments]", "Check, then become pi", [...LOADING, "skip-broken", "no-check"], 0, 0],
	sync: ["[path]", "Write or update contracts.json", [...LOADING, "user", "prune", "check", "exercise", "json"], 0, 1],
	upgrade: [
		"[--to <pi>]",
		"Move pi and its packages to a set that works",
		["to", "write", "copy", "without", "undo", ...LOADING, "static", "json"],
		0,
		0,
	],
	compare: ["<pi> [path…]", "What would change on that pi?", JUDGING, 1, Infinity],
	range: ["[path…]", "Which pi releases does it work on?", [...REPORTING, "write"], 0, Infinity],
	fix: ["[path…]", "Show, or apply, the mechanical migrations", [...REPORTING, "strict", "write"], 0, Infinity],
	accept: [
		"<fingerprint> [path…]",
		"Accept a finding, in its contract",
		[...LOADING, "static", "types", "exercise", "profile", "reason", "json"],
		1,
		Infinity,
	],
	explain: ["<code or name>", "What a finding means, or an API's history", ["no-cache", "json"], 1, 1],
	cache: ["", "Where the cache is and how large", ["clear", "json"], 0, 0],
} satisfies Record<string, [string, string, readonly Option[], number, number]>;

export type Command = keyof typeof USAGE;

export interface Invocation {
	command: Command;
	/** False where the command is the default one. */
	isExplicit: boolean;
	operands: string[];
	/** For `run`, what follows `--`. */
	piArguments: string[];
	flags: Flags;
	format: Format;
	options: CheckOptions;
}

export async function parseInvocation(argv: string[]): Promise<Invocation> {
	const types = Object.entries(OPTIONS).map(([name, spec]) => [
		name,
		{ type: spec.length > 1 ? "string" : "boolean", ...(/^(help|version)$/.test(name) && { short: name[0] }) },
	]);
	const { values, positionals, tokens } = parseArgs({
		args: argv,
		options: Object.fromEntries(types),
		strict: false,
		tokens: true,
	});
	const flags = values as Flags;
	const isExplicit = Object.hasOwn(USAGE, positionals[0] ?? "");
	const command = isExplicit ? (positionals[0] as Command) : "doctor";
	const [shape, , allowed, least, most] = USAGE[command];
	const terminator = tokens.find(({ kind }) => kind === "option-terminator");
	const piArguments = command === "run" && terminator ? argv.slice(terminator.index + 1) : [];
	const operands = positionals.slice(isExplicit ? 1 : 0, positionals.length - piArguments.length);
	const seeHelp =
		command === "run"
			? `pi's arguments go after --, as in \`${NAME} run -- -p hello\`.`
			: `See \`${NAME} ${isExplicit ? `${command} ` : ""}--help\`.`;

	for (const token of tokens.filter((candidate) => candidate.kind === "option")) {
		const { name, rawName, value, inlineValue } = token;
		if (name !== "help" && name !== "version" && !(allowed as readonly string[]).includes(name)) {
			const { didYouMean } = await import("../util/spelling.ts");
			throw new CannotCheck(
				`${command} has no option ${rawName}.`,
				didYouMean(
					rawName,
					allowed.map((option) => `--${option}`),
				) ?? seeHelp,
			);
		}
		const valueName = OPTIONS[name as Option][1];
		if (valueName && (!value || (!inlineValue && value.startsWith("--"))))
			throw new CannotCheck(`${rawName} needs a value.`, `Write ${rawName} <${valueName}>.`);
		if (!valueName && value !== undefined) throw new CannotCheck(`${rawName} takes no value.`, seeHelp);
	}
	if (!flags.help && !flags.version && (operands.length < least || operands.length > most))
		throw new CannotCheck(`Usage: ${NAME} ${command} ${shape}`, seeHelp);
	const format = flags.json ? "json" : FORMATS.find((known) => known === (flags.format ?? "text"));
	if (!format) throw new CannotCheck(`There is no format "${flags.format}".`, `Choose one of: ${FORMATS.join(", ")}.`);
	return { command, isExplicit, operands, piArguments, flags, format, options: checkOptionsOf(flags) };
}

function checkOptionsOf(flags: Flags): CheckOptions {
	const timeout = flags.timeout === undefined ? undefined : Number(flags.timeout);
	if (timeout !== undefined && !(timeout > 0 && timeout <= 86_400))
		throw new CannotCheck(
			`--timeout ${flags.timeout} is not a number of seconds up to 86400.`,
			"Write --timeout 120, for example.",
		);
	const since = flags.since?.replace(/^v/, "").replace(/^\d+\.\d+$/, "$&.0");
	if (since !== undefined && !/^(0|[1-9]\d{0,8})(\.(0|[1-9]\d{0,8})){2}$/.test(since))
		throw new CannotCheck(`--since ${flags.since} is not a version.`, "Write --since 1.5.0, for example.");
	if (flags.static && flags.exercise)
		throw new CannotCheck("--exercise runs extension code, and --static forbids that.", "Drop one of them.");
	const failOn = FAILING_SEVERITIES.find((severity) => severity === flags["fail-on"]);
	if (flags["fail-on"] !== undefined && !failOn)
		throw new CannotCheck(
			`--fail-on ${flags["fail-on"]} is not a severity that can fail a check.`,
			"Write --fail-on error or --fail-on warning.",
		);
	const { pi, approve, types, exercise, strict, profile } = flags;
	const onProgress = (line: string): void => void process.stderr.write(`${line}\n`);
	return {
		pi,
		approve,
		static: flags.static,
		types,
		exercise,
		strict,
		failOn,
		profile,
		since,
		timeout,
		cache: !flags["no-cache"],
		onProgress,
	};
}
