// Every name that was measured to be gone is an error, and none that only looks gone is.
// removals.json was measured by loading a probe extension into seven pi releases.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { extension } from "../support/sandbox.ts";
import { AGENT, CORE, command, factsOf, TUI } from "../support/source.ts";

const { removed, survivors } = JSON.parse(readFileSync(new URL("removals.json", import.meta.url), "utf8"));

const MODULES = {
	Agent: CORE,
	ScrollView: TUI,
	TuiAltScreen: TUI,
	TuiMainScreen: TUI,
	Type: "typebox",
	Value: "typebox/value",
};

function sourceOf({ kind, module, owner, name, ...row }, use) {
	if (kind === "event") return extension(`pi.on("${name}", () => work());`);
	if (kind === "export") return command(use("thing"), `import { ${name} as thing } from "${module}";`);
	const way = Object.values(row)[0];
	if (way.includes("message_end"))
		return extension(`pi.on("message_end", (event) => { ${use(`event.message.${name}`)} });`);
	if (way.includes("ctx.ui factory")) return command(`ctx.ui.custom((tui) => { ${use(`tui.${name}`)} });`);
	const ways = {
		static: owner,
		"command ctx": "ctx",
		"createAgentSession().session": "(await createAgentSession()).session",
	};
	const receiver = ways[way] ?? `(${way}${way.startsWith("new ") ? "()" : ""})`;
	const imported = receiver.includes(owner) && !receiver.includes("createAgentSession") ? owner : "createAgentSession";
	return command(use(`${receiver}.${name}`), `import { ${imported} } from "${MODULES[imported] ?? AGENT}";`);
}

async function errorsOf(row, use) {
	const { faults } = await factsOf(sourceOf(row, use));
	return faults.filter(({ severity, code }) => severity === "error" && code.startsWith("missing-"));
}

const USES = { called: (name) => `${name}();`, read: (name) => `console.log(${name});` };

for (const [how, use] of Object.entries(USES)) {
	test(`each removed name is an error when it is ${how}`, async () => {
		const missed = [];
		for (const row of removed) {
			const words = (await errorsOf(row, use)).flatMap(({ symbol, message }) => `${symbol} ${message}`.split(/\W/));
			if (!words.includes(row.ownerGone ? row.owner : row.name)) missed.push(`${row.owner ?? row.module} ${row.name}`);
		}
		assert.deepEqual([removed.length, missed], [300, []]);
	});

	test(`no survivor is an error when it is ${how}`, async () => {
		const alarms = [];
		for (const row of survivors) alarms.push(...(await errorsOf(row, use)).map(({ message }) => message));
		assert.deepEqual(alarms, []);
	});
}

test("advice never names something that this pi has removed too", async () => {
	const source = command("discoverAuthStorage();", `import { discoverAuthStorage } from "${AGENT}";`);
	const adviceOn = async (version) => (await factsOf(source, version)).faults[0].advice;
	assert.equal(await adviceOn("0.79.10"), "Use AuthStorage.");
	assert.equal(
		await adviceOn("1.12.0"),
		"Use ctx.modelRegistry.getApiKeyForProvider or ctx.modelRegistry.getProviderAuth or readStoredCredential or ModelRuntime.",
	);
});
