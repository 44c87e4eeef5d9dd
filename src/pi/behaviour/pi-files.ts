// Code that counts on where pi keeps its own files.
import { piValuesIn } from "../../analysis/flow/pi-values.ts";
import { descendants, type Node, type SourceFile } from "../../analysis/syntax/file.ts";
import { importedAs } from "../../analysis/syntax/imports.ts";
import {
	type CallNode,
	callOf,
	closest,
	headOf,
	isCall,
	keyOf,
	stringValue,
	unwrap,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, globalName, resolved } from "../../analysis/syntax/scopes.ts";
import type { Match, Matcher, Rule, Usage } from "../../analysis/usage.ts";
import { isPiSpecifier } from "../../model/surface.ts";

/** From here on, `pi` runs one bundle and not the modules beside it. */
const BUNDLED = { code: "pi-files", version: "0.84.3" } as const;

const UNBUNDLED_MODULE = /(^|\/)(dist\/(core|modes)|modes\/interactive)\/[\w/-]+\.js$/;
const AGENT_FOLDER = /(^|\/)\.pi\/agent(\/|$)/;

export const PI_FILE_RULES: Rule[] = [
	{
		...BUNDLED,
		symbol: "dist",
		severity: "note",
		message:
			"pi runs as a bundle, so this file of its dist folder is a second copy that shares no state with the running pi.",
		advice: "Import from pi's package by its name.",
		match: inFiles((file) => pathsIn(file, UNBUNDLED_MODULE)),
	},
	{
		...BUNDLED,
		symbol: "dist",
		severity: "warning",
		message:
			"pi runs as a bundle, so this file of its dist folder is a second copy. A patch on its prototypes never runs.",
		advice: "Import the class from pi's package by its name, and patch that.",
		match: inFiles((file, usage) => (patchesOnlyCopies(file, usage) ? pathsIn(file, UNBUNDLED_MODULE) : [])),
	},
	{
		...BUNDLED,
		symbol: "resolve",
		severity: "warning",
		throws: true,
		message:
			"pi runs as a bundle and serves its packages from memory, so resolving one to a file throws, or finds another copy.",
		advice: "Import the package by its name. For its folder, use getPackageDir().",
		match: inFiles(({ members }, usage) =>
			(members.get("resolve") ?? [])
				.flatMap((member) => callOf(member) ?? [])
				.filter((call) => resolvesPi(usage, call)),
		),
	},
	{
		code: "fixed-agent-folder",
		symbol: ".pi/agent",
		severity: "note",
		message:
			"This path is fixed to ~/.pi/agent. A user who has moved that folder, or runs a fork, has these files elsewhere.",
		advice: "Use getAgentDir() from pi's package.",
		snippet: ['join(homedir(), ".pi", "agent", file)', "join(getAgentDir(), file)"],
		match: (usage) => {
			const asksPi = usage.flow.program.files.some(
				({ members, variables }) =>
					variables.has("getAgentDir") || members.has("getAgentDir") || members.has("PI_CODING_AGENT_DIR"),
			);
			return asksPi ? [] : inFiles(fixedAgentFolders)(usage);
		},
	},
];

function inFiles(find: (file: SourceFile, usage: Usage) => Node[]): Matcher {
	return (usage) => usage.flow.program.files.flatMap((file) => find(file, usage).map((node): Match => ({ node })));
}

/** A path as far as it is written out: in one string, a template, a sum, or the arguments of a call such as `join`. */
function pathText(node: Node): string {
	if (node.type === "TemplateLiteral") return node.quasis.map(({ value }) => value.cooked).join("*");
	if (node.type === "BinaryExpression") return pathText(node.left) + pathText(node.right);
	return isCall(node)
		? node.arguments.map((part) => stringValue(resolved(part)) ?? "*").join("/")
		: (stringValue(node) ?? "*");
}

/** The expressions that make a path, around each string that `isPart` of one. */
function pathsAround(file: SourceFile, part: RegExp): Node[] {
	const strings = file.strings.filter((node) => part.test(stringValue(node) ?? ""));
	return strings.map((node) => (isCall(node.parent) || node.parent?.type === "BinaryExpression" ? node.parent : node));
}

function pathsIn(file: SourceFile, pattern: RegExp): Node[] {
	const loadsLate = file.lazyImports.length > 0 || file.variables.has("require") || file.variables.has("createRequire");
	const paths = loadsLate ? [...pathsAround(file, /\.js$/), ...file.lazyImports.map(({ source }) => source)] : [];
	return paths.filter((path) => pattern.test(pathText(path)) && !/^[.@]/.test(pathText(path)));
}

/** Code that also patches the class which pi serves is written for both layouts. */
function patchesOnlyCopies({ members, strings }: SourceFile, { flow }: Usage): boolean {
	const classes = (members.get("prototype") ?? [])
		.map(({ object }) => unwrap(object))
		.filter((owner) => !globalName(owner));
	const isOwnClass = (owner: Node): boolean => !!bindingOf(owner)?.constant?.type.match(/^(Class|Function)/);
	const knowsTheBundle = strings.some((node) => /(^|\/)bundle(\/|$)/.test(stringValue(node) ?? ""));
	return (
		classes.some((owner) => !isOwnClass(owner)) &&
		!classes.some((owner) => piValuesIn(flow.slot(owner)).length > 0) &&
		!knowsTheBundle
	);
}

/** With a second argument, the code says where to look. */
function resolvesPi({ flow }: Usage, call: CallNode): boolean {
	const [specifier, options] = call.arguments;
	const isResolver =
		["import.meta.resolve", "require.resolve"].includes(globalName(call.callee) ?? "") || isOwnRequire(call);
	return isResolver && !options && flow.stringsOf(specifier).some((name) => isPiSpecifier(stringValue(name) ?? ""));
}

/** `createRequire(import.meta.url).resolve`, which looks beside the extension. */
function isOwnRequire(call: Node): boolean {
	const receiver = headOf(unwrap(headOf(call) ?? call));
	const made = receiver && resolved(receiver);
	return (
		isCall(made) &&
		importedAs(made.callee)?.[1] === "createRequire" &&
		globalName(made.arguments[0]) === "import.meta.url"
	);
}

function fixedAgentFolders(file: SourceFile): Node[] {
	const isHome = (node: Node): boolean =>
		(importedAs(node)?.[1] ?? keyOf(node)) === "homedir" || globalName(node) === "process.env.HOME";
	const homes = [
		...(file.variables.get("homedir") ?? []),
		...(file.members.get("homedir") ?? []),
		...(file.members.get("HOME") ?? []),
	];
	const templates = homes.flatMap((home) => closest(home, ({ type }) => type === "TemplateLiteral") ?? []);
	const startsAtHome = (path: Node): boolean =>
		descendants(path).some((part) => descendants(resolved(part)).some(isHome));
	return [...pathsAround(file, /(^|\/)\.pi(\/|$)/), ...templates].filter(
		(path) => AGENT_FOLDER.test(pathText(path)) && startsAtHome(path),
	);
}
