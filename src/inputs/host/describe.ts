// Reads what a pi install says about itself.
import { basename, join } from "node:path";
import { type Host, OLD_PI_PACKAGE, PI_PACKAGE } from "../../model/host.ts";
import type { Disk } from "../../platform/disk.ts";
import { findPackage, type Manifest, manifestIn } from "../../platform/packages.ts";
import { installationOf } from "./installation.ts";

/** The names that a fork changes. */
export function identityOf(manifest: Manifest | undefined): Pick<Host, "name" | "appName" | "configDir"> {
	const { name = "pi", configDir = ".pi" } = manifest?.piConfig ?? {};
	return { name: manifest?.name ?? PI_PACKAGE, appName: name, configDir };
}

/** The pi, or fork of pi, whose package folder this is. */
export function hostInFolder(disk: Disk, folder: string): Host | undefined {
	const manifest = manifestIn(disk, folder);
	if (!manifest?.version || !manifest.bin) return undefined;
	if (!manifest.piConfig && basename(manifest.name ?? "") !== basename(PI_PACKAGE)) return undefined;
	const identity = identityOf(manifest);
	const { bin } = manifest;
	const script = join(folder, typeof bin === "string" ? bin : (bin[identity.appName] ?? Object.values(bin)[0] ?? ""));
	if (!disk.isFile(script)) return undefined;
	const { version, engines } = manifest;
	const host = { ...identity, version, path: folder, script, nodeRange: engines?.node };
	return { ...host, command: [process.execPath, script], installation: installationOf(disk, host) };
}

/** The pi that code in `folder` depends on, under either of its names. */
export function dependencyOf(disk: Disk, folder: string): string | undefined {
	return findPackage(disk, folder, PI_PACKAGE) ?? findPackage(disk, folder, OLD_PI_PACKAGE);
}
