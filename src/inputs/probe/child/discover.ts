// Asks pi's package manager what it would load. Installs nothing, and takes no lock in the user's folders.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Entry, Scope } from "../../../model/extension.ts";
import type { DiscoverRequest, Tasks } from "../protocol.ts";
import type { Pi, Resolved } from "./pi.ts";

export async function discover(pi: Pi, request: DiscoverRequest): Promise<Tasks["discover"]["result"]> {
	// Behind a wrapper, only this process knows which binary it is.
	const consulted = new Set([process.execPath]);
	const restoreFs = recordFileAccess(consulted);
	// Offline, pi does not name missing packages. Its `npm root -g` would write into the home folder.
	const restoreEnvironment = overrideEnvironment({
		PI_OFFLINE: "",
		npm_config_cache: tmpdir(),
		npm_config_logs_max: "0",
		npm_config_update_notifier: "false",
	});
	try {
		const { cwd, agentDir, configured, paths, builtInExtensions: builtinExtensions } = request;
		const settingsManager = pi.SettingsManager.fromStorage(
			{ withLock: (scope, read) => read(settingsText(request, scope)) },
			{ projectTrusted: configured !== "user" },
		);
		const packages = new pi.DefaultPackageManager({ cwd, agentDir, settingsManager, builtinExtensions });
		const missingPackages: string[] = [];
		const skip = async (source: string): Promise<"skip"> => {
			missingPackages.push(source);
			return "skip";
		};
		const named = (await packages.resolveExtensionSources(paths, { temporary: true })).extensions.map(toEntry);
		const found = configured === "none" ? [] : (await packages.resolve(skip)).extensions.map(toEntry);
		const isBuiltIn = (entry: Entry): boolean => entry.path.startsWith("builtin:");
		// A pi from before trust lists the project whatever it is told.
		const files = found.filter((entry) => !isBuiltIn(entry) && (configured !== "user" || entry.scope === "user"));
		return {
			entries: [...named, ...files],
			builtIns: found.filter((entry) => isBuiltIn(entry) && entry.enabled).map((entry) => entry.path),
			missingPackages,
			settingsErrors: settingsManager
				.drainErrors()
				.map(({ scope, error }) => `${settingsFile(request, scope)}: ${error.message}`),
			consulted: [...consulted],
		};
	} finally {
		restoreEnvironment();
		restoreFs();
	}
}

function toEntry({ path, enabled, metadata }: Resolved["extensions"][number]): Entry {
	const scope = metadata.scope === "temporary" ? "path" : (metadata.scope as Scope);
	const isPackage = metadata.origin === "package" && scope !== "path";
	return { path, enabled, scope, ...(isPackage && { source: metadata.source, packageRoot: metadata.baseDir }) };
}

function settingsFile({ agentDir, cwd, configDir }: DiscoverRequest, scope: string): string {
	return join(scope === "global" ? agentDir : join(cwd, configDir), "settings.json");
}

function settingsText(request: DiscoverRequest, scope: string): string | undefined {
	const { configured } = request;
	const file = settingsFile(request, scope);
	if (configured === "none" || (scope !== "global" && configured === "user") || !fs.existsSync(file)) return undefined;
	const text = fs.readFileSync(file, "utf8");
	if (scope === "global" || configured === "all") return text;
	try {
		const { extensions, packages } = JSON.parse(text.trimStart());
		return JSON.stringify({ extensions, packages });
	} catch {
		// pi fails on it too, and says why.
		return text;
	}
}

function overrideEnvironment(values: Record<string, string>): () => void {
	const before = { ...process.env };
	Object.assign(process.env, values);
	return () => {
		for (const name of Object.keys(values)) {
			if (name in before) process.env[name] = before[name];
			else delete process.env[name];
		}
	};
}

/** Notes every path that pi looks at, so that the doctor knows when this answer is out of date. */
function recordFileAccess(consulted: Set<string>): () => void {
	const functions = fs as unknown as Record<string, (path: string, options?: { cwd?: string }) => unknown>;
	const originals = ["existsSync", "statSync", "readFileSync", "readdirSync", "globSync"].map(
		(name) => [name, functions[name]] as const,
	);
	for (const [name, original] of originals) {
		if (!original) continue;
		functions[name] = (path, options) => {
			if (name === "globSync") {
				for (const folder of foldersSearched(String(path), options?.cwd ?? ".", original)) consulted.add(`${folder}/`);
			} else if (typeof path === "string" && !path.endsWith(".md"))
				consulted.add(resolve(path) + (name === "readdirSync" ? "/" : ""));
			return original(path, options);
		};
	}
	syncBuiltinESMExports();
	return () => {
		for (const [name, original] of originals) if (original) functions[name] = original;
		syncBuiltinESMExports();
	};
}

function foldersSearched(
	pattern: string,
	cwd: string,
	glob: (pattern: string, options: { cwd: string }) => unknown,
): string[] {
	const parent = dirname(pattern);
	if (parent === "." || parent === pattern) return [resolve(cwd)];
	return [
		...(glob(parent, { cwd }) as string[]).map((match) => resolve(cwd, match)),
		...foldersSearched(parent, cwd, glob),
	];
}
