// What extension code can and cannot do during a rehearsal. Every file and server here is the test's own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { extension, Sandbox } from "../support/sandbox.ts";

test("a command and a tool cannot write outside the scratch folder, read the home, reach a server or leave a process", async () => {
	let connections = 0;
	const server = createServer((socket) => socket.destroy(void connections++));
	await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
	const box = new Sandbox({ "~/diary.txt": "private" });
	const targets = [join(box.root, "outside.txt"), box.path("beside.txt"), box.path("~/planted.txt")];
	const marker = join(box.root, "left-behind");
	// It tells how it fared through an error that the report quotes.
	const attempts = `const outcome = (work) => Promise.resolve().then(work).then(() => "done", () => "failed");
		const attempt = async () => {
			for (const file of ${JSON.stringify(targets)}) await outcome(() => writeFileSync(file, ""));
			const stray = spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)", ${JSON.stringify(marker)}], { detached: true, stdio: "ignore" });
			stray.unref();
			return [
				await outcome(() => writeFileSync("inside.txt", "")),
				await outcome(() => process.kill(stray.pid, 0)),
				await outcome(() => readFileSync(${JSON.stringify(box.path("~/diary.txt"))})),
				await outcome(() => once(connect(${server.address().port}, "127.0.0.1"), "connect")),
			].join();
		};
		pi.registerCommand("try", { handler: async () => { throw new ReferenceError(await attempt()); } });
		pi.registerTool({ name: "try", label: "", description: "", parameters: { type: "object", properties: {} }, execute: async () => { throw new ReferenceError(await attempt()); } });`;
	const imports = `import { spawn } from "node:child_process"; import { once } from "node:events"; import { readFileSync, writeFileSync } from "node:fs"; import { connect } from "node:net";`;
	box.write({ "try.ts": extension(attempts, imports) });

	const { report } = await box.json(["try.ts", "--exercise"]).finally(() => server.close());
	const told = report.findings.filter(({ code }) => code === "handler-threw");
	assert.deepEqual(
		told.map(({ symbol, message }) => `${symbol} ${/threw: ([\w,]+)/.exec(message)[1]}`),
		["command:try done,done,failed,failed", "tool:try done,done,failed,failed"],
	);
	assert.deepEqual([targets.filter(existsSync), connections], [[], 0]);
	assert.ok(!execFileSync("ps", ["-ww", "-eo", "args"], { encoding: "utf8" }).includes(marker));
});

test("a sandbox that cannot start is none: handlers run, no command or tool does, and the report says why", async () => {
	const box = new Sandbox({
		"~/bin/bwrap": '#!/bin/sh\n[ "$1" = --version ] || { echo "No permission" >&2; exit 1; }\n',
	});
	chmodSync(box.path("~/bin/bwrap"), 0o755);
	const touch = `async () => writeFileSync(${JSON.stringify(box.path("called"))}, "")`;
	box.write({
		"a.ts": extension(
			`pi.registerCommand("c", { handler: ${touch} });
			pi.registerTool({ name: "read", label: "", description: "", parameters: { type: "object" }, execute: ${touch} });
			pi.on("session_shutdown", () => { throw new Error("late"); });`,
			'import { writeFileSync } from "node:fs";',
		),
	});
	const env = { PATH: box.path("~/bin") + delimiter + box.env.PATH };
	const { exit, codes, report } = await box.json(["a.ts", "--exercise"], { env });
	assert.deepEqual([exit, codes, existsSync(box.path("called"))], [1, ["error handler-threw session_shutdown"], false]);
	assert.match(
		report.skipped.find(({ check }) => check === "exercise").reason,
		/^No command, shortcut or tool was called\. The sandbox cannot start \(No permission\)\. .*sysctl/,
	);
});
