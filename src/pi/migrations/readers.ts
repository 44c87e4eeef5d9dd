// Whether pi is the only one to see a value. A rewrite would change it for the extension's own code too.
import { holdersOf, nameGivenTo } from "./bindings.ts";
import type { Hit } from "./hit.ts";
import { refuse } from "./refusal.ts";
import type { Source } from "./source.ts";
import {
	accessNamed,
	accessOn,
	calleeOf,
	callTaking,
	choiceAround,
	endOf,
	is,
	isAssigned,
	isField,
	isFunction,
	lastNameOf,
	type Node,
	startOf,
	unwrapped,
	valueIn,
} from "./syntax.ts";

/** Where the extension reads or assigns a property of this name, on any object. */
export function accessesTo(hit: Hit, name: string): Node[] {
	return hit
		.everywhere(name)
		.filter(
			(node) =>
				accessNamed(node) ||
				isField(node, "subscript_expression", "index") ||
				isField(node, "pair_pattern", "key") ||
				is(node, "shorthand_property_identifier_pattern"),
		);
}

function definesFunction(hit: Hit, name: string): boolean {
	return hit.everywhere(name).some((node) => {
		const [parent, access] = [node.parent(), accessNamed(node)];
		if (access) return isAssigned(access);
		if (isField(node, "pair", "key")) return isFunction(valueIn(parent));
		if (is(parent, "variable_declarator", "public_field_definition"))
			return isFunction(unwrapped(parent?.field("value")));
		return is(parent, "function_declaration", "method_definition");
	});
}

/** Whether a call goes to pi's function of one of these names, and to no namesake of the extension's own. */
export function isCallToPi(hit: Hit, call: Node | undefined, names: string[]): boolean {
	const name = call ? lastNameOf(calleeOf(call)) : "";
	return names.includes(name) && !definesFunction(hit, name);
}

/** Whether every way that the object's `key` can take ends in a call to pi. */
function goesOnlyTo(hit: Hit, source: Source, value: Node, key: string, receivers: string[]): boolean {
	const follow = (next: Node): boolean => goesOnlyTo(hit, source, next, key, receivers);
	const self = choiceAround(value);
	const [parent, call, access] = [self.parent(), callTaking(self), accessOn(self)];
	if (nameGivenTo(self)) return holdersOf(source, self).every((holder) => !leadsBackTo(self, holder) && follow(holder));
	if (is(parent, "spread_element") && is(parent?.parent(), "object")) return follow(parent?.parent() as Node);
	if (access) return lastNameOf(access) !== key;
	if (call && isCallToPi(hit, call, ["defineTool"])) return follow(call);
	return isCallToPi(hit, call, receivers);
}

/** A use that does not come after its variable's value may be part of a cycle. */
function leadsBackTo(value: Node, holder: Node): boolean {
	return startOf(holder) < endOf(value);
}

/** Refuses unless only pi can read `key` of this object. `receivers` are the functions of pi's that take it. */
export function requireOnlyPiReads(
	hit: Hit,
	object: Node,
	key: string,
	receivers: string[],
	source = hit.source,
): void {
	const accesses = accessesTo(hit, key);
	const readsItself = !!object.find(`this.${key}`);
	if (accesses.length === 0 || (!readsItself && goesOnlyTo(hit, source, object, key, receivers))) return;
	refuse(`The extension's own code may use this ${key} too.`);
}
