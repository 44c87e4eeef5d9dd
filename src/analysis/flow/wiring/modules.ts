// How values cross files and namespaces: imports and exports, in both module systems.
import { MODULES } from "../../../model/surface.ts";
import { fileOf, type Node, type NodeOf, type SourceFile } from "../../syntax/file.ts";
import { isMarkedAsType, sourceOf } from "../../syntax/imports.ts";
import { keyOf, memberOn, stringValue } from "../../syntax/nodes.ts";
import { type Identifier, namesDeclaredBy } from "../../syntax/scopes.ts";
import type { Flow } from "../flow.ts";
import type { Slot, Value } from "../graph.ts";

/** What importing a file gives: its own exports, those of each `export *`, and whatever `module.exports` is set to. */
export function moduleSlot(flow: Flow, file: SourceFile): Slot {
	return flow.slotFor("module", file, (slot) => {
		flow.add(slot, flow.make("module", file.program));
		flow.onWanted(slot, () => wireCommonJs(flow, file));
	});
}

function wireCommonJs(flow: Flow, file: SourceFile): void {
	if (!flow.isFirst(file, "commonjs")) return;
	for (const mention of [...(file.members.get("exports") ?? []), ...(file.variables.get("exports") ?? [])]) {
		flow.wire(mention);
		flow.wire(memberOn(mention));
		flow.want(flow.slot(mention));
	}
}

export function connectImports(flow: Flow): void {
	const modules = flow.pi.ofType(MODULES);
	for (const { node, specifier, imported, statement } of flow.program.imports) {
		if (isMarkedAsType(statement)) continue;
		if (typeof imported !== "string") flow.edge(moduleSlot(flow, imported), flow.slot(node));
		else flow.add(flow.slot(node), (imported === "pi" && flow.pi.step(modules, specifier)) || flow.foreign);
		if (statement?.type === "ExportAllDeclaration" && !statement.exported)
			flow.edge(flow.slot(node), moduleSlot(flow, fileOf(node)));
	}
}

export function wireImport(flow: Flow, statement: NodeOf<"ImportDeclaration">): void {
	const source = flow.slot(statement.source);
	const imported = flow.importsByNode.get(statement.source)?.imported;
	for (const specifier of statement.specifiers) {
		const local = flow.slot(specifier.local);
		if (specifier.type === "ImportNamespaceSpecifier") flow.edge(source, local);
		else if (specifier.type === "ImportSpecifier") wireSpecifier(flow, statement.source, specifier, local);
		else wireDefault(flow, source, local, typeof imported === "string" ? undefined : imported);
	}
}

/** pi's loader gives the whole module where there is no default export. `export *` passes none on. */
export function wireDefault(flow: Flow, source: Slot, target: Slot, file: SourceFile | undefined): void {
	const isEsModule = !!file?.program.body.some(({ type }) => type.startsWith("Export"));
	flow.onWanted(target, () => flow.want(source));
	flow.watch(source, (value) => {
		if (isEsModule && value.node !== file?.program) return;
		if (value.kind === "module" || value.kind === "object") flow.edge(flow.field(value, "default"), target);
		if (!isEsModule) flow.add(target, value);
	});
}

function wireSpecifier(flow: Flow, source: Node, specifier: Node, target: Slot): void {
	const [name = "", imported] = [keyOf(specifier), flow.importsByNode.get(source)?.imported];
	if (isMarkedAsType(specifier)) return;
	if (name === "default" && typeof imported === "object")
		wireDefault(flow, flow.slot(source), flow.slot(specifier), imported);
	else flow.read(flow.slot(source), name, flow.slot(specifier));
	flow.edge(flow.slot(specifier), target);
}

/** Wires a file's or a namespace's exports once one of them is asked for. */
export function wireExports(flow: Flow, module: Value): void {
	const node = module.node as NodeOf<"Program" | "TSModuleBlock">;
	if (!flow.isFirst(node, "exports")) return;
	for (const statement of node.body) if (statement.type.includes("Export")) flow.wire(statement);
	if (node.type === "Program") wireCommonJs(flow, fileOf(node));
}

export function wireExport(
	flow: Flow,
	statement: Node,
	exportVariable: (flow: Flow, name: Identifier, to: Slot) => void,
): void {
	if (isMarkedAsType(statement)) return;
	const exported = (name: Node | string): Slot => {
		const key = typeof name === "string" ? name : name.type === "Identifier" ? name.name : (stringValue(name) ?? "");
		return flow.field(flow.make("module", statement.parent as Node), key);
	};
	const source = sourceOf(statement);
	if (statement.type === "TSExportAssignment")
		flow.edge(flow.slot(statement.expression), moduleSlot(flow, fileOf(statement)));
	else if (statement.type === "ExportDefaultDeclaration")
		flow.edge(flow.slot(statement.declaration), exported("default"));
	else if (statement.type === "ExportAllDeclaration" && statement.exported)
		flow.edge(flow.slot(source), exported(statement.exported));
	else if (statement.type === "ExportNamedDeclaration") {
		for (const name of namesDeclaredBy(statement)) exportVariable(flow, name, exported(name));
		for (const specifier of statement.specifiers) {
			if (source) wireSpecifier(flow, source, specifier, exported(specifier.exported));
			else flow.edge(flow.slot(specifier.local), exported(specifier.exported));
		}
	}
}
