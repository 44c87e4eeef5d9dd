// A scratch home and project, in which the built executable runs as it does for a user.
import { spawn, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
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

/** Without any key pi warns that it has no model. No test calls one with it. */
export const WITH_A_MODEL = { OPENAI_API_KEY: "unused" };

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

	/** Starts pi in RPC mode. `commands` lists its slash commands in order, and is undefined where pi did not start. */
	async rpc(command, args, options) {
		const { child, output, done } = this.start(command, [...args, "--mode", "rpc", "--no-session"], {
			...options,
			env: { ...WITH_A_MODEL, ...options?.env },
		});
		child.stdin.write('{"type":"get_commands"}\n');
		child.stdout.on("data", () => /"type":"response".*\n/.test(output.stdout) && child.stdin.end());
		const result = await done;
		const lines = result.stdout.split("\n").filter(Boolean);
		const answer = lines.map((line) => JSON.parse(line)).find((message) => message.command === "get_commands");
		return { ...result, commands: answer?.data.commands.map(({ name }) => name) };
	}

	/** The same through the gate. */
	gate(args = [], piArguments = [], options = {}) {
		return this.rpc(process.execPath, [BIN, "run", ...args, "--", ...piArguments], options);
	}

	trust(decision = true) {
		this.write({ "~/.pi/agent/trust.json": { [this.cwd]: decision } });
		return this;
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

/** An extension that registers the slash command `name`, after running `body`. */
export function withCommand(name, body = "", imports = "") {
	return extension(`${body}\n\tpi.registerCommand("${name}", { handler: async () => {} });`, imports);
}

/** A registry. Each contract is `degrade` and covers `ID.ts`, unless it says otherwise. */
export function registry(contracts, fields = {}) {
	const extensions = Object.entries(contracts).map(([id, contract]) => ({
		id,
		...(!contract.package && { entry: `${id}.ts` }),
		failureMode: "degrade",
		...contract,
	}));
	return { schemaVersion: 1, ...fields, extensions };
}

/** Output as one line, so that an assertion does not depend on where it was wrapped. */
export function unwrapped(text) {
	return text.replace(/\s+/g, " ").trim();
}

export async function until(condition, describe = () => String(condition)) {
	for (const deadline = Date.now() + 90_000; !condition(); await sleep(50)) {
		if (Date.now() > deadline) throw new Error(`Timed out: ${describe()}`);
	}
}

/** A process that has ended and waits for its parent to notice does not count. */
export function isRunning(pid) {
	return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());
}
