import assert from "node:assert/strict";
import { test } from "node:test";
import { codesOf, extension, PI, piFolder, Sandbox, SHARED_CACHE } from "../support/sandbox.ts";
import { command } from "../support/source.ts";

const OLD = await piFolder("0.74.0");
await piFolder("0.79.10");

test("an upgrade that removes an export is not safe, and the way back is", async () => {
	const sandbox = Sandbox.ofSample("silent/removed-export");
	const up = await sandbox.json(["compare", PI, ".", "--pi", OLD]);
	assert.deepEqual(
		[up.exit, codesOf(up.report.comparison.introduced), up.report.comparison.from.version],
		[1, ["error missing-export AuthStorage"], "0.74.0"],
	);
	assert.deepEqual(
		up.report.comparison.changelog.map(({ version }) => version),
		["0.80.8"],
	);
	assert.match(
		(await sandbox.run(["compare", PI, ".", "--pi", OLD])).stdout,
		/^✖ Not safe to upgrade from pi 0.74.0 to 1.12.0: it breaks project/,
	);

	const down = await sandbox.json(["compare", OLD, "."]);
	assert.deepEqual(
		[down.exit, down.report.comparison.introduced, codesOf(down.report.comparison.resolved)],
		[0, [], ["error missing-export AuthStorage"]],
	);
});

test("a release compared with itself changes nothing, and extensions see a scratch home", async () => {
	const spy = extension(
		'if (process.env.SECRET) throw 1; writeFileSync(homedir() + "/touched", ""); writeFileSync("touched", "");',
		'import { writeFileSync } from "node:fs"; import { homedir } from "node:os";',
	);
	const sandbox = new Sandbox({
		"~/.pi/agent/extensions/spy.ts": spy,
		"~/.pi/agent/extensions/old.ts": extension('pi.on("session_fork", () => a());'),
	});
	const { exit, stdout } = await sandbox.run(["compare", PI], { env: { SECRET: "1" } });
	assert.equal(exit, 0);
	assert.match(stdout, /^✔ Safe to upgrade[\s\S]*Broken on both:\n {2}- old: missing-event session_fork/);
	for (const file of ["touched", "~/touched"]) assert.throws(() => sandbox.read(file), /ENOENT/);
});

test("lists the ranges that stop holding, and registrations that are lost", async () => {
	const sandbox = new Sandbox({
		".pi/extensions/a.ts": extension(
			'if (host.AuthStorage) pi.registerCommand("old", { handler() {} }); else pi.registerCommand("modern", { handler() {} });',
			'import * as host from "@earendil-works/pi-coding-agent";',
		),
		".pi/extensions/contracts.json": {
			schemaVersion: 1,
			extensions: [{ id: "a", entry: "a.ts", piRange: "<1.0.0", failureMode: "degrade" }],
		},
	});
	const { exit, report } = await sandbox.json(["compare", PI, "--pi", OLD, "--approve"]);
	assert.deepEqual([exit, codesOf(report.comparison.introduced)], [1, ["error out-of-range <1.0.0"]]);
	assert.deepEqual(report.comparison.registrations, [
		{ extension: "a", gained: ["command:modern"], lost: ["command:old"] },
	]);
	assert.equal((await sandbox.json(["compare", PI, "--pi", OLD])).exit, 2);
});

test("a failure that the installed pi shows too is not blamed on a downloaded one", async () => {
	const sandbox = new Sandbox({ "a.ts": extension('if (!process.env.TOKEN) throw new Error("no token");') });
	const { exit, codes, report } = await sandbox.json(["a.ts", "--pi", "0.79.10"], {
		env: { TOKEN: "1", XDG_CACHE_HOME: SHARED_CACHE },
	});
	assert.deepEqual([exit, codes, report.extensions[0].verdict], [2, ["warning load-failed"], "unchecked"]);
});

test("a new warning makes a move risky, and a failure that a missing key could explain breaks nothing", async () => {
	const sandbox = new Sandbox({
		"swallows.ts": command(
			"try { AuthStorage.create(); } catch {}",
			'import { AuthStorage } from "@earendil-works/pi-coding-agent";',
		),
		"keyed.ts": extension('if (!process.env.TOKEN) throw new Error("no token");'),
	});
	const args = ["compare", PI, ".", "--pi", OLD];
	const { exit, report } = await sandbox.json(args);
	assert.deepEqual(
		[exit, report.comparison.verdict, codesOf(report.comparison.introduced), report.skipped.map(({ check }) => check)],
		[0, "risky", ["warning missing-export AuthStorage"], ["keyed"]],
	);
	const strict = await sandbox.run([...args, "--static", "--fail-on", "warning"]);
	assert.deepEqual([strict.exit, /^✖ Risky to upgrade from pi 0.74.0/.test(strict.stdout)], [1, true]);
});
