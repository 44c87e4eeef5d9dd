import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { applyPatch } from "diff";
import { extension, PI, SAMPLES, Sandbox, unwrapped } from "../support/sandbox.ts";
import { oldPi } from "./support.ts";

const on = (handler) => extension(`pi.on(${handler});`);

test("shows a diff that --write then applies, keeping the byte-order mark and line ends", async () => {
	const before =
		`\ufeff${on('"session_switch", (e, ctx) => {\n\t\tctx.modelRegistry.getApiKey(ctx.model);\n\t}')}`.replaceAll(
			"\n",
			"\r\n",
		);
	const sandbox = new Sandbox({ "a.ts": before });
	const { diff } = (await sandbox.json(["fix", "a.ts"])).report.repair;
	assert.equal(sandbox.read("a.ts"), before);
	const { exit, codes } = await sandbox.json(["fix", "a.ts", "--write"]);
	const after = sandbox.read("a.ts");
	assert.deepEqual([exit, codes, after], [0, [], applyPatch(before, diff)]);
	assert.match(after, /^\ufeff[^\n]*(\r\n[^\n]*)*getApiKeyAndHeaders[^\n]*(\r\n[^\n]*)*$/);
	assert.match((await sandbox.run(["fix", "a.ts", "--write"])).stdout, /^Nothing to migrate/);
});

test("holds back what would break the contract's range, and otherwise updates the contract too", async () => {
	const registry = (piRange) => ({
		schemaVersion: 1,
		extensions: [{ id: "a", entry: "a.ts", piRange, failureMode: "fatal", provides: ["event:session_fork"] }],
	});
	const source = on('"session_fork", (e) => a()');
	const sandbox = new Sandbox({ ".pi/extensions/a.ts": source, ".pi/extensions/contracts.json": registry(">=0.60.0") });
	const held = await sandbox.run(["fix", "--write", "--approve"]);
	assert.match(
		held.stdout.replace(/\s+/g, " "),
		/Held back: - a: session_fork.* needs pi 0\.65\.0, and the contract's piRange is >=0\.60\.0/,
	);
	assert.deepEqual([held.exit, sandbox.read(".pi/extensions/a.ts")], [1, source]);

	sandbox.write({ ".pi/extensions/contracts.json": registry(">=1.0.0") });
	assert.deepEqual([(await sandbox.run(["fix", "--write"])).exit, sandbox.read(".pi/extensions/a.ts")], [2, source]);
	assert.equal((await sandbox.run(["fix", "--write", "--approve"])).exit, 0);
	assert.deepEqual(JSON.parse(sandbox.read(".pi/extensions/contracts.json")).extensions[0].provides, [
		"event:session_start",
	]);
});

test("never touches an installed package, and restores only the extension that it made worse", async () => {
	const packaged = on('"session_fork", (e) => a()');
	const touchy = extension(
		'pi.on("session_fork", (e) => a()); if (readFileSync(import.meta.filename, "utf8").includes("e." + "reason")) throw 1;',
		'import { readFileSync } from "node:fs";',
	);
	const sandbox = new Sandbox({
		"node_modules/p/package.json": { name: "p" },
		"node_modules/p/index.ts": packaged,
		"a.ts": touchy,
		"b.ts": packaged,
	});
	const { exit, report } = await sandbox.json(["fix", "node_modules/p", "a.ts", "b.ts", "--write"]);
	assert.deepEqual(
		[exit, report.repair.migrated.map(({ location }) => location.file), report.repair.undoneBy.map(({ code }) => code)],
		[1, ["b.ts"], ["load-failed"]],
	);
	assert.deepEqual([sandbox.read("node_modules/p/index.ts"), sandbox.read("a.ts")], [packaged, touchy]);
	assert.match(sandbox.read("b.ts"), /session_start/);
});

test("the repaired samples pass the doctor, and do their job in the real pi", async () => {
	const samples = ["removed-event", "removed-method", "old-execute-argument-order", "api-key-is-a-bare-variable-name"];
	const sandbox = new Sandbox({
		"~/.pi/agent/models.json": {
			providers: {
				other: { baseUrl: "http://127.0.0.1:9/v1", apiKey: "key", api: "openai-completions", models: [{ id: "m" }] },
			},
		},
	});
	for (const sample of samples) cpSync(join(SAMPLES, "silent", sample), sandbox.path(sample), { recursive: true });
	const { exit, codes } = await sandbox.json(["fix", ...samples, "--write"]);
	assert.deepEqual([exit, codes], [0, []]);

	// The tool is called through pi's own wrapper, as a model's call would be.
	const script = `import * as pi from ${JSON.stringify(join(PI, "dist/bundle/index.js"))};
		const shown = [];
		const runtime = await pi.createAgentSessionRuntime(async ({ cwd, sessionManager, sessionStartEvent }) => {
			const services = await pi.createAgentSessionServices({ cwd, resourceLoaderOptions: { additionalExtensionPaths: ${JSON.stringify(samples.map((sample) => sandbox.path(`${sample}/index.ts`)))} } });
			const model = services.modelRuntime.getModel("other", "m");
			shown[0] = (await services.modelRuntime.getAuth("local")).auth.apiKey;
			return { ...(await pi.createAgentSessionFromServices({ services, sessionManager, sessionStartEvent, model })), services, diagnostics: [] };
		}, { cwd: process.cwd(), agentDir: pi.getAgentDir(), sessionManager: pi.SessionManager.inMemory() });
		const bind = () => runtime.session.bindExtensions({ uiContext: { notify: (text) => shown.push(text), setStatus: (key) => shown.push(key) } });
		await bind();
		await runtime.session.prompt("/try");
		const { content } = await runtime.session.agent.state.tools.find(({ name }) => name === "where").execute("id", {}, new AbortController().signal, () => shown.push("update"));
		await runtime.newSession();
		await bind();
		console.log(JSON.stringify([...shown, content[0].text]));
		process.exit();`;
	const { stdout, stderr } = await sandbox.exec(process.execPath, ["--input-type=module", "-e", script], {
		env: { LOCAL_API_KEY: "from-the-variable" },
	});
	assert.equal(stdout.trim(), JSON.stringify(["from-the-variable", "key", "update", "notes", sandbox.cwd]), stderr);
});

test("does no harm to code whose repair could change its meaning", async () => {
	const sandbox = Sandbox.ofSample("fix");
	const header = sandbox.read("apikey-literal/index.ts");
	const entries = readdirSync(sandbox.cwd).map((sample) => `${sample}/index.ts`);
	const { report } = await sandbox.json(["fix", ...entries, "--write"]);
	assert.equal(sandbox.read("apikey-literal/index.ts"), header);
	assert.match(sandbox.read("event-type-dispatch/index.ts"), /handle\(\{ type: "session_fork"/);
	assert.match(sandbox.read("exec-rest-load-failed/index.ts"), /execute\(id, _params, onUpdate, ctx, \.\.\.rest\)/);
	assert.ok(report.repair.heldBack.some(({ symbol }) => symbol === "execute"));

	const args = [...entries.flatMap((entry) => ["-e", entry]), "--no-session", "-p", "/t2"];
	const { exit, stderr } = await sandbox.exec("pi", args, { env: { OPENAI_API_KEY: "unused" } });
	assert.deepEqual([exit, JSON.parse(/RESULT (.*)/.exec(stderr)[1]).content[0].text], [0, `cwd=${sandbox.cwd}`]);
});

test("works from a pi that is too old to load, and says when the repair outgrows it", async () => {
	const file = "~/.pi/agent/extensions/a.ts";
	const sandbox = new Sandbox({ [file]: on('"session_fork", (e) => a()') });
	mkdirSync(sandbox.path("~/bin"));
	symlinkSync(await oldPi(), sandbox.path("~/bin/pi"));
	const env = { PATH: sandbox.path("~/bin") + delimiter + sandbox.env.PATH };
	const here = await sandbox.run(["fix"], { env });
	assert.equal(here.exit, 0);
	assert.match(unwrapped(here.stdout), /^Nothing to migrate\..*too old to be loaded.*--pi latest/);
	const ahead = await sandbox.run(["fix", "--write", "--pi", PI], { env });
	assert.match(unwrapped(ahead.stdout), /Applied 1 migration\. .* needs pi 0\.65\.0 or later, and yours is 0\.50\.7/);
	assert.deepEqual([ahead.exit, sandbox.read(file).includes("session_start")], [0, true]);
});
