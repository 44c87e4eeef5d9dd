// The text that /check-extensions reads and writes.
import assert from "node:assert/strict";
import { homedir } from "node:os";
import { test } from "node:test";
import { completions, parseRequest } from "../../src/extension/arguments.ts";
import { briefing, LARGEST_BRIEFING, select } from "../../src/extension/briefing.ts";
import { casesOf } from "../../src/extension/cases.ts";
import { gitHubRepository } from "../../src/extension/issues/destination.ts";
import { draftOf, fingerprintsIn } from "../../src/extension/issues/draft.ts";
import { forSharing } from "../../src/extension/sharing.ts";

function finding(extension, fingerprint, more) {
	const words = { message: "It is gone. ".repeat(20), advice: "Use another." };
	return { code: "missing-event", severity: "error", evidence: "static", extension, fingerprint, ...words, ...more };
}

function casesFor(ids, findings) {
	return casesOf({ extensions: ids.map((id) => ({ id, entry: id, verdict: "broken" })), findings }, "/project");
}

test("home folders do not leave the machine", () => {
	assert.equal(forSharing(`${homedir()}/a, /Users/name/b and C:\\Users\\name\\c`), "~/a, ~/b and ~\\c");
	assert.equal(forSharing("src/home/page.ts"), "src/home/page.ts");
});

test("a title says what broke, in which extension, on which pi", () => {
	const titleFor = (more) => {
		const [owner] = casesFor(["notes"], [finding("notes", "f", { symbol: "session_switch", ...more })]);
		return draftOf(owner, owner.findings, "", "1.12.0").title;
	};
	assert.equal(titleFor(), "notes on pi 1.12.0: Event that this pi never emits (session_switch)");
	assert.equal(
		titleFor({ affects: ["tool:search", "command:review"] }),
		"notes on pi 1.12.0: /review and the tool search stop working. Event that this pi never emits (session_switch)",
	);
});

test("the briefing puts the most harmful first, keeps its size, and says what is left out", () => {
	const many = Array.from({ length: 500 }, (_, index) => finding("noisy", `n${index}`));
	const others = [
		finding("low", "l", { severity: "warning" }),
		finding("high", "h", { code: "load-failed" }),
		finding("high", "note", { severity: "note" }),
	];
	const selection = select(casesFor(["low", "noisy", "high"], [...others, ...many]));
	const text = briefing(selection, "1.12.0", 1);
	assert.ok(text.length <= LARGEST_BRIEFING && text.length > LARGEST_BRIEFING * 0.9, `${text.length}`);
	assert.deepEqual(text.match(/^## .*/gm), ["## high", "## noisy", "## low"]);
	assert.ok(text.includes(`${500 - selection.cases[1].findings.length} findings in noisy`));
	assert.ok(!text.includes("Fingerprint: note"));
});

test("quoted text cannot leave its code block or forge a marker", () => {
	const entry = "```\n@someone <!-- pi-contract-doctor:forged -->";
	const [owner] = casesFor(["@team/a"], [finding("@team/a", "real", { change: { kind: "removed", entry } })]);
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
		"ssh://git@ssh.github.com:443/team/app.js.git",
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
