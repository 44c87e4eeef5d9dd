// The analysis through the executable, on real pi installs: pi's own examples and pi releases that no history knows.
import assert from "node:assert/strict";
import { cpSync, globSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertValidReport } from "../support/report-schema.ts";
import { extension, PI, piFolder, ROOT, Sandbox } from "../support/sandbox.ts";
import { AGENT, command } from "../support/source.ts";

for (const version of ["0.74.0", "0.79.10", "1.12.0"]) {
	test(`pi ${version}'s own examples have no error in their source`, async () => {
		const pi = await piFolder(version);
		const { report } = await new Sandbox().json([join(pi, "examples/extensions"), "--static", "--pi", pi]);
		// Some examples have dependencies of their own, which pi does not install.
		const errors = report.findings.filter(
			({ severity, message }) => severity === "error" && !message.endsWith("cannot be found."),
		);
		assert.ok(report.extensions.length > 60);
		assert.deepEqual(errors, []);
	});
}

/** A copy of the real pi, with words replaced in the files that match `pattern`. */
function alteredPi(sandbox, { words = {}, pattern = "dist/**/*.{js,d.ts}", manifest = {}, changelog = "" }) {
	const folder = join(sandbox.root, "pi");
	for (const part of ["dist", "package.json", "CHANGELOG.md"])
		cpSync(join(PI, part), join(folder, part), { recursive: true, filter: (path) => !path.endsWith(".map") });
	symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
	const edit = (file, change) => writeFileSync(join(folder, file), change(readFileSync(join(folder, file), "utf8")));
	const names = new RegExp(`\\b(${Object.keys(words).join("|")})\\b`, "g");
	for (const file of globSync(pattern, { cwd: folder }))
		edit(file, (text) => text.replace(names, (word) => words[word] ?? word));
	edit("package.json", (text) => JSON.stringify({ ...JSON.parse(text), ...manifest }));
	edit("CHANGELOG.md", (text) => changelog + text);
	return folder;
}

const RENAMES = { setSessionName: "setSessionTitle", getDocsPath: "getManualPath", model_select: "model_chosen" };
const usingAll = (method, name, event) =>
	extension(`pi.on("${event}", () => pi.${method}(${name}()));`, `import { ${name} } from "${AGENT}";`);

for (const [where, pattern] of [
	["everywhere", undefined],
	["in the running code only", "dist/bundle/**/*.js"],
]) {
	test(`finds a method, an export and an event that were renamed ${where}, with no changelog entry`, async () => {
		const sandbox = new Sandbox({
			"old.ts": usingAll(...Object.keys(RENAMES)),
			"new.ts": usingAll(...Object.values(RENAMES)),
			"use.ts": command('pi.setSessionName("a");'),
		});
		const pi = alteredPi(sandbox, { words: RENAMES, pattern });
		const { codes } = await sandbox.json(["old.ts", "use.ts", "--pi", pi]);
		assert.deepEqual(codes, [
			"error missing-export getDocsPath",
			"error missing-event model_select",
			"error missing-member setSessionName",
			"error missing-member setSessionName",
		]);
		if (!pattern) assert.deepEqual((await sandbox.json(["new.ts", "--pi", pi])).codes, []);
	});
}

test("a later release of a fork is judged by its own surface, changelog and folders", async () => {
	const sandbox = new Sandbox({
		".senpi/extensions/old.ts": extension(
			'pi.on("session_start", () => pi.setSessionName("a")); pi.registerFlag("f", { type: "boolean" }); pi.on("turn_start", () => pi.getFlag("f"));',
			'import { Text } from "@mariozechner/pi-tui"; new Text();',
		),
		"~/.senpi/agent/extensions/mine.ts": extension('pi.on("tool_call", () => pi.setSessionTitle("a"));'),
		".pi/extensions/other.ts": "throw 1;",
	});
	const changelog = `## [2.0.0]\n\n### Breaking Changes\n\n- Renamed \`pi.setSessionName()\` to \`setSessionTitle()\`.\n- Changed \`pi.on("tool_call")\` to run later.\n\n### Changed\n\n- \`pi.getFlag()\` is deprecated.\n\n`;
	const manifest = {
		name: "@fork/senpi",
		version: "2.0.0",
		piConfig: { name: "senpi", configDir: ".senpi" },
		bin: { senpi: "dist/bundle/cli.js" },
	};
	const pi = alteredPi(sandbox, { words: { setSessionName: "setSessionTitle" }, manifest, changelog });

	const { report, codes } = await sandbox.json(["--approve", "--pi", pi]);
	assert.deepEqual(codes, [
		"error missing-member setSessionName",
		"warning deprecated-api getFlag",
		"warning changed-api tool_call",
	]);
	assert.deepEqual(
		report.extensions.map(({ id, score }) => [id, score]),
		[
			["old", 75],
			["mine", 10],
		],
	);
	assert.deepEqual(
		[report.pi.name, report.findings[0].change.version, report.findings[0].snippet.after],
		["@fork/senpi", "2.0.0", "setSessionTitle"],
	);
	assert.deepEqual(
		(await sandbox.json(["--approve", "--since", "2.0.0", "--pi", join(pi, "dist/bundle/cli.js")])).codes,
		["error missing-member setSessionName"],
	);
	await sandbox.run(["fix", "--write", "--approve", "--pi", pi]);
	assert.match(sandbox.read(".senpi/extensions/old.ts"), /pi\.setSessionTitle\("a"\)/);
});

test("--types reports only what pi's types cause", async () => {
	const source = `import type { ExtensionAPI } from "${AGENT}";
import { Type, complete } from "@earendil-works/pi-ai";
export default function (pi: ExtensionAPI) {
	const own: number = "not about pi";
	pi.on("turn_end", (_event, ctx) => ctx.ui.notify(String([own, Type, typeof complete]), "loud"));
}`;
	const { codes, report, exit } = await new Sandbox({ "a.ts": source }).json(["a.ts", "--types"]);
	assert.deepEqual([exit, codes, report.findings[0].location.line], [0, ["warning type-error TS2345"], 5]);
});

test("--profile dex says what is lost there", async () => {
	const source = extension(
		`pi.registerTool({ name: "t", execute: async () => ({ content: [] }), parameters: { type: "object", anyOf: [{ $ref: "#/a" }] } });
		pi.registerFlag("f", { type: "boolean" });
		pi.on("tool_call", () => pi.exec("ls", []));
		pi.on("input", (_, ctx) => ctx.ui.notify("a"));
		pi.registerCommand("c", { handler: () => pi.sendUserMessage("a") });`,
	);
	const sandbox = new Sandbox({ "a.ts": source });
	const { codes, exit } = await sandbox.json(["a.ts", "--profile", "dex"]);
	assert.deepEqual(
		[exit, codes],
		[
			0,
			["$ref", "input", "notify", "registerCommand", "sendUserMessage"].map(
				(name) => `warning unsupported-by-host ${name}`,
			),
		],
	);
	assert.match((await sandbox.run(["a.ts", "--profile", "other"])).stderr, /Choose one of: dex/);
});

test("an error that the real load disproves is a warning", async () => {
	const outOfSight = 'new Function("p", "p.registerWidget = () => {}")(pi);';
	const sandbox = new Sandbox({
		"early.ts": extension(`${outOfSight} pi.registerWidget("a");`),
		"late.ts": command('pi.registerPanel("a");'),
	});
	const { codes, report } = await sandbox.json(["early.ts", "late.ts"]);
	assert.deepEqual(codes, ["error missing-member registerPanel", "warning missing-member registerWidget"]);
	assertValidReport(report);
	const unloaded = await sandbox.json(["early.ts", "--static"]);
	assert.deepEqual(unloaded.codes, ["error missing-member registerWidget"]);
	assertValidReport(unloaded.report);
});
