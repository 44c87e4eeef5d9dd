// An import of a pi module that this pi's loader does not serve.
import { isEvaluated, type ResolvedImport } from "../../analysis/imports.ts";
import { Exposure } from "../../analysis/recovery.ts";
import { type Syntax, stringValue, wrapped } from "../../analysis/syntax.ts";
import type { Fault, Severity } from "../../model/finding.ts";
import { MODULES, memberOf, moduleName, PUBLISHED } from "../../model/surface.ts";
import { absenceOf, adviceFor, type SourceInput } from "./input.ts";

export const SEVERITY_BY_EXPOSURE: Record<Exposure, Severity> = {
	[Exposure.Surfaces]: "error",
	[Exposure.Swallowed]: "warning",
	[Exposure.Recovered]: "note",
	[Exposure.Unreachable]: "note",
};

export function* missingModule(input: SourceInput): Iterable<Fault> {
	const { usage, target } = input;
	for (const entry of usage.flow.program.imports) {
		if (entry.imported === "pi" && !memberOf(target.surface, MODULES, entry.specifier)) yield* unserved(input, entry);
	}
	yield* namedInStrings(input);
}

function* unserved(input: SourceInput, entry: ResolvedImport): Iterable<Fault> {
	const { usage, target, past } = input;
	const { specifier, literal, node } = entry;
	// A type-only import of a subpath is fine: the types are published even where the code is not served.
	const worst = isEvaluated(entry) ? usage.reach.exposureOf(node) : Exposure.Unreachable;
	if (worst === Exposure.Unreachable) return;
	const exposure = isOneOfSeveralTries(input, entry, worst) ? Exposure.Recovered : worst;
	const story = past.storyOf(MODULES, specifier);
	const absence =
		story.status === "unknown"
			? `pi ${target.version} does not serve ${specifier} to extensions`
			: absenceOf(specifier, story, target);
	const outcome = {
		[Exposure.Surfaces]: "The import throws.",
		[Exposure.Swallowed]: "The import fails, and the error is swallowed.",
		[Exposure.Recovered]: "A fallback takes over.",
	};
	yield {
		code: "missing-module",
		severity: SEVERITY_BY_EXPOSURE[exposure],
		evidence: "static",
		use: "import-value",
		symbol: specifier,
		location: literal.location,
		message: `${absence}. ${outcome[exposure]}`,
		...(story.status === "unknown"
			? { advice: "Import from the package's root, or add the package to the extension's own dependencies." }
			: adviceFor(input, MODULES, specifier, story)),
	};
}

/** An `import()` that is caught, or chosen or put aside for later, beside one of the same package that works. */
function isOneOfSeveralTries({ usage, target }: SourceInput, entry: ResolvedImport, exposure: Exposure): boolean {
	const packageOf = (specifier: string): string | undefined => moduleName(specifier).split("/")[0];
	const around = wrapped(entry.node).parent as Syntax;
	const isChosen = around.kind === "ternary_expression";
	const isPutAside =
		entry.node.text.startsWith("import") &&
		wrapped(entry.node) === entry.node &&
		/^(arrow_function|variable_declarator)$/.test(around.kind);
	const scope = isChosen ? around : around.closest(({ kind }) => kind === (isPutAside ? "statement_block" : "program"));
	return (
		!entry.statement &&
		(isChosen || isPutAside || exposure === Exposure.Swallowed) &&
		usage.flow.program.imports.some(
			({ node, specifier, statement }) =>
				!statement &&
				scope?.contains(node) &&
				packageOf(specifier) === packageOf(entry.specifier) &&
				memberOf(target.surface, MODULES, specifier),
		)
	);
}

/** Code that resolves pi's packages by hand names their entry points in plain strings. What it does with them cannot be told. */
function* namedInStrings({ usage, target, past }: SourceInput): Iterable<Fault> {
	const { files, imports } = usage.flow.program;
	for (const file of files) {
		for (const match of file.text.matchAll(/["']@(?:earendil-works|mariozechner)\/pi-[\w-]+\/[\w/-]+["']/g)) {
			const specifier = match[0].slice(1, -1);
			const story = memberOf(target.surface, PUBLISHED, moduleName(specifier))
				? undefined
				: past.storyOf(PUBLISHED, moduleName(specifier));
			const literal = story?.status === "removed" && file.root.descendantAt(match.index);
			if (
				!literal ||
				stringValue(literal) !== specifier ||
				imports.some((entry) => entry.literal === literal) ||
				!usage.reach.runs(literal)
			)
				continue;
			const isMarkedOptional = literal.parent?.parent?.children.some((entry) =>
				/^optional:\s*(true|!0)$/.test(entry.text),
			);
			yield {
				code: "missing-module",
				severity: isMarkedOptional ? "note" : "warning",
				evidence: "static",
				symbol: specifier,
				location: literal.location,
				message: `${absenceOf(specifier, story, target)}. Code that resolves it from this string fails.`,
				advice: "Drop it, or treat it as optional.",
				change: { kind: "removed", version: story.version },
			};
		}
	}
}
