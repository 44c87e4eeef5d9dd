// Reads what a pi install says about itself.
import { basename, join } from "node:path";
import lt from "semver/functions/lt.js";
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

/** Undefined where Bun runs it. */
export function nodeVersionOf({ runtime }: Host): string | undefined {
	return runtime ? runtime.nodeVersion : process.versions.node;
}

/** pi's `engines.node` is a plain lower bound. */
export function needsNewerNode(host: Host): boolean {
	const [oldest, present] = [/\d+\.\d+\.\d+/.exec(host.nodeRange ?? "")?.[0], nodeVersionOf(host)];
	return !!oldest && !!present && lt(present, oldest);
}

/** What this pi reads of its own as it runs. A binary has its themes and its package.json beside it. */
export function filesOf({ path, script, runtime }: Host): string[] {
	const beside = ["package.json", "theme", "assets", "export-html", "photon_rs_bg.wasm"];
	const own = script ? [path] : [path, ...beside.map((name) => join(path, "..", name))];
	return runtime ? [...own, runtime.path, join(runtime.path, "../../lib")] : own;
}
