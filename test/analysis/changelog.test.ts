import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { parseSection } from "../../src/inputs/changelog/parse.ts";
import { splitSections } from "../../src/inputs/changelog/sections.ts";
import { shippedHistory } from "../../src/inputs/surface/target.ts";
import { PI } from "../support/sandbox.ts";

const SEEDED = { seed: 7, numRuns: 150 };

function parse(changelog) {
	return splitSections(changelog)
		.flatMap(parseSection)
		.map(({ kind, subjects, replacements }) => [kind, subjects.join(), replacements.join()]);
}

const breaking = (bullet) => parse(`## [2.0.0] - 2027-01-01\n\n### Breaking Changes\n\n- ${bullet}\n`);

test("tells a bullet's subject from its replacement and its context", () => {
	assert.deepEqual(breaking("Removed `a()` and `b` from `Owner`. Use `c()` with `event.reason` instead."), [
		["removed", "Owner.a,Owner.b", "c"],
	]);
	assert.deepEqual(breaking("`Owner.a(model)` has been replaced by `b(model)` because `other` changed."), [
		["renamed", "Owner.a", "b"],
	]);
	assert.deepEqual(breaking("Renamed the hook from `before` to `after` ([#12](https://example.com/12))"), [
		["renamed", "before", "after"],
	]);
	assert.deepEqual(breaking("Removed `Owner.a()`, `b()`, and `c()`."), [["removed", "Owner.a,Owner.b,Owner.c", ""]]);
	assert.deepEqual(breaking('Changed `pi.on("tool_call")` to run after `tool_result`.'), [
		["changed", "tool_call", ""],
	]);
	assert.deepEqual(breaking("Changed the default theme."), []);
});

test("finds deprecations in prose, and takes `!` in a version heading as breaking", () => {
	assert.deepEqual(parse("## 2.0.0\n### Added\n- Added `b`. `a` is deprecated in favor of `b`.\n- Added `c`."), [
		["deprecated", "a", "b"],
	]);
	assert.deepEqual(parse("## [2.0.0]\n### Changed\n- `a` now returns a promise."), []);
	assert.deepEqual(parse("## [2.0.0!]\n### Changed\n- `a` now returns a promise."), [["changed", "a", ""]]);
	assert.deepEqual(parse("## 2.0.0!\n- `a` now returns a promise."), [["changed", "a", ""]]);
});

test("the shipped entries are what the parser makes of pi's own changelog", () => {
	const sections = splitSections(readFileSync(join(PI, "CHANGELOG.md"), "utf8")).filter(({ version }) =>
		/^(1\.|0\.(6|8[0-7])\d?\.)/.test(version),
	);
	const shipped = shippedHistory().changelog.filter(({ version }) =>
		sections.some((section) => section.version === version),
	);
	assert.deepEqual(shipped, sections.reverse().flatMap(parseSection));
});

test("roles survive any names, line ends and bullet marks", () => {
	const name = fc.stringMatching(/^[a-z][A-Za-z]{2,10}$/);
	const wording = fc.constantFrom(
		["Removed `A`; use `B` when `C` is set.", "removed"],
		["Renamed `A` to `B` for `C`.", "renamed"],
		["`A` is deprecated. Use `B`. See `C`.", "deprecated"],
	);
	const layout = fc.tuple(fc.constantFrom("\n", "\r\n"), fc.constantFrom("-", "*", "+"));
	const property = fc.property(
		fc.uniqueArray(name, { minLength: 3, maxLength: 3 }),
		wording,
		layout,
		([a, b, c], [text, kind], [newline, mark]) => {
			const bullet = text.replace(/`([ABC])`/g, (_, letter) => `\`${{ A: a, B: b, C: c }[letter]}\``);
			assert.deepEqual(parse(["## [2.0.0]", "", "### Breaking", `${mark} ${bullet}`].join(newline)), [[kind, a, b]]);
		},
	);
	fc.assert(property, SEEDED);
});

test("any text parses, and yields only names that it holds", () => {
	const piece = fc.oneof(
		fc.constantFrom("\n", "\n- ", "`", "### Breaking", "Removed ", " use ", "```", "\n  - ", "`a`", ". "),
		fc.string({ maxLength: 6 }),
	);
	const property = fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
		const text = `## 2.0.0!\n${pieces.join("")}`;
		for (const [, subjects] of parse(text)) assert.ok(subjects.split(/[,.]/).every((word) => text.includes(word)));
	});
	fc.assert(property, SEEDED);
});
