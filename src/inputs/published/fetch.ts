// Puts a release of a package into the cache, once, and runs none of its scripts.
// Its files and its dependencies come separately, because the files alone rule out most releases that do not work.
import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { CannotCheck } from "../../model/errors.ts";
import type { PackageSource } from "../../model/package-source.ts";
import { cacheFolder, digest, makePrivateFolder } from "../../platform/cache.ts";
import { trimPackages } from "../../platform/cache-limits.ts";
import { withScratchFolder } from "../../platform/cleanup.ts";
import { Disk } from "../../platform/disk.ts";
import { isInside } from "../../platform/files.ts";
import { npm } from "../../platform/npm.ts";
import { type Manifest, manifestIn } from "../../platform/packages.ts";
import { run } from "../../platform/run.ts";
import { ownFile } from "../../platform/self.ts";
import { checkOut } from "./git.ts";
import type { Release } from "./releases.ts";

const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall"];
const BUILD_SCRIPTS = ["prepublish", "preprepare", "prepare", "postprepare"];

interface Lock {
	packages?: Record<string, { hasInstallScript?: boolean; resolved?: string }>;
}

/** Returns the package's folder. It lies in a node_modules, as an installed package does. */
export async function fetchFiles(release: Release): Promise<string> {
	const files = join(rootOf(release), "files");
	const place = join("node_modules", folderNameOf(release.source));
	await once(files, async (staging) => {
		const folder = join(staging, "made", place);
		mkdirSync(folder, { recursive: true });
		if (release.source.kind === "git") await checkOut(release.source.url, release.id, folder);
		else await unpack(await tarballOf(release, staging), folder);
		const manifest = join(folder, "package.json");
		if (!readdirSync(folder).includes("package.json")) writeFileSync(manifest, "{}");
		return join(staging, "made");
	});
	return join(files, place);
}

/** The package with its dependencies, and whether a real install would have run a script. */
export async function fetchWhole(release: Release): Promise<{ folder: string; lacksScripts: boolean }> {
	const folder = await fetchFiles(release);
	const manifest = manifestIn(new Disk(), folder) ?? {};
	const modules = join(rootOf(release), "node_modules");
	await once(modules, async (staging) => {
		mkdirSync(join(staging, "node_modules"));
		await installDependencies(manifest, folder, staging);
		return join(staging, "node_modules");
	});
	return { folder, lacksScripts: hasScripts(release.source, manifest, folder) || dependenciesHaveScripts(modules) };
}

function rootOf({ source, id }: Release): string {
	const origin = source.kind === "git" ? source.url : folderNameOf(source);
	return join(cacheFolder(), "packages", digest(JSON.stringify([source.kind, origin, id])).slice(0, 16));
}

function folderNameOf(source: PackageSource): string {
	if (source.kind === "npm") return source.name;
	const name = basename(source.kind === "git" ? source.url : source.location).replace(/\.(git|tgz|tar|tar\.gz)$/, "");
	return name.replace(/^\W|[^\w.-]/g, "_") || "package";
}

/** `make` returns the folder that it has filled. That appears at `target` whole or not at all. */
async function once(target: string, make: (staging: string) => Promise<string>): Promise<void> {
	const root = dirname(target);
	makePrivateFolder(root);
	// The cache drops the packages that were used longest ago.
	utimesSync(root, new Date(), new Date());
	if (existsSync(target)) return;
	await withScratchFolder(async (staging) => {
		const made = await make(staging);
		try {
			renameSync(made, target);
		} catch (error) {
			// Another run may have fetched the same release first.
			if (!existsSync(target)) throw error;
		}
	}, root);
	trimPackages();
}

async function tarballOf({ source, id }: Release, staging: string): Promise<string> {
	const spec = source.kind === "tarball" ? source.location : `${folderNameOf(source)}@${id}`;
	if (source.kind === "tarball" && !/^https?:/.test(spec)) copyFileSync(spec, join(staging, "package.tgz"));
	else {
		writeFileSync(join(staging, "package.json"), "{}");
		const flags = ["--ignore-scripts", "--pack-destination", staging];
		await npm(["pack", ...flags, "--", spec], staging, `Could not download ${spec}`);
	}
	return join(staging, readdirSync(staging).find((name) => name.endsWith(".tgz")) ?? "");
}

async function unpack(tarball: string, folder: string): Promise<void> {
	const args = ["-xf", `./${basename(tarball)}`, "-C", folder, "--strip-components=1", "--no-same-owner"];
	const { status, stderr } = await run("tar", args, { cwd: dirname(tarball) });
	if (status !== 0)
		throw new CannotCheck(
			`Could not unpack ${basename(folder)}: ${stderr.trim().split("\n")[0]}`,
			"Give a tarball as `npm pack` writes it.",
		);
}

/** npm never works in the package's own folder, whose .npmrc and links are a stranger's. */
async function installDependencies(manifest: Manifest, folder: string, staging: string): Promise<void> {
	const dependencies = toInstall(manifest.dependencies, folder);
	const optionalDependencies = toInstall(manifest.optionalDependencies, folder);
	if (Object.keys({ ...dependencies, ...optionalDependencies }).length === 0) return;
	writeFileSync(join(staging, "package.json"), JSON.stringify({ private: true, dependencies, optionalDependencies }));
	const guard = pathToFileURL(ownFile("dist/inputs/published/no-scripts.js"));
	const env = { ...process.env, NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --import=${guard}` };
	// As pi does, it leaves out the peers.
	const args = ["install", "--ignore-scripts", "--legacy-peer-deps", "--install-links"];
	await npm(args, staging, `Could not install the dependencies of ${basename(folder)}`, env);
}

/** Those that the package does not bundle. A folder counts only where it is the package's own. */
function toInstall(listed: Record<string, string> | undefined, folder: string): Record<string, string> {
	const unbundled = Object.entries({ ...listed }).filter(([name]) => !existsSync(join(folder, "node_modules", name)));
	return Object.fromEntries(
		unbundled.flatMap(([name, spec]) => {
			if (!/^(file:|link:|workspace:|[.~]*\/)/.test(spec)) return [[name, spec]];
			const path = resolve(folder, spec.replace(/^\w+:/, ""));
			return isInside(folder, path) && existsSync(path) ? [[name, `file:${path}`]] : [];
		}),
	);
}

function hasScripts({ kind }: PackageSource, manifest: Manifest, folder: string): boolean {
	const { scripts = {}, workspaces } = manifest as { scripts?: Record<string, string>; workspaces?: unknown };
	// pi runs `npm install` inside a clone, which builds it and links its workspaces.
	const names = kind === "git" ? [...INSTALL_SCRIPTS, ...BUILD_SCRIPTS] : INSTALL_SCRIPTS;
	const linksWorkspaces = kind === "git" && !!workspaces;
	return names.some((name) => scripts?.[name]) || linksWorkspaces || existsSync(join(folder, "binding.gyp"));
}

function dependenciesHaveScripts(modules: string): boolean {
	const { packages = {} } = new Disk().json<Lock>(join(modules, ".package-lock.json")) ?? {};
	return Object.values(packages).some(
		({ hasInstallScript, resolved }) => hasInstallScript || resolved?.startsWith("git"),
	);
}
