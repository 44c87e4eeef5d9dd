// Node imports this before pi. It marks the extensions that are left out as switched off, and changes no setting.
import { existsSync, realpathSync } from "node:fs";
import nodeModule from "node:module";
import { sep } from "node:path";
import { pathToFileURL } from "node:url";
import { FOR_PRELOAD, type ForPreload } from "./handover.ts";

type Resolve = (...args: unknown[]) => Promise<{ extensions: { path: string; enabled: boolean }[] }>;

/** The package manager's methods that list the configured extensions, and those of `-e`. */
const LISTINGS = ["resolve", "resolveExtensionSources"];

function real(path: string): string {
	return existsSync(path) ? realpathSync(path) : path;
}

async function leaveOut({ folder, paths, nodeOptions }: ForPreload): Promise<void> {
	const script = real(process.argv[1] ?? "");
	if (!script.startsWith(real(folder) + sep)) return;
	// What pi starts must not inherit any of this.
	delete process.env[FOR_PRELOAD];
	if (nodeOptions === undefined) delete process.env.NODE_OPTIONS;
	else process.env.NODE_OPTIONS = nodeOptions;

	nodeModule.enableCompileCache?.();
	// The index beside the script shares its classes, also where pi is bundled.
	const { DefaultPackageManager } = await import(new URL("index.js", pathToFileURL(script)).href);
	const leftOut = paths.map(real);
	for (const name of LISTINGS) {
		const original: Resolve = DefaultPackageManager.prototype[name];
		DefaultPackageManager.prototype[name] = async function (...args: unknown[]) {
			const resolved = await original.apply(this, args);
			for (const entry of resolved.extensions) if (leftOut.includes(real(entry.path))) entry.enabled = false;
			return resolved;
		};
	}
}

const given = process.env[FOR_PRELOAD];
if (given) await leaveOut(JSON.parse(given));
