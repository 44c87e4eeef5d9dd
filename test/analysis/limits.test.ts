// Source of unusual size or depth.
import assert from "node:assert/strict";
import { test } from "node:test";
import { extension, Sandbox } from "../support/sandbox.ts";
import { command, faultsIn } from "../support/source.ts";

const FAULT = "ctx.modelRegistry.getApiKey();";
const FOUND = ["error missing-member getApiKey"];

test("a flat chain of 2,000 calls is no nesting", async () => {
	assert.deepEqual(await faultsIn(command(`builder${".add(1)".repeat(2000)}; ${FAULT}`)), FOUND);
});

test("a long list of branches is no nesting", async () => {
	const branches = Array.from({ length: 500 }, (_, index) => `if (args === "${index}") run(${index});`);
	assert.deepEqual(await faultsIn(command(`${branches.join(" else ")} ${FAULT}`)), FOUND);
});

test("finds the one faulty handler among 3,000", async () => {
	const handlers = Array.from(
		{ length: 3000 },
		(_, index) =>
			`pi.registerCommand("c${index}", { handler: (args, ctx) => { ${index === 1234 ? FAULT : "show(ctx, args);"} } });`,
	);
	const helper = "const show = (ctx, text) => ctx.ui.notify(text);";
	assert.deepEqual(await faultsIn(extension(handlers.join("\n"), helper)), FOUND);
});

test("source past a limit is unchecked, never healthy", async () => {
	const deep = extension(`${"[".repeat(200_000)}pi.on("a")${"]".repeat(200_000)};`);
	const sandbox = new Sandbox({
		"deep.ts": deep,
		"large.ts": `//${"x".repeat(33 * 2 ** 20)}`,
		"fine.ts": extension(""),
	});
	const { exit, report } = await sandbox.json(["deep.ts", "large.ts", "fine.ts", "--static"]);
	assert.equal(exit, 2);
	assert.deepEqual(
		report.skipped.map(({ check, reason }) => [check, /2000 levels|32 MB|static/.exec(reason)?.[0]]),
		[
			["load", "static"],
			["deep", "2000 levels"],
			["large", "32 MB"],
		],
	);
});
