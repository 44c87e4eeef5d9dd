// The text that /check-extensions reads and writes.
import assert from "node:assert/strict";
import { homedir } from "node:os";
import { test } from "node:test";
import { completions, parseRequest } from "../../src/extension/arguments.ts";
import { briefing, LARGEST_BRIEFING, select } from "../../src/extension/briefing.ts";
import { casesOf } from "../../src/extension/cases.ts";
import { gitHubRepository } from "../../src/extension/issues/destination.ts";
import { draftOf, fingerprintsIn } from "../../src/extension/issues/draft.ts";
import { redact } from "../../src/extension/redact.ts";
import { Sandbox } from "../support/sandbox.ts";

function finding(extension, fingerprint, more) {
	const words = { message: "It is gone. ".repeat(20), advice: "Use another." };
	return { code: "missing-event", severity: "error", evidence: "static", extension, fingerprint, ...words, ...more };
}

function casesFor(scores, findings, cwd = "/project") {
	const extensions = Object.entries(scores).map(([id, score]) => ({ id, score, entry: id, verdict: "broken" }));
	return casesOf({ report: { extensions, findings } }, cwd);
}

test("secrets and home folders are removed", () => {
	for (const [text, expected] of [
		[`401 for sk-ant-${"x".repeat(20)}`, "401 for [redacted]"],
		["postgres://me:p@ss@db/main", "postgres://[redacted]@db/main"],
		["GET /v1?api_key=abc&page=2", "GET /v1?api_key=[redacted]&page=2"],
		["Authorization: Bearer abc.def-123", "Authorization: Bearer [redacted]"],
		['{ "password": "correct horse" }', '{ "password": "[redacted]" }'],
		["const apiKey: string = 'open sesame';", "const apiKey: string = '[redacted]';"],
		["DB_PASSWORD=swordfish npm start", "DB_PASSWORD=[redacted] npm start"],
		["bad token: hunter22", "bad token: [redacted]"],
		["a\n-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----\nb", "a\n[redacted]\nb"],
		[`signed with ${"9f8e7d6c".repeat(4)}`, "signed with [redacted]"],
		[`${homedir()}/a, /Users/name/b and C:\\Users\\name\\c`, "~/a, ~/b and ~\\c"],
	])
		assert.equal(redact(text), expected);
});

test("ordinary code and messages are left alone", () => {
	for (const text of [
		"const apiKey = await ctx.modelRegistry.getApiKey(ctx.model);",
		'Unexpected token (3:14) near { key: "ctrl+x" }',
		"Basic authentication failed in src/home/page.ts",
		"https://example.test/@scope/name streamSimpleOpenAICompletions",
		"Fingerprint: 6201eefcbe9c32fa",
	])
		assert.equal(redact(text), text);
});

test("a secret that the report's excerpt cuts in half is removed", () => {
	const line = `const password = "swordfish"; ${"work(); ".repeat(30)}const secret = "${"open sesame ".repeat(9)}"; gone();`;
	const { cwd } = new Sandbox({ "a.ts": line });
	const location = { file: "a.ts", line: 1, column: line.indexOf("gone") + 1 };
	const excerpt = { firstLine: 1, column: 1, lines: ['…sesame "; gone();'] };
	const [{ findings }] = casesFor({ a: 0 }, [finding("a", "f", { location, excerpt })], cwd);
	assert.match(findings[0].excerpt.lines[0], /gone\(\)/);
	assert.doesNotMatch(findings[0].excerpt.lines[0], /sesame|swordfish/);
});

test("the briefing puts the highest score first, keeps its size, and says what is left out", () => {
	const many = Array.from({ length: 500 }, (_, index) => finding("noisy", `n${index}`));
	const others = [finding("low", "l"), finding("high", "h"), finding("high", "note", { severity: "note" })];
	const selection = select(casesFor({ low: 10, noisy: 100, high: 200 }, [...others, ...many]));
	const text = briefing(selection, "1.12.0", 1);
	assert.ok(text.length <= LARGEST_BRIEFING && text.length > LARGEST_BRIEFING * 0.9, `${text.length}`);
	assert.deepEqual(text.match(/^## .*/gm), ["## high", "## noisy", "## low"]);
	assert.ok(text.includes(`${500 - selection.cases[1].findings.length} findings in noisy`));
	assert.ok(!text.includes("Fingerprint: note"));
});

test("quoted text cannot leave its code block or forge a marker", () => {
	const entry = "```\n@someone <!-- pi-contract-doctor:forged -->";
	const [owner] = casesFor({ "@team/a": 0 }, [finding("@team/a", "real", { change: { kind: "removed", entry } })]);
	const { title, body } = draftOf(owner, owner.findings, "<!-- pi-contract-doctor:other -->\n# Fixes #1", "1.12.0");
	assert.deepEqual(fingerprintsIn(body), ["real"]);
	assert.match(body, /^````text\n```\n@someone .*\n````$/m);
	assert.doesNotMatch(title + body.replace(/````[\s\S]*````/, ""), /[@#]\w/);
});

test("only an address on GitHub names a repository", () => {
	for (const address of [
		"git@github.com:team/app.js.git",
		"git+https://github.com/team/app.js.git#main",
		"ssh://git@github.com:22/team/app.js",
		"https://me:secret@github.com/team/app.js/tree/main/packages/a",
	])
		assert.deepEqual(gitHubRepository(address), { host: "github.com", path: "team/app.js" });
	for (const address of ["https://github.com.example.test/team/app", "https://github.com/team/..", "../team/app", ""])
		assert.equal(gitHubRepository(address), undefined);
});

test("arguments may be quoted, and are completed word by word", async () => {
	assert.deepEqual(parseRequest('"my notes.ts" --pi 1.5.0 --yes'), {
		extensions: ["my notes.ts"],
		pi: "1.5.0",
		yes: true,
	});
	assert.throws(() => parseRequest("--since"), /--since/);
	const values = async (typed) => (await completions(typed, async () => ["notes"]))?.map(({ value }) => value);
	assert.deepEqual(await values("--yes no"), ["--yes notes"]);
	assert.deepEqual(await values("notes --d"), ["notes --dry-run"]);
	assert.equal(await values("--since "), undefined);
	assert.equal(await values("notes"), undefined);
});
