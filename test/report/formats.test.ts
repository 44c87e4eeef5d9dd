// Each format, on a real check of an extension whose words try to be more than text.
import assert from "node:assert/strict";
import { test } from "node:test";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { Terminal } from "../../src/report/terminal.ts";
import { text } from "../../src/report/text.ts";
import { assertValidReport } from "../support/report-schema.ts";
import { extension, PI_VERSION, Sandbox } from "../support/sandbox.ts";

const MARKUP =
	"\u001b[2J\u009b\u202e\r::error::a\n::add-mask::b\n##[error]c <img src=x> [d](http://e) @f ``` | {0} %0A";
const FILE = "sub/a, b: 日本.ts";
const box = new Sandbox({
	[FILE]: extension(`throw new Error(${JSON.stringify(MARKUP)}); // \u001b[31m ${"長".repeat(90)}`),
	"plain.ts": extension('throw new Error("no database");'),
});
const CONTROL = /(?!\n)[\p{Cc}\u202e]/u;

async function printed(format, args = [FILE], options = {}) {
	const { exit, stdout } = await box.run([...args, "--format", format], options);
	assert.equal(exit, 1);
	assert.doesNotMatch(stdout, CONTROL);
	return stdout;
}

test("text leads with the verdict, and shows the fault once with its code", async () => {
	const [verdict, , ...rest] = (await printed("text", ["plain.ts"])).split("\n");
	assert.equal(verdict, `✖ 1 of 1 extension is broken on pi ${PI_VERSION}.`);
	assert.equal(
		rest
			.slice(1)
			.join("\n")
			.replace(/┌[\s\S]*┘\n\n/, ""),
		`error load-failed in plain
  plain.ts:3:1
  pi stops at start-up: no database
    1 |
    2 | export default function (pi) {
  > 3 |   throw new Error("no database");
      | ^
    4 | }
  → Correct the error, or switch the extension off with \`pi config\`.

1 error, 0 warnings, 0 notes.
`,
	);
});

test("text fits 80 columns, and no line is a workflow command", async () => {
	for (const line of (await printed("text")).split("\n")) {
		assert.ok(line.replace(/\p{Script=Han}/gu, "..").length <= 80, line);
		assert.doesNotMatch(line, /^\s*::|##\[/);
	}
});

test("colour needs a terminal, and NO_COLOR turns it off", async () => {
	const { report } = await box.json(["plain.ts"]);
	const hasColour = (isTTY, NO_COLOR) => {
		Object.assign(process.env, { NO_COLOR, TERM: "xterm", FORCE_COLOR: "1" });
		return text(new Terminal({ isTTY, columns: 80 }), report).includes("\u001b[");
	};
	assert.deepEqual([hasColour(true, ""), hasColour(true, "1"), hasColour(false, "")], [true, false, false]);
});

test("JSON keeps the words exactly, and fits its schema", async () => {
	const report = JSON.parse(await printed("json"));
	assertValidReport(report);
	assert.equal(report.findings[0].message, `pi stops at start-up: ${MARKUP}`);
});

test("a fingerprint survives moved lines and another folder", async () => {
	const moved = new Sandbox({ "plain.ts": `\n\n${box.read("plain.ts")}` }, { name: "elsewhere" });
	const [here, there] = await Promise.all([box.json(["plain.ts"]), moved.json(["plain.ts"])]);
	assert.equal(here.report.findings[0].fingerprint, there.report.findings[0].fingerprint);
});

test("github gives one annotation a finding, placed from the repository's root, and a job summary", async () => {
	const env = { GITHUB_WORKSPACE: box.cwd, GITHUB_STEP_SUMMARY: box.path("~/summary.md") };
	const lines = (await printed("github", [box.path(FILE)], { env, cwd: box.path("sub") })).split("\n");
	assert.deepEqual(lines.slice(1), [`pi-contract-doctor: 1 of 1 extension is broken on pi ${PI_VERSION}.`, ""]);
	assert.match(
		lines[0],
		/^::error file=sub\/a%2C b%3A 日本\.ts,line=3,col=1,title=Fails to load .*%0A::add-mask::b%0A.*%250A/,
	);
	assert.match(box.read("~/summary.md"), /^## 1 of 1 extension is broken/);
});

test("markdown holds no markup but its own", async () => {
	const markdown = await printed("markdown");
	const typesIn = (node) => [node.type, ...(node.children ?? []).flatMap(typesIn)];
	const types = new Set(typesIn(unified().use(remarkParse).parse(markdown)));
	assert.deepEqual([...types], ["root", "heading", "text", "paragraph", "code", "strong"]);
	assert.match(markdown, /@\u200bf/);
});

test("SARIF has a rule and a placed result for each finding", async () => {
	const { version, runs } = JSON.parse(await printed("sarif"));
	const [{ ruleId, level, locations, message }] = runs[0].results;
	assert.deepEqual(
		[version, runs[0].tool.driver.rules[0].id, ruleId, level],
		["2.1.0", "load-failed", "load-failed", "error"],
	);
	assert.deepEqual(locations[0].physicalLocation, {
		artifactLocation: { uri: "sub/a%2C%20b%3A%20%E6%97%A5%E6%9C%AC.ts" },
		region: { startLine: 3, startColumn: 1 },
	});
	assert.ok(message.text.includes("\\[d\\](http://e) @f ``` | {{0}}"));
});

test("every format tells that nothing could be checked", async () => {
	for (const format of ["json", "github", "sarif", "markdown"]) {
		const { exit, stdout } = await box.run(["doctor", "absent.ts", "--format", format]);
		assert.deepEqual([exit, stdout.includes("absent.ts does not exist.")], [2, true], format);
	}
});
