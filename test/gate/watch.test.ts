// The watch inside the real pi.
import assert from "node:assert/strict";
import { cpSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { bun } from "../support/programs.ts";
import { extension, PI, PI_VERSION, ROOT, registry, withCommand } from "../support/sandbox.ts";
import { GUARD, NOTES, REGISTRY, SUBAGENTS, THROWS, WATCH } from "./project.ts";
import { GUARD_CONTRACT, HANDLER, watched } from "./watched.ts";

const NO_HANDLER = "Tools are blocked. The core extension guard has not registered its tool_call handler.";
const NEEDS_POLICY = extension(`if (!process.env.POLICY) return;\n${HANDLER}`);

function assertBlocked({ ran, told }, cause) {
	assert.equal(ran, false);
	assert.match(told, new RegExp(`^Tools are blocked\\. .*${cause}`));
}

/** Installs a second copy of the doctor as a pi package. */
function installPackage(box) {
	for (const part of ["package.json", ".pi", "dist", "data"])
		cpSync(join(ROOT, part), box.path(`~/doctor/${part}`), { recursive: true });
	symlinkSync(join(ROOT, "node_modules"), box.path("~/doctor/node_modules"));
	box.write({ "~/.pi/agent/settings.json": { packages: [box.path("~/doctor")] } });
}

for (const version of [PI_VERSION, "0.74.0"]) {
	describe(`on pi ${version}`, () => {
		test("a remembered pass does not cover a guard that returns early", async (t) => {
			const { print } = await watched(t, version, { [GUARD]: NEEDS_POLICY });
			const healthy = await print([], { env: { POLICY: "strict" } });
			assert.deepEqual([healthy.ran, healthy.stderr], [true, ""]);
			const early = await print();
			assertBlocked(early, "tool_call handler");
			const advice = "Run pi-contract-doctor for details, repair it, then start pi again in this project.";
			const wayOut = "To go on without it, use `pi-contract-doctor run --no-check`.";
			assert.equal(early.stderr, `pi-contract-doctor: ${NO_HANDLER} ${advice} ${wayOut}\n`);
		});

		test("an edit and a reload or a new session block, and only the user's answer lifts that", async (t) => {
			const { box, rpc } = await watched(t, version);
			const pi = rpc();
			assert.deepEqual(await pi.tryBash(), { ran: true, told: "(no output)", notices: [] });

			box.write({ [GUARD]: "export default function (" });
			await pi.type("/again");
			const blocked = await pi.tryBash();
			assertBlocked(blocked, "guard failed to load.*/reload.*/lift-block");
			assert.equal(blocked.notices.length, 1);
			await pi.choose("/lift-block", 0);
			assertBlocked(await pi.tryBash(), "guard failed to load");
			await pi.choose("/lift-block", 1);
			assert.equal((await pi.tryBash()).ran, true);

			await pi.send({ type: "new_session" });
			assertBlocked(await pi.tryBash(), "guard failed to load");
			box.write({ [GUARD]: extension(`pi.on("before_agent_start", () => { ${HANDLER} });`) });
			await pi.type("/again");
			assert.deepEqual(await pi.tryBash(), { ran: true, told: "(no output)", notices: [] });

			rmSync(box.path(REGISTRY));
			symlinkSync("elsewhere.json", box.path(REGISTRY));
			await pi.type("/again");
			assertBlocked(await pi.tryBash(), "contracts.json is a link to nothing");
		});

		test("a typo in a guard's policy file blocks the next session, and one that is continued", async (t) => {
			const reads = `try { JSON.parse(readFileSync("policy.json", "utf8")); } catch { return; }\n${HANDLER}`;
			const { box, rpc, print, sessionIn } = await watched(t, version, {
				[GUARD]: extension(reads, 'import { readFileSync } from "node:fs";'),
				"policy.json": "{}",
			});
			const pi = rpc();
			assert.equal((await pi.tryBash()).ran, true);
			box.write({ "policy.json": "{" });
			await pi.send({ type: "new_session" });
			assertBlocked(await pi.tryBash(), "tool_call handler");
			// pi continues a session in the working folder, wherever it began.
			assertBlocked(await print(["--continue", "--session-dir", dirname(sessionIn("other"))]), "tool_call handler");
		});

		test("a degraded session gets each project's own guard, and is blocked where that is gone", async (t) => {
			const { rpc, sessionIn } = await watched(t, version, {
				"~/.pi/agent/extensions/notes.ts": THROWS,
				"~/.pi/agent/extensions/contracts.json": registry({ notes: {} }),
				[`../strict/${GUARD}`]: extension('pi.on("tool_call", () => ({ block: true, reason: "Strict says no." }));'),
				[`../strict/${REGISTRY}`]: registry(GUARD_CONTRACT),
				[`../gone/${REGISTRY}`]: registry(GUARD_CONTRACT),
				[`../old/${GUARD}`]: extension(HANDLER),
				[`../old/${REGISTRY}`]: registry({ guard: { failureMode: "fatal", piRange: "<0.70.0" } }),
			});
			const pi = rpc(["--session", sessionIn("gone")]);
			assertBlocked(await pi.tryBash(), "guard no longer exists");
			await pi.send({ type: "switch_session", sessionPath: sessionIn("strict") });
			assert.deepEqual(await pi.tryBash(), { ran: false, told: "Strict says no.", notices: [] });
			await pi.send({ type: "switch_session", sessionPath: sessionIn("old") });
			assertBlocked(await pi.tryBash(), `guard needs pi <0.70.0, and this is ${version}`);
		});

		test("the package brings the watch to a pi without the gate", async (t) => {
			const { box, print } = await watched(t, version, { [GUARD]: NEEDS_POLICY });
			installPackage(box);
			const plain = await print(["--mode", "json"], { gate: false });
			assertBlocked(plain, "tool_call handler");
			assert.match(plain.stderr, /^pi-contract-doctor: Tools are blocked\..* set PI_CONTRACT_DOCTOR_WATCH=off\.\n$/);
			assert.ok(plain.stdout.trim().split("\n").every(JSON.parse));
		});
	});
}

test("loaded both ways it acts once, and it is off with --no-check and with -ne", async (t) => {
	const onlyInSession = `${HANDLER.replace("pi.on", "if (!process.argv.includes('-p')) pi.on")}`;
	const { box, print } = await watched(t, PI_VERSION, { [GUARD]: extension(onlyInSession) });
	installPackage(box);
	const both = await print();
	assertBlocked(both, "tool_call handler");
	assert.equal(both.stderr.match(/Tools are blocked/g).length, 1);
	for (const [args, gate] of [
		[[], ["--no-check"]],
		[["-ne", "-e", box.path("~/doctor")], false],
	]) {
		const { ran, stderr } = await print(args, { gate });
		assert.deepEqual([ran, stderr], [true, ""]);
	}
});

test("a guard that a command or a tool switches on is no fault, another gap is a notice, and an ignore holds", async (t) => {
	const ignore = [{ code: "out-of-range", reason: "It works." }];
	const later =
		'pi.on("session_start", () => { if (process.env.AUDIT) pi.registerCommand("audit", { handler() {} }); });';
	const { rpc } = await watched(t, PI_VERSION, {
		[GUARD]: extension(`pi.registerCommand("guard", { handler: async () => { ${HANDLER} } });`),
		[NOTES]: withCommand("notes", later),
		".pi/extensions/agents.ts": SUBAGENTS,
		".pi/extensions/bare.ts": NEEDS_POLICY,
		".pi/extensions/plan.ts": extension(`const enable = () => { ${HANDLER} };
			pi.on("session_start", () => process.env.PLAN && enable());
			pi.registerCommand("plan", { handler: async () => enable() });`),
		[REGISTRY]: registry({
			guard: { failureMode: "fatal", provides: ["event:tool_call", "command:guard"], piRange: "<1.0.0", ignore },
			notes: { failureMode: "fatal", provides: ["command:notes", "command:audit", "event:session_start"] },
			agents: { failureMode: "fatal", provides: ["event:tool_call", "tool:delegate"] },
			bare: { failureMode: "fatal" },
			plan: { failureMode: "fatal", provides: ["event:tool_call", "event:session_start", "command:plan"] },
		}),
	});
	const pi = rpc();
	const { ran, notices } = await pi.tryBash();
	assert.equal(ran, true);
	assert.deepEqual(notices, [
		"pi-contract-doctor: The core extension notes has not registered command:audit.",
		"pi-contract-doctor: The core extension bare has not registered event:tool_call.",
		"pi-contract-doctor: The core extension plan has not registered event:tool_call. /plan switches it on.",
	]);
	assert.deepEqual((await pi.tryBash()).notices, []);
});

test("the registry of a project that is not trusted binds nothing, and an undecided one is named", async (t) => {
	const { box, rpc, sessionIn } = await watched(t, PI_VERSION, {
		[`../refused/${REGISTRY}`]: "{",
		[`../undecided/${REGISTRY}`]: registry(GUARD_CONTRACT),
	});
	box.write({ "~/.pi/agent/trust.json": { [box.cwd]: true, [box.path("../refused")]: false } });
	const pi = rpc(["--session", sessionIn("refused")]);
	assert.deepEqual(await pi.tryBash(), { ran: true, told: "(no output)", notices: [] });
	await pi.send({ type: "switch_session", sessionPath: sessionIn("undecided") });
	const { ran, notices } = await pi.tryBash();
	assert.equal(ran, true);
	assert.match(notices.join("\n"), /not trusted, so its extensions and its contracts are not in force/);
});

test("it says so where pi does not let it look", async (t) => {
	const seals = extension(
		"Object.freeze(ExtensionRunner.prototype);",
		'import { ExtensionRunner } from "@earendil-works/pi-coding-agent";',
	);
	const { print } = await watched(t, PI_VERSION, { "seal.ts": seals });
	const { ran, stderr } = await print(["-e", "seal.ts", "-e", WATCH], {
		gate: false,
	});
	assert.equal(ran, true);
	assert.match(stderr, /^pi-contract-doctor: This pi does not let the watch see its extensions/);
});

test("a standalone pi, which can import no library, is watched too", async (t) => {
	const { box, print } = await watched(t, PI_VERSION, { [GUARD]: NEEDS_POLICY });
	const binary = box.path("~/standalone/pi");
	await box.exec(await bun(), ["build", "--compile", join(PI, "dist/bun/cli.js"), "--outfile", binary]);
	cpSync(join(PI, "package.json"), box.path("~/standalone/package.json"));
	cpSync(join(PI, "dist/modes/interactive/theme"), box.path("~/standalone/theme"), { recursive: true });
	const healthy = await print(["-e", WATCH], { binary, gate: false, env: { POLICY: "strict" } });
	assert.deepEqual([healthy.ran, healthy.stderr], [true, ""]);
	assertBlocked(await print(["-e", WATCH], { binary, gate: false }), "tool_call handler");
});
