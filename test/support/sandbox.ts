// A scratch home and project, in which the built executable runs as it does for a user.
import { spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { downloadPi } from "../../src/inputs/host/download.ts";

export const ROOT = join(import.meta.dirname, "../..");
export const BIN = join(ROOT, "dist/cli/main.js");
export const SAMPLES = join(ROOT, "test/samples");
/** The dev dependency, which is also `pi` on each sandbox's PATH. */
export const PI = join(ROOT, "node_modules/@earendil-works/pi-coding-agent");
export const PI_VERSION = JSON.parse(readFileSync(join(PI, "package.json"), "utf8")).version;

/** Downloaded pi releases are kept here between test runs. */
export const SHARED_CACHE = join(ROOT, ".tools/cache");
process.env.XDG_CACHE_HOME = SHARED_CACHE;

/** The package folder of another real pi release. */
export function piFolder(version) {
	return version === PI_VERSION ? PI : downloadPi(version);
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "doctor-test-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export class Sandbox {
	/** `files` maps paths in the project to their contents. A path that starts with `~/` is in the home folder. */
	constructor(files = {}, { name = "project" } = {}) {
		this.root = mkdtempSync(join(scratch, "case-"));
		this.cwd = join(this.root, name);
		this.home = join(this.root, "home");
		for (const folder of [this.cwd, this.home]) mkdirSync(folder, { recursive: true });
		const PATH = [dirname(process.execPath), join(ROOT, "node_modules/.bin"), process.env.PATH].join(delimiter);
		this.env = { PATH, HOME: this.home, XDG_CACHE_HOME: join(this.root, "cache"), PI_OFFLINE: "1" };
		this.write(files);
	}

	static ofSample(sample) {
		const sandbox = new Sandbox();
		cpSync(join(SAMPLES, sample), sandbox.cwd, { recursive: true });
		return sandbox;
	}

	path(file) {
		return file.startsWith("~/") ? join(this.home, file.slice(2)) : join(this.cwd, file);
	}

	/** An object is written as JSON. */
	write(files) {
		for (const [file, contents] of Object.entries(files)) {
			mkdirSync(dirname(this.path(file)), { recursive: true });
			const isRaw = typeof contents === "string" || Buffer.isBuffer(contents);
			writeFileSync(this.path(file), isRaw ? contents : JSON.stringify(contents, null, "\t"));
		}
	}

	read(file) {
		return readFileSync(this.path(file), "utf8");
	}

	/** Starts a program. `done` resolves to its exit code, signal and output. */
	start(command, args, { env, cwd = this.cwd } = {}) {
		const child = spawn(command, args, { cwd, env: { ...this.env, ...env }, timeout: 240_000, killSignal: "SIGKILL" });
		const output = { stdout: "", stderr: "" };
		child.stdin.on("error", () => {});
		for (const stream of ["stdout", "stderr"]) {
			child[stream].setEncoding("utf8").on("data", (chunk) => {
				output[stream] += chunk;
			});
		}
		const done = new Promise((resolve) => child.on("close", (exit, signal) => resolve({ exit, signal, ...output })));
		return { child, output, done };
	}

	exec(command, args, options = {}) {
		const { child, done } = this.start(command, args, options);
		child.stdin.end(options.input);
		return done;
	}

	run(args, options) {
		return this.exec(process.execPath, [BIN, ...args], options);
	}

	/** Runs with --json. `codes` lists the errors and warnings, each as `severity code symbol`. */
	async json(args, options) {
		const result = await this.run([...args, "--json"], options);
		const report = JSON.parse(result.stdout);
		return { ...result, report, codes: codesOf(report.findings ?? []) };
	}
}

export function codesOf(findings) {
	const serious = findings.filter(({ severity }) => severity !== "note");
	return serious.map(({ severity, code, symbol }) => [severity, code, symbol].filter(Boolean).join(" "));
}

/** An extension whose factory has this body. */
export function extension(body, imports = "") {
	return `${imports}\nexport default function (pi) {\n\t${body}\n}\n`;
}
