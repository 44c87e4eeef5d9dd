import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { applyPatch } from "diff";
import fc from "fast-check";
import { applyEdits } from "../../src/commands/fix.ts";
import { extension, PI, SAMPLES, Sandbox } from "../support/sandbox.ts";
import { AGENT, CORE, command, factsOf } from "../support/source.ts";

async function migrated(source) {
	const { faults } = await factsOf(source);
	return applyEdits(
		source,
		faults.flatMap(({ migration }) => migration?.edits ?? []),
	);
}

const on = (handler) => extension(`pi.on(${handler});`);
const tool = (parameters) =>
	extension(`pi.registerTool({ name: "t", parameters: {}, execute(${parameters}) { update(); } });`);
const withAgent = (body) => command(body, `import { Agent } from "${CORE}";`);

const MIGRATIONS = [
	[
		withAgent("new Agent({ streamFunction }).streamFn();"),
		withAgent("new Agent({ streamFn: streamFunction }).streamFunction();"),
	],
	[
		withAgent("const { streamFn } = new Agent(); streamFn();"),
		withAgent("const { streamFunction: streamFn } = new Agent(); streamFn();"),
	],
	[
		command("uuidv7();", `import { uuidv7, Agent } from '${CORE}'`),
		command("uuidv7();", `import { Agent } from '${CORE}'\nimport { uuidv7 } from '@earendil-works/pi-ai'`),
	],
	[
		command("", 'import type { Theme } from "@mariozechner/pi-coding-agent";'),
		command("", `import type { Theme } from "${AGENT}";`),
	],
	[on('"session_fork", (e) => { a(); }'), on('"session_start", (e) => { if (!(e.reason === "fork")) return; a(); }')],
	[
		on("'session_fork', save"),
		on("'session_start', (startEvent, ctx) => (startEvent.reason === 'fork' ? save(startEvent, ctx) : undefined)"),
	],
	[tool("id, params, update, ctx, signal"), tool("id, params, signal, update, ctx")],
	[tool("id, params, update"), tool("id, params, _signal, update")],
	[
		extension('pi.registerProvider("p", { apiKey: "MY_API_KEY" });'),
		extension('pi.registerProvider("p", { apiKey: "$MY_API_KEY" });'),
	],
	[
		extension('pi.registerProvider("p", { models: [{ compat: { sendSessionIdHeader: false } }] });'),
		extension('pi.registerProvider("p", { models: [{ compat: { sessionAffinityFormat: "openai-nosession" } }] });'),
	],
];

for (const [before, after] of MIGRATIONS)
	test(`migrates ${before.trim().replace(/\s+/g, " ").slice(0, 130)}`, async () =>
		assert.equal(await migrated(before), after));

test("leaves alone what is not certain", async () => {
	const sources = [
		extension('const NAME = "MY_API_KEY"; use(process.env[NAME]); pi.registerProvider("p", { apiKey: NAME });'),
		extension('for (const name of ["session_fork"]) pi.on(name, () => a());'),
		extension(
			'const add = (name) => process.env[name] && pi.registerProvider("p", { apiKey: name }); add("MY_API_KEY");',
		),
		extension('pi.registerTool({ name: "t", inputSchema: schema, execute: (id, params) => find(params.query) });'),
		command('ctx.modelRegistry.getApiKey("anthropic");'),
		withAgent("const agent = new Agent(); const old = agent.streamFn; agent.streamFn = (...all) => old(...all);"),
		command("createReadTool(env);", `import { createReadTool } from "${CORE}";`),
		command("const r = ctx.modelRegistry; r.getApiKey ? r.getApiKey(m) : r.getApiKeyAndHeaders(m);"),
	];
	for (const source of sources) assert.equal(await migrated(source), source);
});

test("a migration changes only its own text, whatever surrounds it, and nothing the second time", async () => {
	const comment = fc
		.string({ unit: "grapheme", maxLength: 8 })
		.map((text) => `/* ${text.replace(/[*/\r\n\u2028\u2029]/g, "")} */\n`);
	const property = fc.asyncProperty(
		fc.constantFrom(...MIGRATIONS),
		comment,
		comment,
		fc.constantFrom("\n", "\r\n"),
		async ([before, after], head, tail, newline) => {
			const dress = (source) => (head + source + tail).replaceAll("\n", newline);
			assert.equal(await migrated(dress(before)), dress(after));
			assert.equal(await migrated(dress(after)), dress(after));
		},
	);
	await fc.assert(property, { seed: 11, numRuns: 60 });
});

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

test("never touches an installed package, and restores files that it made worse", async () => {
	const packaged = on('"session_fork", (e) => a()');
	const touchy = extension(
		'pi.on("session_fork", (e) => a()); if (readFileSync(import.meta.filename, "utf8").includes("e." + "reason")) throw 1;',
		'import { readFileSync } from "node:fs";',
	);
	const sandbox = new Sandbox({
		"node_modules/p/package.json": { name: "p" },
		"node_modules/p/index.ts": packaged,
		"a.ts": touchy,
	});
	const { exit, report } = await sandbox.json(["fix", "node_modules/p", "a.ts", "--write"]);
	assert.deepEqual(
		[exit, report.repair.written, report.repair.undoneBy.map(({ code }) => code)],
		[1, false, ["load-failed"]],
	);
	assert.deepEqual([sandbox.read("node_modules/p/index.ts"), sandbox.read("a.ts")], [packaged, touchy]);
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
