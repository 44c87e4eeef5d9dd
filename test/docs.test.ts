// The docs and the code list the same things.

import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { SET_UP_CHECKS } from "../src/checks/index.ts";
import { SOURCE_CHECKS } from "../src/checks/source/index.ts";
import { OPTIONS } from "../src/cli/invocation.ts";
import { CODES_BY_AREA } from "../src/model/codes/index.ts";
import { ROOT, Sandbox } from "./support/sandbox.ts";

const read = (file) => readFileSync(join(ROOT, file), "utf8");
const pages = globSync(["README.md", "docs/**/*.md"], { cwd: ROOT });

test("every finding code has a section, and every section a code", () => {
	for (const [area, codes] of Object.entries(CODES_BY_AREA)) {
		const sections = [...read(`docs/findings/${area}.md`).matchAll(/^## (.*)\n\n\S/gm)].map(([, code]) => code);
		assert.deepEqual(sections, Object.keys(codes));
	}
});

test("every check is listed", () => {
	const defined = globSync("src/checks/*/*.ts", { cwd: ROOT }).flatMap((file) => [
		...read(file).matchAll(/^export function\* (\w+)\(\s*(?:\{[^}]*\}|\w+): (?:SetUp|Reading)/gm),
	]);
	assert.deepEqual(
		defined.map(([, name]) => name).sort(),
		[...SET_UP_CHECKS, ...SOURCE_CHECKS].map(({ name }) => name).sort(),
	);
});

test("every option is documented, and every link leads somewhere", () => {
	const manual = pages.map(read).join("\n");
	assert.deepEqual(
		Object.keys(OPTIONS).filter((name) => name !== "version" && !manual.includes(`--${name}`)),
		[],
	);
	const links = pages.flatMap((page) =>
		[...read(page).matchAll(/\]\((?!\w+:|#)([^)#]+)/g)].map(([, link]) => join(ROOT, dirname(page), link)),
	);
	assert.deepEqual(
		links.filter((link) => !existsSync(link)),
		[],
	);
});

test("explain prints a code's page, an API's history, or what was probably meant", async () => {
	const explain = (subject) => new Sandbox().run(["explain", subject]);
	assert.match(
		(await explain("missing-event")).stdout,
		/^missing-event: Event that this pi never emits\n\npi accepts any event name[^#]*session_start[^#]*$/,
	);
	assert.match(
		(await explain("session_switch")).stdout,
		/^session_switch \(event\)\n- In pi since 0\.50\.\d+ or earlier\.\n- Removed in pi 0\.65\.0\.\n- Use session_start\./,
	);
	assert.match((await explain("ctx.isProjectTrusted")).stdout, /Added after pi 0\.79\.0, by 0\.79\.1\.\n- It is in pi/);
	assert.deepEqual((await explain("AuthStorage")).stdout.match(/^\w.*/gm), ["AuthStorage (export of pi-coding-agent)"]);
	const { exit, stderr } = await explain("mising-member");
	assert.deepEqual([exit, stderr.includes('Did you mean "missing-member"?')], [2, true]);
});
