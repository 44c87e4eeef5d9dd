// npm packages on disk.
import { join } from "node:path";
import type { Disk } from "./disk.ts";
import { upwards } from "./files.ts";

export interface Manifest {
	name?: string;
	version?: string;
	type?: string;
	main?: string;
	types?: string;
	bin?: string | Record<string, string>;
	exports?: unknown;
	imports?: unknown;
	repository?: string | { url?: string };
	engines?: { node?: string };
	dependencies?: Record<string, string>;
	devDependencies?: Record<string, string>;
	peerDependencies?: Record<string, string>;
	optionalDependencies?: Record<string, string>;
	pi?: { extensions?: string[] };
	piConfig?: { name?: string; configDir?: string };
}

export function manifestIn(disk: Disk, folder: string): Manifest | undefined {
	return disk.json<Manifest>(join(folder, "package.json"));
}

/** The nearest folder at or above `folder` that has a package.json. */
export function packageAround(disk: Disk, folder: string): string | undefined {
	for (const candidate of upwards(folder)) if (disk.isFile(join(candidate, "package.json"))) return candidate;
	return undefined;
}

/** The real folder of the package that code in `folder` gets under `name`. */
export function findPackage(disk: Disk, folder: string, name: string): string | undefined {
	for (const parent of upwards(folder)) {
		const candidate = join(parent, "node_modules", name);
		if (disk.isFile(join(candidate, "package.json"))) return disk.real(candidate);
	}
	return undefined;
}

/** Splits `@scope/name/sub` into `@scope/name` and `./sub`. */
export function splitSpecifier(specifier: string): [name: string, subpath: string] {
	const parts = specifier.split("/");
	const length = specifier.startsWith("@") ? 2 : 1;
	return [parts.slice(0, length).join("/"), [".", ...parts.slice(length)].join("/")];
}
