// What a folder stands for, and the package in the working folder.
import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { relative } from "node:path";
import { test } from "node:test";
import { entriesAt } from "../../src/inputs/discovery/conventions.ts";
import { placesAt } from "../../src/inputs/discovery/search.ts";
import { Disk } from "../../src/platform/disk.ts";
import { extension, Sandbox, unwrapped, withCommand } from "../support/sandbox.ts";

const ONE = withCommand("one");
const CONFIG = 'import "@earendil-works/pi-ai";\nexport default { test: {} };';
const TOOL = extension(
	'pi.registerTool({ name: "t", description: "t", parameters: { type: "object" }, execute: async () => ({ content: [] }) });',
);
const manifest = (name, extensions, more) => ({ name, private: true, pi: { extensions }, ...more });

/** Each layout's files, where those marked `+` are the ones to find. */
const LAYOUTS = {
	"a workspace": {
		"package.json": { workspaces: ["packages/*"] },
		"index.js": "module.exports = {};",
		"vitest.config.ts": CONFIG,
		"+.pi/extensions/dev.ts": ONE,
		"packages/a/package.json": manifest("a", ["src/main.ts"]),
		"+packages/a/src/main.ts": ONE,
		"packages/a/src/helper.ts": ONE,
		"+packages/b/index.ts": 'export { default } from "./src/b.ts";',
		"packages/b/src/b.ts": ONE,
		"packages/site/index.ts": "export default function App() {}",
		"packages/site/test/fixture.ts": ONE,
	},
	dotfiles: {
		"+.pi/agent/extensions/a.ts": ONE,
		".pi/agent/npm/node_modules/other/index.ts": ONE,
		"+stowed/.pi/agent/extensions/b/index.ts": ONE,
		"+dot_pi/agent/extensions/c.ts": ONE,
		".config/editor/extensions/theme.js": "export default function () {}",
		"clone/.git/HEAD": "",
		"clone/index.ts": ONE,
	},
	"a folder of extensions": {
		"+a.ts": ONE,
		"+b/index.js": ONE,
		"+throws.ts": "export default function () { throw new Error(); }",
		"helper.ts": "export const two = 2;",
		"a.test.ts": ONE,
		"vitest.config.ts": CONFIG,
	},
	"an extensions folder beside the package's own helpers": { "+extensions/a.ts": ONE, "src/part/index.ts": ONE },
	"a script that forgot its default export": { "+a.ts": "export function start(pi) {}", "build.js": "run();" },
	"only a tool's settings": { "vitest.config.ts": CONFIG, "eslint.config.js": "export default [];" },
};

for (const [name, layout] of Object.entries(LAYOUTS)) {
	test(`the extensions in ${name} are found, and nothing else`, () => {
		const box = new Sandbox(
			Object.fromEntries(Object.entries(layout).map(([file, text]) => [file.replace("+", ""), text])),
		);
		symlinkSync(box.cwd, box.path("loop"));
		const disk = new Disk();
		const found = placesAt(disk, box.cwd, ".pi").flatMap(({ path }) => entriesAt(disk, path, ""));
		const wanted = Object.keys(layout).filter((file) => file.startsWith("+"));
		assert.deepEqual([...new Set(found)].map((file) => `+${relative(box.cwd, file)}`).sort(), wanted.sort());
	});
}

test("a workspace's packages do not clash, and a script that becomes an extension is found", async () => {
	const box = new Sandbox({
		"a/package.json": manifest("a", ["index.ts"]),
		"a/index.ts": TOOL,
		"b/package.json": manifest("b", ["index.ts"]),
		"b/index.ts": TOOL,
		"c/index.ts": "",
	});
	const check = async () => {
		const { exit, report } = await box.json(["."]);
		return [exit, ...report.extensions.map(({ id }) => id)];
	};
	assert.deepEqual(await check(), [0, "a", "b"]);
	box.write({ "c/index.ts": ONE });
	assert.deepEqual(await check(), [0, "a", "b", "c"]);
});

test("an entry that is not built yet is named, and its source is checked meanwhile", async () => {
	const box = new Sandbox({
		"package.json": manifest("kit", ["./dist/index.js"], { scripts: { build: "tsc" } }),
		"src/index.ts": ONE,
	});
	const { exit, stdout } = await box.run([".", "--static"]);
	assert.equal(exit, 2);
	assert.match(unwrapped(stdout), /1 extension.*lists \.\/dist\/index\.js, which is not built yet.*`npm run build`/);
});

test("with no path, the package in the working folder is checked, and runs only where it is trusted", async () => {
	const installed = "~/.pi/agent/npm/node_modules/kit";
	const box = new Sandbox({
		"package.json": manifest("kit", ["tool.ts", "old.ts"]),
		"tool.ts": TOOL,
		"old.ts": extension(
			'writeFileSync("ran", ""); pi.on("session_switch", (_, ctx) => ctx.ui.notify("Hi"));',
			'import { writeFileSync } from "node:fs";',
		),
		"~/.pi/agent/settings.json": { packages: ["npm:kit"] },
		[`${installed}/package.json`]: manifest("kit", ["tool.ts"], { version: "1.0.0" }),
		[`${installed}/tool.ts`]: TOOL,
	});
	const check = async (args) => {
		const { exit, codes, report } = await box.json(args);
		return [exit, report.summary.extensions, codes, existsSync(box.path("ran"))];
	};
	assert.deepEqual(await check([]), [2, 3, ["error missing-event session_switch"], false]);
	assert.deepEqual(await check(["--approve"]), [1, 3, ["error missing-event session_switch"], true]);
});
