// The files and packages that the extension imports, apart from pi's and Node's.

import { isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import type { Dependency } from "../../model/summary.ts";
import { isInNodeModules } from "../../util/paths.ts";
import { fileOf } from "../syntax/file.ts";
import { isEvaluated, type ResolvedImport } from "../syntax/imports.ts";
import type { Usage } from "../usage.ts";
import type { Sites } from "./sites.ts";

export function describeDependencies({ flow, routes }: Usage, sites: Sites): Dependency[] {
	// Once something is imported for certain, its other imports add nothing.
	const certain = new Set<string>();
	return flow.program.imports.flatMap((entry): Dependency[] => {
		const { specifier, imported, node, statement } = entry;
		if (imported === "pi" || imported === "unresolved" || isBuiltin(specifier)) return [];
		// An installed package is past publishing, which is all that asks.
		if (isInNodeModules(fileOf(node).path)) return [];
		const file = pathOf(entry);
		if (certain.has(file ?? specifier) || !isEvaluated(entry)) return [];
		const route = routes.of(node);
		if (routes.isPlain(route)) certain.add(file ?? specifier);
		return [{ site: sites.routed(node, route), specifier, isStatic: !!statement, file }];
	});
}

function pathOf({ specifier, imported, node }: ResolvedImport): string | undefined {
	if (typeof imported !== "string") return imported.path;
	return specifier.startsWith(".") ? resolve(dirname(fileOf(node).path), specifier) : undefined;
}
