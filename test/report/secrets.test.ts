// No output repeats a secret, and ordinary code and messages stay as they are.
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { excerptAt } from "../../src/engine/excerpt.ts";
import { redact } from "../../src/util/secrets.ts";
import { extension, ROOT, registry, Sandbox } from "../support/sandbox.ts";

const TOKEN = "plain/looking words";
process.env.DEPLOY_TOKEN = TOKEN;

test("secrets are removed", () => {
	for (const [text, expected] of [
		[`401 for sk-ant-${"x".repeat(20)}.`, "401 for [redacted]."],
		["postgres://me:p@ss@db/main", "postgres://[redacted]@db/main"],
		["GET /v1?api_key=abc&page=2", "GET /v1?api_key=[redacted]&page=2"],
		["Authorization: Bearer abc.def-123", "Authorization: Bearer [redacted]"],
		['{ "password": "correct horse" }', '{ "password": "[redacted]" }'],
		["const apiKey: string =\n'open sesame';", "const apiKey: string =\n'[redacted]';"],
		['const KEY = "3f2a-77b1-c0de";', 'const KEY = "[redacted]";'],
		["DB_PASSWORD=swordfish npm start", "DB_PASSWORD=[redacted] npm start"],
		["bad token: hunter22", "bad token: [redacted]"],
		[
			"a\n-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----\nb",
			"a\n[redacted]\n[redacted]\n[redacted]\nb",
		],
		[`  ${"MIIEv/QIBAD+N7gk".repeat(4)}`, "  [redacted]"],
		[`POST https://hooks.test/T1/${"9f8e7d6c".repeat(4)}`, "POST https://hooks.test/T1/[redacted]"],
		[`${TOKEN}, ${encodeURIComponent(TOKEN)} and plain/looking wo…`, "[redacted], [redacted] and [redacted]…"],
	]) {
		assert.equal(redact(text), expected);
		assert.equal(redact(expected), expected);
	}
});

test("ordinary code, paths and commands are left alone", () => {
	for (const text of [
		"const apiKey = await ctx.modelRegistry.getApiKey(ctx.model);",
		'Unexpected token (3:14) near { key: "ctrl+shift+f12" }',
		"Basic authentication failed in pi-xai-provider.ts",
		"https://example.test/@scope/name streamSimpleOpenAICompletions",
		'apiKey: "MY_API_KEY", apiKey: "$MY_API_KEY"',
		"Fingerprint: 6201eefcbe9c32fa",
		`Cannot find '/nix/store/${"9f8e7d6c".repeat(4)}-pi/a.ts'`,
		`pi install ssh://git@example.test/team/kit@${"9f8e7d6c".repeat(5)}`,
	])
		assert.equal(redact(text), text);
});

test("wherever an excerpt cuts a line, no part of a secret is left, and the marker stays on its place", () => {
	const padding = fc.nat(30).map((times) => "go(); ".repeat(times));
	const holds = (before, between, after) => {
		const secret = `const secret = "${"zzz ".repeat(12)}";`;
		const line = `${before}${secret}${between}gone();${after}${secret}`;
		const { lines, column } = excerptAt([line, line], { line: 1, column: line.indexOf("gone") + 1 });
		assert.doesNotMatch(lines.join(""), /z/);
		assert.ok(lines[0].slice(column - 1).startsWith("gone"), lines[0]);
	};
	fc.assert(fc.property(padding, padding, padding, holds), { seed: 1 });
});

test("no format, refusal, sync or library report has a token from the environment or a key from the next line", async () => {
	const box = new Sandbox({
		".pi/extensions/db.ts": extension(
			`throw new Error("401 for " + process.env.DEPLOY_TOKEN);\n\tconst apiKey = "correct horse";`,
		),
		".pi/extensions/contracts.json": registry({ db: { failureMode: "fatal" } }),
	}).trust();
	const options = { env: { DEPLOY_TOKEN: TOKEN, GITHUB_STEP_SUMMARY: box.path("~/summary.md") } };
	const library = `const { check } = await import("${pathToFileURL(join(ROOT, "dist/index.js"))}");
		console.log(JSON.stringify(await check()));`;
	const runs = [
		...["text", "json", "github", "sarif", "markdown"].map((format) => () => box.run(["--format", format], options)),
		() => box.run(["run", "--", "-p", "hello"], options),
		() => box.exec(process.execPath, ["--input-type=module", "-e", library], options),
	];
	for (const run of runs) {
		const { stdout, stderr } = await run();
		assert.match(stdout + stderr, /401 for \\*\[redacted/);
		assert.doesNotMatch(stdout + stderr, /looking|horse/);
	}
	const { stdout, stderr } = await box.run(["sync"], options);
	assert.doesNotMatch(stdout + stderr + box.read("~/summary.md"), /looking|horse/);
});

test("a kept report holds no secret, also where the variable was set after it was kept", async () => {
	const box = new Sandbox({
		"a.ts": extension(
			`pi.on("session_switch", (_, ctx) => ctx.ui.notify("Hi"));\n\tlogIn("${TOKEN}", { password: "horse" });`,
		),
	});
	const shown = async (env) => (await box.run(["a.ts", "--static"], { env })).stdout;
	assert.match(await shown({}), /logIn\("plain/);
	assert.match(await shown({ DEPLOY_TOKEN: TOKEN }), /logIn\("\[redacted\]", \{ password: "\[redacted\]"/);
	const kept = globSync(join(box.env.XDG_CACHE_HOME, "*/results/*")).map((file) => readFileSync(file, "utf8"));
	assert.ok(kept.some((text) => text.includes("[redacted]")));
	assert.ok(!kept.some((text) => text.includes("horse")));
});

test("an error that the library throws holds no secret", async () => {
	const library = `const { check, CannotCheck } = await import("${pathToFileURL(join(ROOT, "dist/index.js"))}");
		await check({ paths: [process.env.DEPLOY_TOKEN] }).catch((error) => console.log(error instanceof CannotCheck, error.stack));`;
	const options = { env: { DEPLOY_TOKEN: TOKEN } };
	const { stdout } = await new Sandbox().exec(process.execPath, ["--input-type=module", "-e", library], options);
	assert.match(stdout, /^true Error: \[redacted\] does not exist/);
});
