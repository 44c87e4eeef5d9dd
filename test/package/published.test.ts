// What an author's package would lack once it is published, and an installed package that lacks it.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { Sandbox, withCommand } from "../support/sandbox.ts";

const manifest = (fields) => ({ name: "jar", version: "1.0.0", pi: { extensions: ["./index.ts"] }, ...fields });
const packageIn = (folder, fields, files = {}) =>
	Object.fromEntries(
		Object.entries({ "package.json": manifest(fields), "index.ts": withCommand("jar"), ...files }).map(
			([file, contents]) => [`${folder}/${file}`, contents],
		),
	);

test("an entry that is left out, no manifest, and pi's own package as a dependency", async () => {
	const leftOut = { files: ["lib"], scripts: { prepare: "touch prepared" } };
	const box = new Sandbox({
		...packageIn("left-out", leftOut),
		...packageIn("bare", { name: "bare", pi: undefined }),
		...packageIn("copy", { name: "copy", dependencies: { "@earendil-works/pi-tui": "*" } }),
		...packageIn("fine", { name: "fine", files: ["index.ts"] }),
		...packageIn("private", { ...leftOut, name: "private", private: true }),
		...packageIn("node_modules/installed", { ...leftOut, name: "installed" }),
		"repository/package.json": { private: true, pi: { extensions: ["./inner/index.ts"] } },
		...packageIn("repository/inner", { name: "inner", pi: undefined }),
		...packageIn(".pi/extensions/local", { name: "local", pi: undefined }),
	});
	const paths = [
		"left-out",
		"bare",
		"copy",
		"fine",
		"private",
		"repository",
		"node_modules/installed",
		".pi/extensions/local",
	];
	assert.deepEqual((await box.json([...paths, "--static"])).codes, [
		"error not-published index.ts",
		"error no-manifest index.ts",
		"warning host-package-dependency @earendil-works/pi-tui",
	]);
	assert.ok(!existsSync(box.path("left-out/prepared")));
});

test("imports that the published package cannot resolve", async () => {
	const imports = `import data from "./data.json"; import { help } from "./lib/help.ts"; import { Shape } from "./types.ts";
		import tool from "tool"; import { Other } from "typed"; import real from "real";`;
	const library = (name) => ({
		[`node_modules/${name}/index.js`]: "",
		[`node_modules/${name}/package.json`]: { name },
	});
	const box = new Sandbox(
		packageIn(
			"jar",
			{ files: ["index.ts"], dependencies: { real: "*" }, devDependencies: { tool: "*", typed: "*", real: "*" } },
			{
				"index.ts": withCommand("jar", "const shapes: [Shape, Other] = help(data, tool, real);", imports),
				"data.json": {},
				"lib/help.ts": 'export { help } from "./echo.ts";',
				"lib/echo.ts": "export const help = () => [];",
				"types.ts": "export interface Shape {}",
				...library("tool"),
				...library("typed"),
				...library("real"),
			},
		),
	);
	assert.deepEqual((await box.json(["jar", "--static"])).codes, [
		"error not-published data.json",
		"error not-published lib/help.ts",
		"error dev-dependency-imported tool",
	]);
});

test("a new .npmignore is noticed, and the gate does not mind it", async () => {
	const box = new Sandbox(packageIn("jar", {}));
	assert.deepEqual((await box.json(["jar", "--static"])).codes, []);
	box.write({ "jar/.npmignore": "*.ts\r\n" });
	assert.deepEqual((await box.json(["jar", "--static"])).codes, ["error not-published index.ts"]);
	assert.ok((await box.gate([], ["-e", "jar"])).commands.includes("jar"));
});

test("an installed package that yields no extension is an error, and does not lock the user out", async () => {
	const box = new Sandbox({
		"~/.pi/agent/settings.json": { packages: ["npm:jar"] },
		"~/.pi/agent/npm/node_modules/jar/package.json": manifest({}),
		"~/.pi/agent/extensions/other.ts": withCommand("other"),
	});
	const { exit, codes } = await box.json([]);
	assert.deepEqual([exit, codes], [1, ["error package-incomplete jar"]]);
	assert.ok((await box.gate()).commands.includes("other"));
});
