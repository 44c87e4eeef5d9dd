// The gate through the library, and what makes it check again.
import assert from "node:assert/strict";
import { chmodSync, readdirSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { PI, piFolder, ROOT, registry, withCommand } from "../support/sandbox.ts";
import { CONTRACTS, GUARD, NOTES, ours, project, REGISTRY, THROWS, WATCH } from "./project.ts";

async function callLibrary(box, call) {
	const library = JSON.stringify(pathToFileURL(join(ROOT, "dist/index.js")));
	const script = `import { check, planLaunch } from ${library}; console.log(JSON.stringify(await ${call}));`;
	const { stdout, stderr } = await box.exec(process.execPath, ["--input-type=module", "-e", script]);
	assert.equal(stderr, "");
	return JSON.parse(stdout);
}

async function decision(box) {
	const { start, remembered } = await callLibrary(box, "planLaunch()");
	return !start ? "refused" : remembered ? "remembered" : "checked";
}

const HELPER = ".pi/extensions/lib/helper.ts";

function projectWithImports() {
	return project({
		[GUARD]: withCommand(
			"guard",
			"helper(outer);",
			'import { helper } from "./lib/helper.ts";\nimport outer from "outer";',
		),
		[HELPER]: "export const helper = () => { void  1; };",
		"node_modules/outer/package.json": { name: "outer", dependencies: { inner: "1" } },
		"node_modules/outer/index.js": 'module.exports = require("inner");',
		"node_modules/inner/package.json": { name: "inner" },
		"node_modules/inner/index.js": "module.exports = 1;",
	}).trust();
}

const breakingChanges = {
	"an edit to a helper that keeps its size and time": (box) => {
		const { atime, mtime } = statSync(box.path(HELPER));
		box.write({ [HELPER]: "export const helper = () => { throw 1; };" });
		utimesSync(box.path(HELPER), atime, mtime);
	},
	"a new project extension": (box) => box.write({ ".pi/extensions/new/index.ts": THROWS }),
	"a first user extension": (box) => box.write({ "~/.pi/agent/extensions/new.ts": THROWS }),
	"a changed registry": (box) => box.write({ [REGISTRY]: registry(CONTRACTS, { piRange: "<1.0.0" }) }),
	"changed settings": (box) => box.write({ ".pi/settings.json": { extensions: ["!guard.ts"] } }),
	"withdrawn trust": (box) => box.trust(null),
	"a removed dependency": (box) => rmSync(box.path("node_modules/outer"), { recursive: true }),
	"a removed dependency of a dependency": (box) => rmSync(box.path("node_modules/inner"), { recursive: true }),
};
for (const [name, change] of Object.entries(breakingChanges)) {
	test(`a remembered pass ends with ${name}`, async () => {
		const box = projectWithImports();
		assert.deepEqual([await decision(box), await decision(box)], ["checked", "remembered"]);
		change(box);
		assert.equal(await decision(box), "refused");
	});
}

for (const through of ["a link", "a script that hides its target"]) {
	test(`a remembered pass ends with a changed pi behind ${through}`, async () => {
		const box = project({
			[REGISTRY]: registry(CONTRACTS, { piRange: ">=1.0.0" }),
			"~/shims/pi": '#!/bin/sh\nexec "$HOME/bin/pi" "$@"\n',
			"~/bin/pi": "",
		}).trust();
		chmodSync(box.path("~/shims/pi"), 0o755);
		const install = (folder) => {
			rmSync(box.path("~/bin/pi"));
			symlinkSync(join(folder, "dist/cli.js"), box.path("~/bin/pi"));
		};
		box.env.PATH = box.path(through === "a link" ? "~/bin" : "~/shims") + delimiter + box.env.PATH;
		install(PI);
		assert.deepEqual([await decision(box), await decision(box)], ["checked", "remembered"]);
		install(await piFolder("0.79.10"));
		assert.equal(await decision(box), "refused");
	});
}

test("a failure is tried again, though no file changed", async () => {
	const box = project({ [NOTES]: withCommand("notes", 'if (!process.env.DATABASE) throw new Error("no database");') });
	const leftOut = async () => (await callLibrary(box, "planLaunch({ approve: true })")).leftOut;
	assert.deepEqual(await leftOut(), ["notes"]);
	box.env.DATABASE = "up";
	assert.deepEqual(await leftOut(), []);
});

test("a remembered start opens no library and starts no process", async () => {
	const box = project().trust();
	await decision(box);
	const libraries = `import { registerHooks } from "node:module";
		registerHooks({ resolve(specifier, context, next) {
			if (!/^(node:(?!child_process)|file:|\\.)/.test(specifier)) console.error(specifier);
			return next(specifier, context);
		} });
		const { planLaunch } = await import(${JSON.stringify(pathToFileURL(join(ROOT, "dist/commands/gate/plan.js")))});
		console.log((await planLaunch()).remembered);`;
	const { stdout, stderr } = await box.exec(process.execPath, ["--input-type=module", "-e", libraries]);
	assert.deepEqual([stdout, stderr], ["true\n", ""]);
});

test("a damaged or unwritable cache only costs time", async () => {
	const box = project().trust();
	await decision(box);
	const results = join(box.env.XDG_CACHE_HOME, "pi-contract-doctor/results");
	for (const name of readdirSync(results)) writeFileSync(join(results, name), 'x\n{"value":{},"stamps":{}}');
	assert.deepEqual([await decision(box), await decision(box)], ["checked", "remembered"]);
	box.env.XDG_CACHE_HOME = box.path(GUARD);
	assert.equal(await decision(box), "checked");
});

test("a check that crashes is a refusal", async () => {
	const plan = await callLibrary(project(), 'planLaunch({ ask() { throw new TypeError("oops"); } })');
	assert.deepEqual([plan.start, plan.message.split("\n")[0]], [false, "The check crashed: TypeError: oops"]);
});

test("the library gives a plan to spawn, a report, and errors with advice", async () => {
	const box = project({ [NOTES]: THROWS });
	const plan = await callLibrary(box, 'planLaunch({ ask: async () => true, args: ["--no-skills"] })');
	assert.deepEqual(
		[plan.extensions, plan.leftOut, plan.args.slice(1)],
		[[box.path(GUARD)], ["notes"], ["--no-skills", "--approve", "-e", WATCH]],
	);
	assert.deepEqual(ours((await box.rpc(plan.command, plan.args, { env: plan.env })).commands), ["guard"]);
	const report = await callLibrary(box, "check({ approve: true, strict: true })");
	assert.deepEqual([report.ok, report.extensions.map(({ verdict }) => verdict)], [false, ["ok", "broken"]]);
	const advice = await callLibrary(box, 'check({ paths: ["absent.ts"] }).catch((error) => error.advice)');
	assert.equal(advice, "Give the path of an extension's file, folder or package.");
});
