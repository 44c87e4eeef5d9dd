// Tells what an import gives an extension: more of its code, a module that pi serves, another library, or nothing.
import { isBuiltin } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isPiSpecifier } from "../../model/surface.ts";
import type { Disk } from "../../platform/disk.ts";
import { type Manifest, manifestIn, packageAround } from "../../platform/packages.ts";
import { fileAt, findInPackages, targetsOf } from "./lookup.ts";

const SCRIPT = /(?<!\.d)\.[cm]?[jt]sx?$/;
const PI_FAMILY = /^@(earendil-works|mariozechner)\/pi-/;

export type Resolution = { file: string } | "pi" | "opaque" | "unresolved";

/** `libraries` gains the folder of the installed package that the specifier leads into. */
export function resolveImport(
	disk: Disk,
	specifier: string,
	from: string,
	isServed = false,
	libraries = new Set<string>(),
): Resolution {
	const folder = dirname(from);
	if (specifier.startsWith("file:///")) return asScript(fileAt(disk, fileURLToPath(specifier)));
	if (/^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier)) return asScript(fileFrom(disk, specifier, from));
	if (isBuiltin(specifier) || /^\w+:/.test(specifier)) return "opaque";
	if (specifier.startsWith("#")) return throughImports(disk, specifier, folder, libraries);
	// An ES module in JavaScript is loaded by Node itself, and gets the copy that its package ships.
	if (isServed) return isNativeModule(disk, from) && findInPackages(disk, specifier, folder)?.file ? "opaque" : "pi";
	const resolution = fromPackage(disk, specifier, folder, libraries);
	// Why pi does not serve it is for the checks to say.
	return resolution === "unresolved" && (isPiSpecifier(specifier) || PI_FAMILY.test(specifier)) ? "pi" : resolution;
}

function asScript(file: string | undefined): Resolution {
	if (!file) return "unresolved";
	return SCRIPT.test(file) ? { file } : "opaque";
}

/** jiti also tries the importing file as if it were a folder, which forgives one `../` too many. */
function fileFrom(disk: Disk, specifier: string, from: string): string | undefined {
	const path = specifier.replace(/\?.*/, "");
	const forgiven = (): string | undefined => (path.startsWith("../") ? fileAt(disk, resolve(from, path)) : undefined);
	return fileAt(disk, resolve(dirname(from), path)) ?? forgiven();
}

/** A package that `imports` names comes from the disk, even one that pi serves under that name. */
function throughImports(disk: Disk, specifier: string, folder: string, libraries: Set<string>): Resolution {
	const root = packageAround(disk, folder);
	if (!root) return "unresolved";
	for (const target of targetsOf(manifestIn(disk, root) ?? {}, specifier)) {
		if (isBuiltin(target)) return "opaque";
		const path = join(root, target);
		const resolution = target.startsWith("./")
			? asScript(disk.isFile(path) ? disk.real(path) : undefined)
			: fromPackage(disk, target, root, libraries);
		if (resolution !== "unresolved") return resolution;
	}
	return "unresolved";
}

/** Only a package that is made for pi is followed. */
function fromPackage(disk: Disk, specifier: string, folder: string, libraries: Set<string>): Resolution {
	const { root, file } = findInPackages(disk, specifier, folder) ?? {};
	if (root) libraries.add(root);
	if (!file) return "unresolved";
	const isFollowed = root && !isPiSpecifier(specifier) && dependsOnPi(manifestIn(disk, root) ?? {});
	return isFollowed ? asScript(file) : "opaque";
}

function isNativeModule(disk: Disk, file: string): boolean {
	const root = file.endsWith(".js") ? packageAround(disk, dirname(file)) : undefined;
	return file.endsWith(".mjs") || (!!root && manifestIn(disk, root)?.type === "module");
}

function dependsOnPi({ dependencies, peerDependencies, devDependencies, pi }: Manifest): boolean {
	const names = Object.keys({ ...dependencies, ...peerDependencies, ...devDependencies });
	return !!pi || names.some((name) => isPiSpecifier(name) && !name.endsWith("typebox"));
}
