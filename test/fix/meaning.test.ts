// A repair keeps the meaning: the repaired extension sees on today's pi what the original saw on the pi it was written for.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import fc from "fast-check";
import { PI, Sandbox, until } from "../support/sandbox.ts";
import { callTool, scriptedModel } from "../support/scripted-model.ts";
import { MODEL, program } from "./programs.ts";
import { oldPi, repairAll } from "./support.ts";

/** Starts a run with a custom message, as only an extension can. */
const DRIVER = `export default (pi) => pi.registerCommand("custom", { handler: async () =>
	pi.sendMessage({ customType: "c", content: "custom", display: false }, { triggerTurn: true }) });`;

/** Takes one pi through a session with all the extensions, and returns what each has logged. */
async function logsOn(t, executable, sources) {
	const ids = Object.keys(sources);
	const model = await scriptedModel(t, ({ text, tools }) => {
		const calls = tools
			.filter((name) => ids.includes(name))
			.map((name, index) => ({ ...callTool(name, {}).tool_calls[0], index }));
		return text === "call the tools" ? { tool_calls: calls } : { content: "done" };
	});
	const sandbox = new Sandbox({
		...Object.fromEntries(ids.map((id) => [`~/.pi/agent/extensions/${id}.ts`, sources[id]])),
		"~/.pi/agent/extensions/driver.ts": DRIVER,
		"~/.pi/agent/models.json": { providers: { scripted: { ...model.settings.providers.scripted, models: [MODEL] } } },
		"~/.pi/agent/auth.json": { openai: { type: "api_key", key: "stored" } },
	});
	const args = [executable, "--mode", "rpc", "--provider", "scripted", "--model", "m"];
	const { child, output, done } = sandbox.start(process.execPath, args, { env: { SET_API_KEY: "from the variable" } });
	t.after(() => child.kill());
	const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
	const send = async (request, lastType = "response") => {
		child.stdin.write(`${JSON.stringify(request)}\n`);
		for (let line = await lines.next(); !line.done; line = await lines.next()) {
			const message = JSON.parse(line.value);
			if (message.type === lastType) return message.data;
		}
		assert.fail(output.stderr);
	};
	const isIdle = async () => !(await send({ type: "get_state" })).isStreaming;
	const run = async (message) => {
		await send({ type: "prompt", message }, "agent_end");
		while (!(await isIdle()));
	};

	await run("call the tools");
	await run("/custom");
	const commands = ids.filter((id) => sources[id].includes("registerCommand"));
	for (const id of commands) await send({ type: "prompt", message: `/${id}` });
	await until(
		() => commands.every((id) => existsSync(sandbox.path(`${id}.done`))),
		() => output.stdout.slice(-3000),
	);
	const [{ entryId }] = (await send({ type: "get_fork_messages" })).messages;
	await send({ type: "fork", entryId });
	await send({ type: "new_session" });
	child.kill();
	await done;
	return Object.fromEntries(
		ids.map((id) => [id, existsSync(sandbox.path(`${id}.log`)) ? sandbox.read(`${id}.log`) : ""]),
	);
}

test("a repair keeps the meaning", async (t) => {
	const programs = fc.sample(program, { seed: 14, numRuns: 120 }).map(({ kind, source }, index) => ({
		kind,
		id: `e${index}`,
		source: source.replaceAll("$ID", `e${index}`),
	}));
	const results = await repairAll(programs.map(({ source }) => source));
	// What is held back is reported as still broken, so nothing is promised for it.
	const repaired = programs
		.map((item, index) => ({ ...item, ...results[index] }))
		.filter(({ left, migrated }) => left.length === 0 && migrated.some((symbol) => symbol !== "@mariozechner"));
	const kindsOf = (items) => [...new Set(items.map(({ kind }) => kind))].sort();
	assert.deepEqual(kindsOf(repaired), kindsOf(programs));
	assert.ok(repaired.length > programs.length / 2, `Only ${repaired.length} were repaired.`);

	const before = await logsOn(t, await oldPi(), Object.fromEntries(repaired.map(({ id, source }) => [id, source])));
	const after = await logsOn(
		t,
		join(PI, "dist/bundle/cli.js"),
		Object.fromEntries(repaired.map(({ id, text }) => [id, text])),
	);
	const idle = repaired.filter(({ id }) => before[id] === "");
	assert.deepEqual(
		idle.map(({ source }) => source),
		[],
	);
	const changed = repaired.filter(({ id }) => after[id] !== before[id]);
	const explain = ({ id, text }) => `${text}\nlogs\n${after[id]}\nin place of\n${before[id]}`;
	assert.equal(changed.length, 0, changed.map(explain).join("\n"));
});
