// The imports that depend on what a pi serves, and those that lead nowhere.
import type { Import } from "../../model/summary.ts";
import { isPiSpecifier, moduleName } from "../../model/surface.ts";
import type { Node } from "../syntax/file.ts";
import { isEvaluated, type Program, type ResolvedImport } from "../syntax/imports.ts";
import { closest, contains, enclosingFunction, entryValue, keyOf, memberOn, wrapped } from "../syntax/nodes.ts";
import type { Sites } from "./sites.ts";

export function describeImports({ imports, files }: Program, sites: Sites): Import[] {
	const lazy = imports.filter(({ statement, imported }) => !statement && imported === "pi");
	const real = imports.flatMap((entry): Import[] => {
		const { specifier, imported, statement, node, literal, hasOwnCopy } = entry;
		if (imported !== "pi" && imported !== "unresolved") return [];
		const siblings = statement
			? []
			: lazy.filter((other) => isTriedInstead(other, entry)).map((other) => other.specifier);
		const place = contains(node, literal) ? literal : node;
		return [
			{
				site: sites.of(node, place.start),
				specifier,
				kind: imported,
				isStatic: !!statement,
				isEvaluated: isEvaluated(entry),
				hasOwnCopy,
				siblings,
			},
		];
	});
	// Code that resolves pi's packages by hand names their entry points in plain strings.
	const literals = new Set(imports.map(({ literal }) => literal));
	const named = files
		.flatMap(({ strings }) => strings.filter((literal) => isSubpathOfPi(literal.value) && !literals.has(literal)))
		.map(
			(literal): Import => ({
				site: sites.of(literal),
				specifier: literal.value,
				kind: "named",
				isStatic: false,
				isEvaluated: true,
				siblings: [],
				...(isMarkedOptional(literal) && { isOptional: true }),
			}),
		);
	return [...real, ...named];
}

function isSubpathOfPi(text: string): boolean {
	return text[0] === "@" && isPiSpecifier(text) && moduleName(text).includes("/");
}

/** Of two imports of one package, one may be chosen, caught or put aside in favour of the other. */
function isTriedInstead(other: ResolvedImport, { node, specifier }: ResolvedImport): boolean {
	const packageOf = (name: string): string | undefined => moduleName(name).split("/")[0];
	const around = wrapped(node).parent as Node;
	const isPutAside =
		node.type === "ImportExpression" &&
		wrapped(node) === node &&
		(around.type === "ArrowFunctionExpression" || around.type === "VariableDeclarator");
	const isCaught = keyOf(memberOn(node)) === "catch" || !!closest(node, ({ type }) => type === "TryStatement");
	const scope =
		around.type === "ConditionalExpression"
			? around
			: isPutAside
				? closest(around, ({ type }) => type === "BlockStatement" || type === "Program")
				: isCaught
					? (enclosingFunction(node) ?? closest(node, ({ parent }) => !parent))
					: undefined;
	return other.node !== node && packageOf(other.specifier) === packageOf(specifier) && contains(scope, other.node);
}

function isMarkedOptional({ parent }: Node): boolean {
	const entries = parent?.parent?.type === "ObjectExpression" ? parent.parent.properties : [];
	const isTrue = (node: Node | undefined): boolean =>
		node?.type === "Literal"
			? node.value === true
			: node?.type === "UnaryExpression" && node.argument.type === "Literal" && !node.argument.value;
	return entries.some((entry) => keyOf(entry) === "optional" && isTrue(entryValue(entry)));
}
