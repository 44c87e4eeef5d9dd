// Picks the wiring rule for each kind of node.
import type { Node } from "../../syntax/file.ts";
import { sourceOf } from "../../syntax/imports.ts";
import { enclosingFunction, isClass, isFunction, operandOf, unwrap } from "../../syntax/nodes.ts";
import { isTarget } from "../../syntax/scopes.ts";
import type { Flow, Wiring } from "../flow.ts";
import { wireCall } from "./calls.ts";
import * as classes from "./classes.ts";
import * as expressions from "./expressions.ts";
import { wireFunction, wireReturn } from "./functions.ts";
import { wireExport, wireExports, wireImport } from "./modules.ts";
import { wireContainer, wireEntry, wireField } from "./objects.ts";

function wireNode(flow: Flow, node: Node): unknown {
	const edge = (from: Node | null | undefined, to: Node | null): void => flow.edge(flow.slot(from), flow.slot(to));
	const operand = operandOf(node);
	if (operand) return isTarget(node) ? flow.wire(node.parent) : edge(operand, node);
	if (isFunction(node)) return wireFunction(flow, node);
	if (isClass(node)) return classes.wireClass(flow, node);
	switch (node.type) {
		case "Identifier":
			return expressions.wireIdentifier(flow, node);
		case "MemberExpression":
			return expressions.wireMember(flow, node);
		case "CallExpression":
		case "NewExpression":
			return wireCall(flow, node);
		case "Literal":
		case "TemplateLiteral":
			return expressions.wireLiteral(flow, node);
		case "BinaryExpression":
		case "TaggedTemplateExpression":
		case "YieldExpression":
			return expressions.wireForeign(flow, node);
		case "UnaryExpression":
			return node.operator !== "void" && expressions.wireForeign(flow, node);
		case "UpdateExpression":
			return expressions.wireForeign(flow, unwrap(node.argument));
		case "LogicalExpression":
			return expressions.wireLogical(flow, node);
		case "ConditionalExpression":
			return [edge(node.consequent, node), edge(node.alternate, node)];
		case "AssignmentExpression":
			return expressions.wireAssignment(flow, node, unwrap(node.left));
		case "VariableDeclarator":
			return node.init ? edge(node.init, node.id) : flow.wire(node.parent?.parent);
		case "ForOfStatement":
			return expressions.wireLoop(flow, node);
		case "ObjectPattern":
			return expressions.wireObjectPattern(flow, node);
		case "ArrayPattern":
			return expressions.wireArrayPattern(flow, node);
		case "AssignmentPattern":
			return expressions.wireDefaultValue(flow, node);
		case "RestElement":
			return edge(node, node.argument);
		case "SpreadElement":
			return edge(node.argument, node);
		case "ArrayExpression":
			return wireContainer(flow, node, "list", node.elements);
		case "ObjectExpression":
			return [wireContainer(flow, node, "object", node.properties), classes.wireThisOfLiteral(flow, node)];
		case "Property":
			if (node.parent?.type === "ObjectPattern") return edge(node, node.value);
			return wireEntry(flow, node, () => flow.make("object", node.parent as Node));
		case "MethodDefinition":
		case "PropertyDefinition":
			return classes.wireClassMember(flow, node);
		case "ThisExpression":
		case "Super":
			return classes.wireThis(flow, node);
		case "ReturnStatement": {
			const fn = enclosingFunction(node);
			return fn && node.argument && wireReturn(flow, fn, node.argument);
		}
		case "TSEnumDeclaration":
			return flow.make("object", node.body, flow.slot(node.id));
		case "TSModuleDeclaration":
			return node.body && flow.add(flow.slot(node.id), flow.make("module", node.body));
		case "TSModuleBlock":
			return flow.wire(node.parent);
		case "ImportDeclaration":
			return wireImport(flow, node);
		case "TSImportEqualsDeclaration":
			return edge(sourceOf(node), node.id);
		case "ExportNamedDeclaration":
		case "ExportDefaultDeclaration":
		case "ExportAllDeclaration":
		case "TSExportAssignment":
			return wireExport(flow, node, expressions.exportVariable);
		// These only group the children of the node above them.
		case "ImportSpecifier":
		case "ImportDefaultSpecifier":
		case "ImportNamespaceSpecifier":
		case "ExportSpecifier":
		case "TSExternalModuleReference":
		case "TSParameterProperty":
			return flow.wire(node.parent);
		default:
			return undefined;
	}
}

export const wiring: Wiring = {
	node: wireNode,
	field(flow, owner, name, slot) {
		if (owner.kind === "module") wireExports(flow, owner);
		else if (!wireField(flow, owner, name, slot) && isClass(owner.node)) classes.wireInherited(flow, owner, name, slot);
	},
};
