// Type-checks extensions against a pi's published types, with no tsconfig of their own.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { CannotCheck } from "../model/errors.ts";
import type { Location } from "../model/finding.ts";
import type { Host } from "../model/host.ts";
import { moduleName } from "../model/surface.ts";
import { withScratchFolder } from "../platform/cleanup.ts";
import type { Disk } from "../platform/disk.ts";
import { findPackage } from "../platform/packages.ts";
import { run } from "../platform/run.ts";
import { typesFileOf } from "./surface/install.ts";

export interface TypeProblem {
	location: Location;
	code: string;
	message: string;
}

const OPTIONS = {
	noEmit: true,
	strict: false,
	// Without it a union such as `{ ok: true } | { ok: false; error }` does not narrow.
	strictNullChecks: true,
	// Without it `let model = null` can never hold anything else. Its own errors are left out.
	noImplicitAny: true,
	skipLibCheck: true,
	allowJs: true,
	target: "esnext",
	module: "preserve",
	moduleResolution: "bundler",
	allowImportingTsExtensions: true,
};

/** An implicit `any`, or the use of an `unknown`: the compiler lacks a type, and has found no mismatch. */
const LACKS_A_TYPE = /^TS(7\d{3}|18046|2571)$/;

/** The errors that pi's types cause: those that go away when everything from pi is `any`. */
export async function typeProblems(
	disk: Disk,
	host: Host,
	specifiers: string[],
	entries: string[],
): Promise<TypeProblem[]> {
	const nodeTypes = findPackage(disk, host.path, "@types/node");
	const common = { ...OPTIONS, types: nodeTypes ? ["node"] : [], typeRoots: nodeTypes ? [dirname(nodeTypes)] : [] };
	return withScratchFolder(async (scratch) => {
		// Importing from a file that is no module gives `any`.
		const nothing = join(scratch, "nothing.d.ts");
		writeFileSync(nothing, "");
		const check = (name: string, fileOf: (specifier: string) => string | undefined): Promise<TypeProblem[]> => {
			const paths = Object.fromEntries(specifiers.map((specifier) => [specifier, [fileOf(specifier) ?? nothing]]));
			writeFileSync(join(scratch, name), JSON.stringify({ compilerOptions: { ...common, paths }, files: entries }));
			return tsc(name, scratch);
		};
		const piAi = servedPiAi(disk, host, scratch);
		const typesOf = (module: string): string | undefined =>
			/^pi-ai(\/compat)?$/.test(module) ? piAi : typesFileOf(disk, host, module);
		const [typed, untyped] = await Promise.all([
			check("typed.json", (specifier) => typesOf(moduleName(specifier))),
			check("untyped.json", () => undefined),
		]);
		const keyOf = ({ location, code }: TypeProblem): string => JSON.stringify([location, code]);
		const anyway = new Set(untyped.map(keyOf));
		return typed.filter((problem) => !anyway.has(keyOf(problem)) && !LACKS_A_TYPE.test(problem.code));
	});
}

/** The types of the pi-ai that pi's loader hands out, which is more than the package's own root. */
function servedPiAi(disk: Disk, host: Host, scratch: string): string | undefined {
	const published = typesFileOf(disk, host, "pi-ai/compat") ?? typesFileOf(disk, host, "pi-ai");
	const view = join(host.path, "dist/core/extensions/pi-ai-extension-view.d.ts");
	if (!published || !disk.isFile(view)) return published;
	// The view builds on the published entry point, whose name it takes over here.
	const copy = join(scratch, "pi-ai.d.ts");
	writeFileSync(
		copy,
		disk.text(view).replace(/"@[\w-]+\/pi-ai\/compat"/g, () => JSON.stringify(published)),
	);
	return copy;
}

async function tsc(project: string, cwd: string): Promise<TypeProblem[]> {
	const compiler = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc");
	const { status, stdout, stderr } = await run(process.execPath, [compiler, "-p", project, "--pretty", "false"], {
		cwd,
	});
	const problems = [...stdout.matchAll(/^(.+?)\((\d+),(\d+)\): error (TS\d+): (.*(?:\n .*)*)/gm)];
	if (status !== 0 && problems.length === 0)
		throw new CannotCheck(`The type check could not run: ${(stdout + stderr).trim()}`, "Run without --types.");
	return problems.map(([, file = "", line, column, code = "", message = ""]) => ({
		location: { file: resolve(cwd, file), line: Number(line), column: Number(column) },
		code,
		message,
	}));
}
