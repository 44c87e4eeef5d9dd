// How values pass through JavaScript's own library, and through the helpers that bundlers write.
import { ELEMENT } from "../../model/surface.ts";
import type { Flow } from "../flow.ts";
import { Slot, Value } from "../graph.ts";
import { bindingOf, isGlobal } from "../scopes.ts";
import {
	argumentsOf,
	calleeOf,
	isMember,
	keyNodeOf,
	keyOf,
	memberName,
	parametersOf,
	type Syntax,
	unwrap,
} from "../syntax.ts";
import { callBack, resultSlot } from "./functions.ts";
import { entriesOf } from "./objects.ts";

const RETURNS_ITS_ARGUMENTS = /^(Object\.(assign|freeze|seal|create)|Promise\.(resolve|all)|Array\.from)$/;
const RETURNS_ITS_RECEIVER = /^(bind|catch|finally)$/;
const STORES = /^(push|unshift|add|set)$/;
const RETURNS_AN_ELEMENT = /^(get|at|pop|shift|find|findLast|deref)$/;
const RETURNS_THE_LIST = /^(filter|slice|values|reverse|toReversed|sort|toSorted|concat)$/;
const VISITS_ELEMENTS = /^(forEach|map|flatMap|filter|find|findLast|findIndex|findLastIndex|some|every)$/;

export function wireLibraryCall(flow: Flow, call: Syntax, callee: Syntax): void {
	const args = argumentsOf(call);
	const self = flow.slot(call);
	if (call.kind === "new_expression" && isGlobal(callee, "Map", "Set", "WeakMap", "WeakSet")) {
		flow.onWanted(self, () => flow.make("list", call));
		if (callee.text === "Set") flow.edgeUnlessMissing(flow.slot(args[0]), self);
		else if (args[0]) {
			const entry = new Slot();
			flow.read(flow.slot(args[0]), ELEMENT, entry);
			flow.read(entry, "1", flow.field(flow.make("list", call), ELEMENT));
		}
	} else if (isMember(callee)) {
		const receiver = callee.field("object");
		if (isGlobal(receiver, "Object", "Promise", "Array") && RETURNS_ITS_ARGUMENTS.test(callee.text)) {
			for (const argument of args) flow.edgeUnlessMissing(flow.slot(argument), self);
			if (memberName(callee) === "assign")
				for (const argument of args.slice(1)) mergeInto(flow, flow.slot(args[0]), flow.slot(argument));
		} else if (isGlobal(receiver, "Object") && /^(keys|values|entries)$/.test(memberName(callee) ?? "")) {
			wireEnumeration(flow, call, memberName(callee) as string);
		} else wireMethod(flow, call, flow.slot(receiver), memberName(callee) ?? "");
	} else if (isModuleInterop(callee)) flow.edge(flow.slot(args[0]), self);
	else if (args.length === 2) wireGetters(flow, args[0] as Syntax, args[1] as Syntax);
}

/** `Object.keys`, `Object.values` and `Object.entries`. */
function wireEnumeration(flow: Flow, call: Syntax, part: string): void {
	const object = flow.slot(argumentsOf(call)[0]);
	flow.onWanted(flow.slot(call), () => {
		if (!flow.isFirst(call, "enumerated")) return;
		const elements = flow.field(flow.make("list", call), ELEMENT);
		const pair = flow.make("list", call.field("arguments") as Syntax);
		const [keys, values] = [flow.field(pair, "0"), flow.field(pair, "1")];
		if (part === "entries") flow.add(elements, pair);
		else flow.edge(part === "keys" ? keys : values, elements);
		flow.read(object, ELEMENT, values);
		flow.onWanted(keys, () => flow.want(object));
		flow.watch(object, (value) => {
			for (const entry of value.kind === "object" ? entriesOf(value) : []) {
				const [node, key] = [keyNodeOf(entry), keyOf(entry)];
				if (node && key !== undefined) flow.add(keys, new Value("string", node, key));
			}
		});
	});
}

/** After `Object.assign(target, source)`, whatever holds the target holds the source too. */
function mergeInto(flow: Flow, target: Slot, source: Slot): void {
	flow.onReached(source, () => flow.want(target));
	flow.watch(target, (value) => value.kind === "object" && flow.edge(source, flow.slot(value.node)));
}

function wireMethod(flow: Flow, call: Syntax, receiver: Slot, name: string): void {
	const args = argumentsOf(call);
	const self = flow.slot(call);
	// A function with bound arguments takes other parameters than the original.
	if (RETURNS_ITS_RECEIVER.test(name) && args.length < 2) flow.edge(receiver, self);
	if (name === "then" || name === "catch")
		callBack(flow, flow.slot(args[0]), name === "then" ? receiver : new Slot(), self);
	const isListMethod =
		STORES.test(name) || RETURNS_AN_ELEMENT.test(name) || RETURNS_THE_LIST.test(name) || VISITS_ELEMENTS.test(name);
	if (!isListMethod) return;
	const lists = new Slot();
	flow.onWanted(lists, () => flow.want(receiver));
	flow.watch(receiver, (value) => isList(value) && flow.add(lists, value));
	if (STORES.test(name)) flow.write(lists, ELEMENT, flow.slot(args.at(-1)));
	if (RETURNS_AN_ELEMENT.test(name)) flow.read(lists, ELEMENT, self);
	if (RETURNS_THE_LIST.test(name)) flow.edge(lists, self);
	if (VISITS_ELEMENTS.test(name)) {
		const element = new Slot();
		flow.read(lists, ELEMENT, element);
		callBack(flow, flow.slot(args[0]), element, new Slot());
	}
}

function isList({ kind, name }: Value): boolean {
	return kind === "list" || (kind === "pi" && name.endsWith("[]"));
}

/** A helper that adapts one module system to the other. Whatever a minifier calls it, it sets or tests `__esModule`. */
function isModuleInterop(callee: Syntax): boolean {
	if (callee.kind !== "identifier" || !callee.file.mentions("__esModule")) return false;
	const declaration = bindingOf(callee)?.declarations[0]?.parent;
	return !!declaration && declaration.end - declaration.start < 1500 && declaration.text.includes("__esModule");
}

/** A bundler turns a module into `helper(exports, { name: () => value })`, which defines a getter for each name. */
function wireGetters(flow: Flow, target: Syntax, getters: Syntax): void {
	const isGetter = (entry: Syntax): boolean => {
		const getter = entry.field("value");
		return (
			getter?.kind === "arrow_function" &&
			parametersOf(getter).length === 0 &&
			getter.field("body")?.kind === "identifier"
		);
	};
	const isTopLevel =
		getters.parent?.parent?.closest((node) => node.kind === "arguments" || node.kind === "variable_declarator") ===
		undefined;
	if (getters.kind !== "object" || !isTopLevel || !getters.children.every(isGetter)) return;
	for (const entry of getters.children)
		flow.write(flow.slot(target), keyOf(entry) ?? "", resultSlot(flow, entry.field("value") as Syntax));
}

export interface Invocation {
	callee: Syntax;
	args: Syntax[];
	/** The position of the argument that is a list of the rest. */
	spreadAt?: number;
}

/** For `fn.call(self, …)`, `fn.apply(self, list)` and `fn.bind(self, …)`: the function and its real arguments. */
export function indirectCall(call: Syntax): Invocation | undefined {
	const member = unwrap(calleeOf(call) ?? call);
	const [name, callee] = isMember(member) ? [memberName(member), member.field("object")] : [];
	const args = argumentsOf(call).slice(1);
	if (callee && name === "apply") return { callee, args, spreadAt: 0 };
	return callee && (name === "call" || (name === "bind" && args.length > 0)) ? { callee, args } : undefined;
}
