import assert from "node:assert/strict";
import { test } from "node:test";
import { shippedHistory } from "../../src/inputs/surface/target.ts";
import { extension, piFolder, Sandbox, SHARED_CACHE } from "../support/sandbox.ts";
import { AGENT, CORE, command, faultsIn } from "../support/source.ts";

const contract = (piRange) =>
	`{\n  // Mine.\n  "schemaVersion": 1,\n  "extensions": [{ "id": "a", "entry": "a.ts", "piRange": "${piRange}", "failureMode": "degrade" }]\n}\n`;

test("confirms the edges with real loads, names the line that sets the bound, and stores the range", async () => {
	await Promise.all(["0.74.0", "0.79.10"].map(piFolder));
	const source = command("clearApiProviders();", 'import { clearApiProviders } from "@earendil-works/pi-ai";');
	const sandbox = new Sandbox({ ".pi/extensions/a.ts": source, ".pi/extensions/contracts.json": contract(">=0.74.0") });
	const { exit, report } = await sandbox.json(["range", "--write", "--approve"], {
		env: { XDG_CACHE_HOME: SHARED_CACHE },
	});
	const [{ piRange, tested, bounds }] = report.ranges;
	assert.deepEqual([exit, piRange], [0, ">=0.74.0 <=0.79.10"]);
	assert.deepEqual(
		tested.filter(({ evidence }) => evidence === "observed").map(({ version }) => version),
		["0.74.0", "0.79.10"],
	);
	assert.deepEqual(
		bounds.map(({ version, symbol, location }) => [version, symbol, location.line]),
		[["0.80.2", "clearApiProviders", 1]],
	);
	assert.equal(sandbox.read(".pi/extensions/contracts.json"), contract(">=0.74.0 <=0.79.10"));
});

test("--static needs no pi and no download, and agrees with a check of each release", async () => {
	const sources = [
		command("ctx.isProjectTrusted(); uuidv7();", `import { uuidv7 } from "${CORE}";`),
		command(
			"new InMemorySessionRepo(); getAgentDir();",
			`import { InMemorySessionRepo } from "${CORE}"; import { getAgentDir } from "${AGENT}";`,
		),
		extension('pi.registerTool({ name: "t", execute() {} }); pi.on("agent_settled", () => work());'),
		command('ctx.ui.notify("a");'),
	];
	const sandbox = new Sandbox(Object.fromEntries(sources.map((source, index) => [`${index}.ts`, source])));
	const { report } = await sandbox.json(["range", ".", "--static"], { env: { PATH: "" } });
	assert.equal(report.ranges.length, sources.length);
	for (const [index, { tested }] of report.ranges.entries()) {
		for (const { version, verdict } of tested) {
			const isBroken = (await faultsIn(sources[index], version)).some((fault) => fault.startsWith("error"));
			assert.equal(verdict === "broken", isBroken, `${index}.ts on ${version}`);
		}
	}
	const [bound] = report.ranges[2].bounds;
	assert.ok(bound.message.includes(`this is ${bound.version}.`), bound.message);
	assert.equal(report.ranges[3].piRange, `>=0.74.0 <=${shippedHistory().releases.at(-1).version}`);
});

test("support can have a hole", async () => {
	const sandbox = new Sandbox({
		"a.ts": command("new Editor().isEditorEmpty();", 'import { Editor } from "@earendil-works/pi-tui";'),
	});
	const [{ piRange }] = (await sandbox.json(["range", "a.ts", "--static"])).report.ranges;
	assert.match(piRange, /^>=0\.74\.0 <=0\.79\.0 \|\| >=0\.79\.6 <=/);
});

test("gives the range of the whole set-up, holds it against peerDependencies, and stores an open end", async () => {
	const sandbox = new Sandbox({
		"package.json": { name: "both", pi: { extensions: ["a.ts", "b.ts"] }, peerDependencies: { [AGENT]: "<0.80.0" } },
		"a.ts": command("ctx.isProjectTrusted();"),
		"b.ts": command("AuthStorage.create();", `import { AuthStorage } from "${AGENT}";`),
		"contracts.json": contract(">=0.74.0"),
	});
	const { report } = await sandbox.json(["range", ".", "--static", "--write"]);
	assert.equal(report.setUpRange, ">=0.79.1 <=0.80.7");
	assert.deepEqual(report.peerRanges, [
		{
			package: "both",
			peer: AGENT,
			declared: "<0.80.0",
			allowedButBroken: ">=0.74.0 <=0.79.0",
			workingButExcluded: ">=0.80.2 <=0.80.7",
			suggested: ">=0.79.1 <=0.80.7",
		},
	]);
	assert.equal(sandbox.read("contracts.json"), contract(">=0.79.1"));
});
