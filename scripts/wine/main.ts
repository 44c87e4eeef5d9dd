// `npm run wine`: does the doctor's main jobs on Windows, under Wine. It takes minutes, so `npm test` leaves it out.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { PI_PACKAGE } from "../../src/model/host.ts";
import type { Report } from "../../src/model/report.ts";
import { ownFile } from "../../src/platform/self.ts";
import { type Result, Windows } from "./windows.ts";

const { version } = JSON.parse(readFileSync(ownFile(`node_modules/${PI_PACKAGE}/package.json`), "utf8"));
const PI_FOLDER = `C:\\npm\\node_modules\\${PI_PACKAGE.replace("/", "\\")}`;
const PROMPT = 'one & "two"\r\n%PATH% | three';
const prefix = mkdtempSync(join(tmpdir(), "wine-"));
const windows = new Windows(prefix);

before(() => windows.setUp(version));
after(() => {
	windows.shutDown();
	rmSync(prefix, { recursive: true, force: true });
});

function extension(body: string, imports = ""): string {
	return `import fs from "node:fs";\r\n${imports}\r\nexport default function (pi) {\r\n\t${body}\r\n}\r\n`;
}

/** It holds a lock for as long as it runs, and writes down the prompt in place of a model. */
const GUARD = extension(`fs.mkdirSync("lock"); process.on("exit", () => fs.rmdirSync("lock"));
	pi.on("tool_call", () => ({ block: true, reason: "no" }));
	pi.on("input", ({ text }) => { fs.writeFileSync("prompt.txt", text); return { action: "handled" }; });`);
const OUTDATED = extension('pi.on("session_switch", () => console.log(1));');

function project(name: string, extensions: Record<string, string>): string {
	const folder = `my prójects/${name}`;
	for (const [file, text] of Object.entries(extensions)) windows.write({ [`${folder}/.pi/extensions/${file}`]: text });
	return folder;
}

function assertEnds({ exit, output }: Result, expected: number, shows = /^/): void {
	assert.equal(exit, expected, output);
	assert.match(output, shows);
}

function errorsIn(folder: string, ...args: string[]): string[] {
	const { output } = windows.doctor(folder, [...args, "--approve", "--json"]);
	const report: Report = JSON.parse(output.slice(output.indexOf("{\n")));
	assert.equal(report.error, undefined);
	return report.findings
		.filter(({ severity }) => severity === "error")
		.map(({ code, location }) => `${code} ${location?.file}`);
}

function assertGetsPrompt(folder: string, bin?: string, shows?: RegExp): void {
	const file = windows.path(`${folder}/prompt.txt`);
	rmSync(file, { force: true });
	assertEnds(windows.doctor(folder, ["run", "--", "--approve", "--no-session", "-p", PROMPT], bin), 0, shows);
	assert.equal(readFileSync(file, "utf8"), PROMPT);
}

test("doctor, with a load, without one and with types", () => {
	const folder = project("check", {
		"guard.ts": GUARD,
		"old.ts": OUTDATED,
		"throws.ts": extension('throw new Error("no");'),
	});
	const outdated = "missing-event .pi/extensions/old.ts";
	assert.deepEqual(errorsIn(folder).sort(), ["load-failed .pi/extensions/throws.ts", outdated]);
	assert.deepEqual(errorsIn(folder, "--static", "--types"), [outdated]);
});

test("an endless loop is named, and the lock beside it is given up", () => {
	const folder = project("loop", { "guard.ts": GUARD, "spins.ts": extension("while (Date.now());") });
	assert.deepEqual(errorsIn(folder, "--timeout", "20"), ["load-hung .pi/extensions/spins.ts"]);
	assert.equal(existsSync(windows.path(`${folder}/lock`)), false);
});

test("sync, then run: checked, remembered, degraded and refused", () => {
	const folder = project("gate", { "guard.ts": GUARD, "notes.ts": extension("") });
	assertEnds(windows.doctor(folder, ["sync", "--approve"]), 0);
	assertGetsPrompt(folder);
	assertGetsPrompt(folder);
	project("gate", { "notes.ts": extension('throw new Error("no");') });
	assertGetsPrompt(folder, undefined, /without notes/);
	project("gate", { "guard.ts": extension('throw new Error("no");') });
	assertEnds(windows.doctor(folder, ["run", "--", "--approve", "-p", "hello"]), 1, /pi was not started/);
});

test("run hands a prompt whole to a pi behind a batch file", () => {
	windows.write({ "bin/pi.cmd": `@set LAUNCHED=1\r\n@node "${PI_FOLDER}\\dist\\bundle\\cli.js" %*\r\n` });
	const needsLauncher = extension('if (!process.env.LAUNCHED) throw new Error("not launched");');
	assertGetsPrompt(project("batch", { "guard.ts": GUARD, "launched.ts": needsLauncher }), "C:\\bin");
});

test("fix --write", () => {
	const folder = project("fix", { "a.ts": extension("new Text();", 'import { Text } from "@mariozechner/pi-tui";') });
	assertEnds(windows.doctor(folder, ["fix", "--write", "--approve"]), 0);
	assert.match(readFileSync(windows.path(`${folder}/.pi/extensions/a.ts`), "utf8"), /@earendil-works\/pi-tui";\r\n/);
});

test("compare and range", () => {
	const folder = project("moves", { "guard.ts": GUARD });
	assertEnds(windows.doctor(folder, ["compare", PI_FOLDER, "--approve"]), 0);
	assertEnds(windows.doctor(folder, ["range", "--static"]), 0, /0\.74\.0/);
});
