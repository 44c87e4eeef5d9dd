// How values cross files: imports and exports, in both module systems.
import { MODULES, memberOf } from "../../model/surface.ts";
import type { Flow } from "../flow.ts";
import type { Slot, Value } from "../graph.ts";
import { isMarkedAsType } from "../imports.ts";
import { type Binding, bindingOf, namesDeclaredBy, variablesOf } from "../scopes.ts";
import { type SourceFile, type Syntax, stringValue } from "../syntax.ts";

/** What importing a file gives: its own exports, those of each `export *`, and whatever `module.exports` is set to. */
export function moduleSlot(flow: Flow, file: SourceFile): Slot {
	return flow.slotFor("module", file, (slot) => {
		flow.add(slot, moduleOf(flow, file));
		flow.onWanted(slot, () => {
			for (const mention of file.occurrences("exports"))
				if (mention.parent?.kind === "member_expression") flow.wire(mention.parent);
		});
	});
}

function moduleOf(flow: Flow, file: SourceFile): Value {
	return flow.make("module", file.root);
}

export function connectImports(flow: Flow): void {
	for (const { node, specifier, imported, statement } of flow.program.imports) {
		if (statement && isMarkedAsType(statement)) continue;
		if (imported === "pi") flow.addPi(flow.slot(node), memberOf(flow.surface, MODULES, specifier)?.to);
		else if (typeof imported !== "string") flow.edge(moduleSlot(flow, imported), flow.slot(node));
		const exportsAll = statement?.kind === "export_statement" && statement.children.length === 1;
		if (exportsAll) flow.edge(flow.slot(node), moduleSlot(flow, node.file));
	}
}

export function wireImport(flow: Flow, statement: Syntax): void {
	const source = flow.slot(statement.field("source") ?? statement.children[0]?.field("source"));
	const clause = statement.children[0];
	for (const part of clause?.kind === "string" ? [] : (clause?.children ?? [])) {
		if (part.kind === "named_imports")
			for (const specifier of part.children)
				wireSpecifier(flow, source, specifier, flow.slot(specifier.field("alias") ?? specifier.field("name")));
		else if (part.kind === "namespace_import") flow.edge(source, flow.slot(part.children[0]));
		else if (part.kind === "identifier") wireDefault(flow, source, flow.slot(part));
	}
}

/** pi's loader gives the whole module where there is no default export. */
export function wireDefault(flow: Flow, source: Slot, target: Slot): void {
	flow.onWanted(target, () => flow.want(source));
	flow.watch(source, (value) => {
		if (value.kind === "module" || value.kind === "object") flow.edge(flow.field(value, "default"), target);
		if (value.kind !== "module" || !/\bexport\s+default\b|\bas\s+default\b/.test(value.node?.file.text ?? ""))
			flow.add(target, value);
	});
}

function nameIn(specifier: Syntax, field: string): string {
	const name = specifier.field(field) ?? specifier.field("name");
	return stringValue(name) ?? name?.text ?? "";
}

function wireSpecifier(flow: Flow, source: Slot, specifier: Syntax, target: Slot): void {
	if (isMarkedAsType(specifier)) return;
	flow.read(source, nameIn(specifier, "name"), flow.slot(specifier));
	flow.edge(flow.slot(specifier), target);
}

export function wireExports(flow: Flow, module: Value, name: string, slot: Slot): void {
	const { file } = module.node as Syntax;
	if (flow.isFirst(file, "exports"))
		for (const statement of file.root.children) if (statement.kind === "export_statement") flow.wire(statement);
	// `exports.name = …` is found by following the module.
	flow.onWanted(slot, () => file.mentions("exports.") && file.mentions(`exports.${name}`) && flow.activate(module));
	if (flow.isFirst(file, "commonjs")) for (const mention of file.occurrences("exports")) flow.wire(mention);
}

export function wireExport(flow: Flow, statement: Syntax, variable: (binding: Binding) => Slot): void {
	if (isMarkedAsType(statement)) return;
	const exported = (name: string): Slot => flow.field(moduleOf(flow, statement.file), name);
	const [declaration, source] = [statement.field("declaration"), statement.field("source")];
	const isDefault = /^export\s+default\b|^export\s*=/.test(statement.text.slice(0, 30));
	if (declaration) {
		for (const name of declaration.kind === "variable_declaration"
			? variablesOf(declaration)
			: namesDeclaredBy(declaration)) {
			const binding = bindingOf(name);
			if (binding) flow.edge(variable(binding), exported(isDefault ? "default" : binding.name));
		}
	} else if (isDefault) flow.edge(flow.slot(statement.children.at(-1)), exported("default"));
	for (const clause of declaration ? [] : statement.children) {
		if (clause.kind === "namespace_export") flow.edge(flow.slot(source), exported(clause.children[0]?.text ?? ""));
		for (const specifier of clause.kind === "export_clause" ? clause.children : []) {
			if (source) wireSpecifier(flow, flow.slot(source), specifier, exported(nameIn(specifier, "alias")));
			else flow.edge(flow.slot(specifier.field("name")), exported(nameIn(specifier, "alias")));
		}
	}
}
