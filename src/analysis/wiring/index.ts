// Picks the wiring rule for each kind of node.
import type { Flow, Wiring } from "../flow.ts";
import { enclosingFunction, isClass, isFunction, operandOf, type Syntax } from "../syntax.ts";
import { wireCall } from "./calls.ts";
import * as expressions from "./expressions.ts";
import { wireFunction, wireReturn } from "./functions.ts";
import { wireExport, wireExports, wireImport } from "./modules.ts";
import * as objects from "./objects.ts";

type Rule = (flow: Flow, node: Syntax) => void;

const wireParent: Rule = (flow, node) => flow.wire(node.parent);

const RULES: [kinds: string, rule: Rule][] = [
	[
		"identifier type_identifier shorthand_property_identifier shorthand_property_identifier_pattern",
		expressions.wireIdentifier,
	],
	["string template_string", expressions.wireString],
	["member_expression subscript_expression", expressions.wireMember],
	["binary_expression", expressions.wireBinary],
	["ternary_expression", expressions.wireTernary],
	["assignment_expression augmented_assignment_expression", expressions.wireAssignment],
	["variable_declarator", expressions.wireDeclarator],
	["for_in_statement", expressions.wireLoop],
	["object_pattern", expressions.wireObjectPattern],
	["array_pattern", expressions.wireArrayPattern],
	[
		"pair_pattern assignment_pattern object_assignment_pattern rest_pattern required_parameter optional_parameter",
		expressions.wireInnerPattern,
	],
	["spread_element", (flow, node) => flow.edge(flow.slot(node.children[0]), flow.slot(node))],
	["call_expression new_expression", wireCall],
	["object array enum_body", objects.wireLiteral],
	["enum_declaration", (flow, node) => flow.edge(flow.slot(node.field("body")), flow.slot(node.field("name")))],
	["object", objects.wireThisOfLiteral],
	["pair shorthand_property_identifier method_definition field_definition public_field_definition", objects.wireEntry],
	["this super", objects.wireThis],
	["import_statement", wireImport],
	["export_statement", (flow, node) => wireExport(flow, node, (binding) => expressions.variableSlot(flow, binding))],
	["return_statement", wireReturnStatement],
	// These only group the children of the node above them.
	[
		"arguments formal_parameters class_heritage extends_clause export_clause export_specifier namespace_export",
		wireParent,
	],
	["import_clause import_require_clause named_imports namespace_import import_specifier", wireParent],
];

const rulesByKind = new Map<string, Rule[]>();
for (const [kinds, rule] of RULES)
	for (const kind of kinds.split(" ")) rulesByKind.set(kind, [...(rulesByKind.get(kind) ?? []), rule]);

function wireReturnStatement(flow: Flow, node: Syntax): void {
	const [fn, returned] = [enclosingFunction(node), node.children[0]];
	if (fn && returned) wireReturn(flow, fn, returned);
}

export const wiring: Wiring = {
	node(flow, node) {
		const operand = operandOf(node);
		if (operand) flow.edge(flow.slot(operand), flow.slot(node));
		else if (isFunction(node)) wireFunction(flow, node);
		else if (isClass(node)) objects.wireClass(flow, node);
		for (const rule of rulesByKind.get(node.kind) ?? []) rule(flow, node);
	},
	field(flow, owner, name, slot) {
		(owner.kind === "module" ? wireExports : objects.wireField)(flow, owner, name, slot);
	},
};
