// The probe is pi's equal: what an extension meets while it loads is the same in both, and nothing is left behind.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { BIN, extension, isRunning, PI, piFolder, ROOT, Sandbox, until, withCommand } from "../support/sandbox.ts";

const NODE =
	'import { spawn, execSync } from "node:child_process"; import fs from "node:fs"; import tty from "node:tty";';
const TAKES_A_LOCK = 'fs.mkdirSync("lock"); process.on("exit", () => fs.rmdirSync("lock"));';

/** An extension that appends the value of `expression` to seen.jsonl. */
function noting(expression) {
	const line = `JSON.stringify(${expression}) + "\\n"`;
	return `${NODE} export default async () => { fs.appendFileSync("seen.jsonl", ${line}); };`;
}

function seenIn(box) {
	return box.read("seen.jsonl").trim().split("\n").map(JSON.parse);
}

/** Answers every request with `text`, also one that comes through a proxy's tunnel. */
async function serve(t, text) {
	const server = createServer((_, response) => response.setHeader("connection", "close").end(text));
	server.on("connect", (_, socket) => {
		socket.write("HTTP/1.1 200 OK\r\n\r\n");
		server.emit("connection", socket);
	});
	await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
	t.after(() => server.close());
	return `http://127.0.0.1:${server.address().port}`;
}

for (const [release, proxyFrom] of [
	["0.74.0", "HTTP_PROXY"],
	["the latest", "httpProxy"],
]) {
	test(`on ${release}, an extension gets pi's variables, title and ${proxyFrom}`, async (t) => {
		const [proxy, page] = await Promise.all([serve(t, "through the proxy"), serve(t, "direct")]);
		const folder = release === "the latest" ? PI : await piFolder(release);
		const box = new Sandbox({
			"~/.pi/agent/settings.json": proxyFrom === "httpProxy" ? { httpProxy: proxy } : {},
			"~/.pi/agent/extensions/a.ts": noting(`{
				page: await fetch("${page}").then((response) => response.text(), String),
				title: process.title,
				env: Object.entries(process.env).filter(([name]) => !name.startsWith("PI_CONTRACT_DOCTOR")).sort(),
			}`),
		});
		if (proxyFrom === "HTTP_PROXY") box.env.HTTP_PROXY = proxy;
		await box.exec(process.execPath, [join(folder, "dist/cli.js"), "--help"]);
		assert.deepEqual((await box.json(["--pi", folder])).codes, []);
		const [inPi, inProbe] = seenIn(box);
		assert.equal(inPi.page, "through the proxy");
		assert.deepEqual(inProbe, inPi);
	});
}

test("in a terminal, an extension finds the terminal that pi has, and may ask a question there", {
	skip: !!spawnSync("tmux", ["-V"]).error,
}, async (t) => {
	const box = new Sandbox({
		"~/.pi/agent/extensions/a.ts": noting(`[
			process.stdin.isTTY, process.stdout.isTTY, tty.isatty(2), process.stdout.columns, process.stdout.getColorDepth() > 1,
			typeof process.stdin.setRawMode, execSync("stty size < /dev/tty", { encoding: "utf8" }),
		]`),
		"~/.pi/agent/extensions/b.ts": extension(
			`if (!fs.existsSync("orphan")) execSync("sleep 300 > /dev/null 2>&1 & echo $! > orphan");`,
			NODE,
		),
		"~/.pi/agent/extensions/c.ts": extension(
			'if (process.stdin.isTTY) return new Promise((resolve) => process.stdin.once("data", resolve));',
		),
	});
	const tmux = (...args) => spawnSync("tmux", ["-S", join(box.root, "tmux"), ...args], { cwd: box.cwd, env: box.env });
	const script = '"$0" "$1"; echo $? > exit; pi -ne -e ~/.pi/agent/extensions/a.ts --help; touch done; read _';
	tmux("new-session", "-d", "-x", "91", "-y", "33", "sh", "-c", script, process.execPath, BIN);
	t.after(() => tmux("kill-server"));
	await until(() => existsSync(box.path("done")));
	const [inProbe, inPi] = seenIn(box);
	assert.deepEqual(inPi, [true, true, true, 91, true, "function", "33 91\n"]);
	assert.deepEqual(inProbe, inPi);
	assert.equal(box.read("exit"), "0\n");
	assert.equal(isRunning(box.read("orphan").trim()), false);
});

test("a lock taken while loading is given up, also beside an endless loop", async () => {
	const box = new Sandbox({ "~/.pi/agent/extensions/guard.ts": withCommand("guard", TAKES_A_LOCK, NODE) });
	assert.ok((await box.gate()).commands.includes("guard"));
	box.write({ "~/.pi/agent/extensions/spins.ts": extension("while (Date.now());") });
	assert.deepEqual((await box.json(["--timeout", "3"])).codes, ["error load-hung"]);
	assert.equal(existsSync(box.path("lock")), false);
});

test("an endless loop, its child and its lock do not outlive a killed doctor", async () => {
	const spins = `${TAKES_A_LOCK}
		const { pid } = spawn("sleep", ["300"], { detached: true, stdio: "ignore" });
		fs.writeFileSync("pids", pid + " " + process.pid);
		while (Date.now());`;
	const box = new Sandbox({ "a.ts": extension(spins, NODE) });
	const { child } = box.start(process.execPath, [BIN, "a.ts"], { env: { TMPDIR: box.home } });
	await until(() => existsSync(box.path("pids")) && box.read("pids"));
	child.kill("SIGKILL");
	await until(() => !box.read("pids").split(" ").some(isRunning));
	assert.equal(existsSync(box.path("lock")), false);
});

test("an isolated load is lent what pi compiled of its own files, and of no others", async () => {
	const box = new Sandbox({
		"mine/index.ts": withCommand("mine"),
		"other/mine/index.ts": withCommand("other"),
		"~/tmp/.keep": "",
	});
	const [mine, other] = [box.path("mine/index.ts"), box.path("other/mine/index.ts")];
	const options = { env: { TMPDIR: box.path("~/tmp") } };
	await box.exec(process.execPath, [join(PI, "dist/cli.js"), "-e", mine, "-e", other, "--help"], options);
	const lend = `const { lendCompiledCode } = await import(${JSON.stringify(pathToFileURL(join(ROOT, "dist/inputs/probe/compiled.js")))});
		lendCompiledCode([${JSON.stringify(mine)}], "lent");`;
	await box.exec(process.execPath, ["--input-type=module", "-e", lend], options);
	const lent = readdirSync(box.path("lent/jiti")).map(
		(name) => /registerCommand\("(\w+)/.exec(box.read(`lent/jiti/${name}`))[1],
	);
	assert.deepEqual(lent, ["mine"]);
});
