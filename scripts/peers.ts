// What the accuracy and speed scripts share: published packages, a safe way to run them, and the two tools that the doctor is compared with.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { hostInFolder } from "../src/inputs/host/describe.ts";
import { downloadPi } from "../src/inputs/host/download.ts";
import { typesFileOf } from "../src/inputs/surface/install.ts";
import { shippedHistory } from "../src/inputs/surface/target.ts";
import type { Host } from "../src/model/host.ts";
import { MODULES, moduleName } from "../src/model/surface.ts";
import { Disk } from "../src/platform/disk.ts";
import { ownFile } from "../src/platform/self.ts";

export const DOCTOR = ownFile("dist/cli/main.js");
const STORE = ownFile(".tools/packages");
process.env.XDG_CACHE_HOME = ownFile(".tools/cache");

const SCRATCH = mkdtempSync(join(tmpdir(), "pi-doctor-measure-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

export function scratchFolder(): string {
	return mkdtempSync(join(SCRATCH, "run-"));
}

export async function hostOf(version: string): Promise<Host> {
	return hostInFolder(new Disk(), await downloadPi(version, console.error)) as Host;
}

/** The folder of a published package, installed once and as pi installs it, but without its scripts. */
export function packageFolder(name: string, version: string): string {
	const root = join(STORE, `ext-${name.replace("/", "+")}@${version}`);
	if (!existsSync(root)) {
		console.error(`Installing ${name}@${version}`);
		mkdirSync(STORE, { recursive: true });
		const staging = mkdtempSync(join(STORE, ".staging-"));
		const flags = ["--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund", "--loglevel=error"];
		execFileSync("npm", ["install", `${name}@${version}`, "--prefix", staging, ...flags], {
			stdio: ["ignore", "ignore", "inherit"],
		});
		renameSync(staging, root);
	}
	return realpathSync(join(root, "node_modules", name));
}

/** These scripts run other people's code, so they leave the network first. Call it once everything is installed. */
export async function withoutNetwork(): Promise<void> {
	if (process.env.MEASURING_OFFLINE) return;
	const unshare = [["-n"], ["-rn"]].find((flags) => spawnSync("unshare", [...flags, "true"]).status === 0);
	if (!unshare)
		throw new Error("This runs published extensions, and needs Linux's `unshare` to keep them off the network.");
	const shell = ["sh", "-c", 'ip link set lo up 2>/dev/null; exec "$@"', "sh"];
	const { status } = spawnSync("unshare", [...unshare, ...shell, ...process.argv], {
		stdio: "inherit",
		env: { ...process.env, MEASURING_OFFLINE: "1" },
	});
	process.exit(status ?? 1);
}

export interface Ran {
	status: number | null;
	stdout: string;
	stderr: string;
	ms: number;
}

/** Runs a program with a scratch home and closed input. */
export function runIn(
	home: string,
	cwd: string,
	[command = "", ...args]: string[],
	env: NodeJS.ProcessEnv = {},
): Promise<Ran> {
	const started = performance.now();
	const child = spawn(command, args, {
		cwd,
		env: { PATH: process.env.PATH, HOME: home, PI_OFFLINE: "1", ...env },
		stdio: ["ignore", "pipe", "pipe"],
		timeout: 300_000,
	});
	const output = { stdout: "", stderr: "" };
	for (const stream of ["stdout", "stderr"] as const) {
		child[stream].setEncoding("utf8").on("data", (chunk) => {
			output[stream] += chunk;
		});
	}
	return new Promise((resolve) =>
		child.on("close", (status) => resolve({ ...output, status, ms: performance.now() - started })),
	);
}

export const PI_START = ["--mode", "rpc", "--no-session"];

/** The command that type-checks these entries against a pi's types, with the native compiler and no wrapper. */
export function tscCommand(host: Host, entries: string[], allowJs: boolean): string[] {
	const specifiers = Object.keys(shippedHistory().types[MODULES] ?? {});
	const paths = specifiers
		.map((specifier) => [specifier, [typesFileOf(new Disk(), host, moduleName(specifier))]])
		.filter(([, files]) => files?.[0]);
	const compilerOptions = {
		noEmit: true,
		strict: false,
		skipLibCheck: true,
		allowJs,
		target: "esnext",
		module: "preserve",
		moduleResolution: "bundler",
		allowImportingTsExtensions: true,
		resolveJsonModule: true,
		types: ["node"],
		typeRoots: [ownFile("node_modules/@types")],
		paths: Object.fromEntries(paths),
	};
	const project = join(scratchFolder(), "tsconfig.json");
	writeFileSync(project, JSON.stringify({ compilerOptions, files: entries }));
	const native = createRequire(import.meta.url).resolve(
		`@typescript/typescript-${process.platform}-${process.arch}/package.json`,
	);
	return [join(dirname(native), "lib/tsc"), "-p", project, "--pretty", "false"];
}
