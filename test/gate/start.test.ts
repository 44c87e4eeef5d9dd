import assert from "node:assert/strict";
import { chmodSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
	BIN,
	extension,
	PI,
	PI_VERSION,
	piFolder,
	registry,
	Sandbox,
	until,
	unwrapped,
	WITH_A_MODEL,
	withCommand,
} from "../support/sandbox.ts";
import { CONTRACTS, GUARD, NOTES, ours, project, REGISTRY, THROWS, WATCH } from "./project.ts";

const WAY_OUT = "To start pi anyway: pi-contract-doctor run --no-check";
const notice = (text) => `pi-contract-doctor: ${text} Run pi-contract-doctor for details.\n`;

describe("failing closed", () => {
	const refusals = {
		"a core extension that settings switch off": [
			{ ".pi/settings.json": { extensions: ["-extensions/guard.ts"] } },
			1,
			/entry-disabled in guard.*pi config/,
		],
		"a core extension that exits with code 0": [{ [GUARD]: extension("process.exit(0);") }, 1, /load-exited in guard/],
		"a core extension that cannot be analysed": [
			{
				[GUARD]: withCommand("guard", `if (!pi) import("./big/file.js");`),
				".pi/extensions/big/file.js": " ".repeat(33 * 2 ** 20),
			},
			1,
			/guard is unchecked.*larger than 32 MB/,
		],
		"a registry-wide range that is not met": [
			{ [REGISTRY]: registry(CONTRACTS, { piRange: "<1.0.0" }) },
			1,
			/The registry needs pi <1.0.0/,
		],
		"a check that cannot be made": [{ "~/.pi/agent/trust.json": "{" }, 2, /trust.json is not a JSON object/],
	};
	for (const [name, [files, exit, cause]] of Object.entries(refusals)) {
		test(`refuses ${name}`, async () => {
			const box = project().trust();
			box.write(files);
			const result = await box.gate(["--skip-broken"]);
			assert.deepEqual([result.exit, result.stdout], [exit, ""]);
			assert.match(unwrapped(result.stderr), cause);
			assert.ok(result.stderr.endsWith(`${WAY_OUT}\n`));
		});
	}

	test("refuses a registry that is a link to nothing", async () => {
		const box = project().trust();
		rmSync(box.path(REGISTRY));
		symlinkSync("elsewhere.json", box.path(REGISTRY));
		const { exit, stderr } = await box.gate();
		assert.equal(exit, 2);
		assert.match(unwrapped(stderr), /contracts.json is a link to nothing/);
	});

	test("--no-check starts in silence, and -ne with one line", async () => {
		const box = project({ [REGISTRY]: "{" });
		const unchecked = await box.gate(["--no-check", "--approve"]);
		assert.deepEqual([ours(unchecked.commands), unchecked.stderr], [["guard", "notes"], ""]);
		const bare = await box.gate([], ["-ne"]);
		assert.deepEqual(
			[bare.commands, bare.stderr],
			[[], "pi-contract-doctor: -ne is given, so pi starts without its extensions, core ones included.\n"],
		);
	});

	test("-ne as the value of another option does not skip the check", async () => {
		const { exit, stdout } = await project({ [REGISTRY]: "{" })
			.trust()
			.gate([], ["--system-prompt", "-ne"]);
		assert.deepEqual([exit, stdout], [2, ""]);
	});
});

describe("degrading", () => {
	for (const version of [PI_VERSION, "0.79.10", "0.74.0"]) {
		test(`on pi ${version}, all else stays as a plain start has it`, async () => {
			const settings = { packages: ["../../kit"], extensions: ["-extensions/off.ts", "-builtin:llama.cpp"] };
			const box = project({
				".pi/prompts/review.md": "Review.",
				"~/.pi/agent/settings.json": settings,
				"~/.pi/agent/extensions/mine.ts": withCommand("mine"),
				"~/.pi/agent/extensions/off.ts": withCommand("off"),
				"~/kit/extensions/kit.ts": withCommand("kit"),
				"~/kit/skills/sort/SKILL.md": "---\nname: sort\ndescription: Sorts.\n---\nSort.",
			}).trust();
			const folder = await piFolder(version);
			const plain = await box.rpc(process.execPath, [join(folder, "dist/cli.js")]);
			assert.deepEqual(ours(plain.commands), ["guard", "notes", "mine", "kit", "review", "skill:sort"]);
			const before = box.read("~/.pi/agent/settings.json");
			box.write({
				".pi/extensions/store.ts": withCommand(
					"store",
					'pi.registerFlag("db", { type: "string" }); throw new Error();',
				),
				".pi/extensions/search.ts": withCommand("search"),
				[REGISTRY]: registry({ ...CONTRACTS, store: { provides: ["core:db"] }, search: { requires: ["core:db"] } }),
			});
			const gated = await box.gate(["--pi", folder], ["--db", "main"]);
			assert.equal(gated.stderr, notice("Started without search (requirement-unmet), store (load-failed)."));
			assert.deepEqual(gated.commands, plain.commands);
			assert.equal(box.read("~/.pi/agent/settings.json"), before);
		});
	}

	test("a pi that takes no preload gets a list, in which --no-mcp still holds", async () => {
		const box = project({ "~/bin/pi": `#!/bin/sh\nNODE_OPTIONS= exec node ${join(PI, "dist/cli.js")} "$@"\n` }).trust();
		chmodSync(box.path("~/bin/pi"), 0o755);
		box.env.PATH = box.path("~/bin") + delimiter + box.env.PATH;
		const plain = await box.rpc("pi", ["--no-mcp"]);
		box.write({ ".pi/extensions/stray.ts": THROWS });
		assert.deepEqual((await box.gate(["--skip-broken"], ["--no-mcp"])).commands, plain.commands);
	});

	test("the preload reaches a pi behind a wrapper, and nothing that pi starts", async () => {
		const tells = 'pi.on("session_start", () => console.error(JSON.stringify(process.env)));';
		const box = project({ [GUARD]: withCommand("guard", tells), [NOTES]: THROWS }).trust();
		// Not the script that pi's manifest names, and so not the same classes.
		box.write({ "~/bin/pi": `#!/bin/sh\nexec node ${join(PI, "dist/cli.js")} "$@"\n` });
		chmodSync(box.path("~/bin/pi"), 0o755);
		box.env.PATH = box.path("~/bin") + delimiter + box.env.PATH;
		const { stderr } = await box.gate([], [], { env: { NODE_OPTIONS: "--no-deprecation" } });
		const inherited = Object.entries(JSON.parse(stderr.split("\n")[1])).filter(([name]) => /NODE_OP|DOCTOR/.test(name));
		assert.deepEqual(Object.fromEntries(inherited), {
			NODE_OPTIONS: "--no-deprecation",
			PI_CONTRACT_DOCTOR_WATCH: "on",
		});
	});

	test("a core extension whose removed call is swallowed starts, with a notice", async () => {
		const swallows =
			'pi.on("session_start", (_, ctx) => { try { ctx.modelRegistry.getApiKey(ctx.model); } catch {} });';
		const box = project({ [GUARD]: withCommand("guard", swallows) });
		const { commands, stderr } = await box.gate(["--approve"]);
		assert.deepEqual(
			[ours(commands), stderr],
			[["guard", "notes"], notice("The core extension guard (missing-member) may not work in full.")],
		);
	});

	test("an optional extension that lacks a capability starts, without what requires that", async () => {
		const box = project({
			".pi/extensions/search.ts": withCommand("search"),
			".pi/extensions/list.ts": withCommand("list"),
			[REGISTRY]: registry({
				notes: { provides: ["command:notes", "tool:note"] },
				search: { requires: ["tool:note"] },
				list: { requires: ["command:notes"] },
			}),
		});
		const { commands, stderr } = await box.gate(["--approve"]);
		assert.deepEqual(
			[ours(commands), stderr],
			[["guard", "list", "notes"], notice("Started without search (requirement-unmet). notes has errors on this pi.")],
		);
	});

	test("an optional extension with a static error starts, with a warning", async () => {
		const box = project({ [NOTES]: withCommand("notes", 'pi.on("session_switch", () => console.error("moved"));') });
		const { commands, stderr } = await box.gate(["--approve"]);
		assert.deepEqual([ours(commands), stderr], [["guard", "notes"], notice("notes has errors on this pi.")]);
	});

	test("of two optional extensions with one flag, the one that is in range stays", async () => {
		const flag = 'pi.registerFlag("safe", { type: "boolean" });';
		const box = project({
			".pi/extensions/early.ts": withCommand("early", flag),
			[NOTES]: withCommand("notes", flag),
			[REGISTRY]: registry({ ...CONTRACTS, early: { piRange: "<1.0.0" } }),
		});
		assert.deepEqual(ours((await box.gate(["--approve"], ["--safe"])).commands), ["guard", "notes"]);
	});

	test("of two extensions with one flag, the core one stays", async () => {
		const flag = 'pi.registerFlag("safe", { type: "boolean" });';
		const box = project({
			".pi/extensions/early.ts": withCommand("early", flag),
			[GUARD]: withCommand("guard", flag),
			[REGISTRY]: registry({ ...CONTRACTS, early: {} }),
		});
		const { commands, stderr } = await box.gate(["--approve"], ["--safe"]);
		assert.deepEqual(
			[ours(commands), stderr],
			[["guard", "notes"], notice("Started without early (duplicate-registration).")],
		);
	});

	test("an uncontracted extension that would stop pi needs --skip-broken, also when -e names it", async () => {
		const box = project({ "stray.ts": THROWS, "extra.ts": withCommand("extra") }).trust();
		const named = ["-e", pathToFileURL(box.path("stray.ts")).href, "-e", "extra.ts"];
		const refused = await box.gate([], named);
		assert.deepEqual([refused.exit, refused.stdout], [1, ""]);
		assert.match(unwrapped(refused.stderr), /stray would stop pi.*no database.*--skip-broken/);
		assert.deepEqual(ours((await box.gate(["--skip-broken"], named)).commands), ["extra", "guard", "notes"]);
	});
});

describe("trust", () => {
	const marks = withCommand("guard", 'writeFileSync("ran", "");', 'import { writeFileSync } from "node:fs";');

	test("undecided with a core contract refuses, and runs nothing", async () => {
		const box = project({ [GUARD]: marks });
		for (const piArguments of [[], ["--approve=false"]]) {
			const { exit, stderr } = await box.gate([], piArguments);
			assert.match(unwrapped(stderr), /does not trust the project yet\. Pass --approve or --no-approve after --/);
			assert.deepEqual([exit, existsSync(box.path("ran"))], [2, false]);
		}
	});

	test("refused ignores the project and its registry, on a pi from before trust too", async () => {
		const box = project({ [GUARD]: marks, [REGISTRY]: "{", "~/.pi/agent/extensions/mine.ts": withCommand("mine") });
		box.trust(false);
		for (const args of [[], ["--pi", await piFolder("0.74.0")]]) {
			assert.deepEqual(ours((await box.gate(args)).commands), ["mine"]);
			assert.equal(existsSync(box.path("ran")), false);
		}
	});

	test("leaving out a user extension does not let an undecided project in", async () => {
		const box = new Sandbox({ [GUARD]: marks, "~/.pi/agent/extensions/mine.ts": THROWS });
		const { commands } = await box.gate(["--skip-broken"]);
		assert.deepEqual([ours(commands), existsSync(box.path("ran"))], [[], false]);
	});
});

describe("transparency", () => {
	test("subcommands, --help, --version and --export pass a broken set-up", async () => {
		const box = project({ [REGISTRY]: "{" }).trust();
		for (const args of [
			["--version"],
			["--export", "absent.jsonl"],
			["list"],
			["mcp", "--help"],
			["auth"],
			["remove", "npm:absent"],
		]) {
			assert.deepEqual(await box.run(["run", "--", ...args]), await box.exec("pi", args));
		}
		const elsewhere = ["--agent-dir", box.path("~/.pi/agent"), "list"];
		assert.deepEqual(await box.run(["run", "--", ...elsewhere]), await box.exec("pi", elsewhere));
		assert.equal((await box.run(["run", "--", "hello"])).exit, 2);
	});

	test("arguments, stdin, stdout and the exit code are pi's, checked or remembered", async () => {
		const echo = `pi.on("input", ({ text }) => { writeSync(1, JSON.stringify([text, process.argv.slice(2)])); process.exit(7); });`;
		const box = project({ [NOTES]: extension(echo, 'import { writeSync } from "node:fs";') }).trust();
		const args = ["-p", "--no-session", "--provider", "openai", "--model", "gpt-4o", "--api-key", "x", "a 'b' $c 日本"];
		const plain = await box.exec("pi", [...args, "-e", WATCH], { input: "piped" });
		assert.equal(plain.exit, 7);
		for (const _ of ["checked", "remembered"])
			assert.deepEqual(await box.run(["run", "--", ...args], { input: "piped" }), plain);
	});

	test("pi takes over the process, gets its signals, and can start itself again", async () => {
		const report = `pi.on("session_start", () => {
			const version = execFileSync(process.execPath, [process.argv[1], "--version"], { encoding: "utf8" });
			console.error(process.pid, version.trim());
		});`;
		const box = project({ [NOTES]: extension(report, 'import { execFileSync } from "node:child_process";') }).trust();
		for (const _ of ["checked", "remembered"]) {
			const { child, output, done } = box.start(process.execPath, [BIN, "run", "--", "--mode", "rpc", "--no-session"], {
				env: WITH_A_MODEL,
			});
			await until(() => output.stderr.endsWith("\n"));
			child.kill("SIGTERM");
			const { exit, signal, stderr } = await done;
			assert.equal(stderr, `${child.pid} ${PI_VERSION}\n`);
			assert.ok(exit === 143 || signal === "SIGTERM");
		}
	});

	test("without execve, pi runs as a child", async () => {
		const box = project().trust();
		const args = ["--import", "data:text/javascript,delete process.execve", BIN, "run", "--"];
		const { commands, exit } = await box.rpc(process.execPath, args);
		assert.deepEqual([ours(commands), exit], [["guard", "notes"], 0]);
	});

	const wrappers = {
		"names the doctor": `exec node ${BIN} run -- "$@"`,
		"hides the doctor in a variable": `doctor=${BIN}\nexec "$doctor" run -- "$@"`,
	};
	for (const [name, script] of Object.entries(wrappers)) {
		test(`a wrapper named pi that ${name} does not loop`, async () => {
			const box = project({ "~/bin/pi": `#!/bin/sh\n${script}\n`, [NOTES]: THROWS }).trust();
			chmodSync(box.path("~/bin/pi"), 0o755);
			box.env.PATH = box.path("~/bin") + delimiter + box.env.PATH;
			assert.deepEqual(ours((await box.rpc("pi", [])).commands), ["guard"]);
		});
	}
});
