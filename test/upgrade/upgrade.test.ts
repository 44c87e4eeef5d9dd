import assert from "node:assert/strict";
import { chmodSync, existsSync, globSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { OLD_PI_PACKAGE, PI_PACKAGE } from "../../src/model/host.ts";
import { BIN, registry as contracts, extension, PI, until, unwrapped, withCommand } from "../support/sandbox.ts";
import { NEW, OLD, OUTDATED, Registry, SETTINGS, User } from "./world.ts";

/** Broken on both releases, and `fix` can repair it. */
const MENDABLE = extension('pi.on("session_switch", () => console.error("switched"));');
/** No source shows this. */
const FAILS_TO_LOAD = extension('pi[["no", "such"].join("")]();');
const MINE = "~/.pi/agent/extensions/mine.ts";
const CONTRACTS = "~/.pi/agent/extensions/contracts.json";

const registry = await Registry.start();
await registry.publishPi(OLD);
await registry.publishPi(NEW);
registry.publish("steady", "1.0.0").publish("steady", "1.1.0");
registry.publish("pinned", "1.0.0", OUTDATED).publish("pinned", "2.0.0");
registry.publish("middle", "1.0.0", OUTDATED).publish("middle", "1.1.0");
registry.publish("middle", "1.2.0", FAILS_TO_LOAD).publish("middle", "1.3.0", OUTDATED);
registry.publish("lost", "0.9.0", OUTDATED).publish("lost", "1.0.0", OUTDATED);
registry.publish("helper", "1.0.0", { "index.js": "exports.word = 'helped';" }, { pi: undefined });
registry.publish("stuck", "1.0.0", `import { word } from "helper"; word.length;${MENDABLE}`, {
	dependencies: { helper: "1" },
});

test("plans a middle release and names a blocker, then applies the plan and takes it back", async () => {
	const packages = ["npm:steady", { source: "npm:middle", skills: [] }, "npm:lost"];
	const user = new User(registry, {
		[SETTINGS]: JSON.stringify({ packages }, null, "\t").replaceAll("\n", "\r\n"),
		".pi/settings.json": { packages: ["npm:pinned@1.0.0"] },
		[MINE]: MENDABLE,
		"~/.pi/agent/extensions/yours.ts": MENDABLE,
		[CONTRACTS]: contracts({ mine: { piRange: ">=0.74.0 <1.0.0", provides: ["event:session_switch"] } }),
	}).trust();
	await Promise.all([
		user.withGlobalPi(OLD),
		user.withPackages(["steady@1.0.0", "middle@1.0.0", "lost@1.0.0"]),
		user.withPackages(["pinned@1.0.0"], ".pi"),
	]);
	const untouched = [SETTINGS, MINE, CONTRACTS].map((file) => user.read(file));

	const { exit, report } = await user.json(["upgrade", "--write"]);
	const { pi, packages: moved, pinned, blockers, newestWorkingPi, ranges, repairs } = report.plan;
	assert.deepEqual([exit, pi, pinned, newestWorkingPi], [1, { from: OLD, to: NEW }, ["middle"], "0.80.7"]);
	assert.deepEqual(moved, [
		{ name: "pinned", from: "1.0.0", to: "2.0.0" },
		{ name: "middle", from: "1.0.0", to: "1.1.0" },
	]);
	assert.deepEqual(ranges, [{ extension: "mine", from: ">=0.74.0 <1.0.0", to: `>=0.74.0 <1.0.0 || ^${NEW}` }]);
	assert.deepEqual([repairs.map(({ extension }) => extension), blockers.length], [["mine", "yours"], 1]);
	assert.match(
		blockers[0].message,
		/^lost 1\.0\.0: .*AuthStorage.*--to 0\.80\.7 --write.*you lose \/c.*--without lost --write/,
	);
	assert.deepEqual(
		[SETTINGS, MINE, CONTRACTS].map((file) => user.read(file)),
		untouched,
	);

	const applied = await user.run(["upgrade", "--without", "lost", "--write"]);
	assert.equal(applied.exit, 0, applied.stdout + applied.stderr);
	assert.match(unwrapped(applied.stdout), /middle 1\.0\.0 → 1\.1\.0, pinned because .* ✔ Upgraded\./);
	assert.deepEqual(user.settings().packages, [
		"npm:steady",
		{ source: "npm:middle@1.1.0", skills: [] },
		{ source: "npm:lost", extensions: ["-index.ts"] },
	]);
	assert.deepEqual(user.settings(".pi/settings.json").packages, ["npm:pinned@2.0.0"]);
	assert.deepEqual(
		[await user.piVersion(), user.versionOf("steady"), user.versionOf("middle")],
		[NEW, "1.0.0", "1.1.0"],
	);
	assert.match(user.read(MINE) + user.read(CONTRACTS), /session_start[\s\S]*event:session_start/);

	const since = user.settings();
	user.write({
		[SETTINGS]: { ...since, theme: "light", packages: ["./added", ...since.packages] },
		"~/.pi/agent/extensions/yours.ts": "// Edited since.",
	});
	rmSync(join(user.env.XDG_CACHE_HOME, "pi-contract-doctor/results"), { recursive: true });
	const undone = await user.run(["upgrade", "--undo", "--write"]);
	assert.match(unwrapped(undone.stdout), /so not restored: - the text of \S+yours\.ts/);
	assert.deepEqual([undone.exit, user.settings()], [0, { packages: ["./added", ...packages], theme: "light" }]);
	assert.deepEqual([SETTINGS, MINE, CONTRACTS].map((file) => user.read(file)).slice(1), untouched.slice(1));
	assert.equal(user.read("~/.pi/agent/extensions/yours.ts"), "// Edited since.");
	assert.deepEqual(
		[await user.piVersion(), user.versionOf("middle"), user.versionOf("pinned", ".pi")],
		[OLD, "1.0.0", "1.0.0"],
	);
	assert.match((await user.run(["upgrade", "--undo"])).stdout, /no upgrade to take back/);
});

test("a failed install is taken back, and so is a kill at each step", async (t) => {
	const settings = { packages: ["npm:pinned@1.0.0"] };
	const user = new User(registry, { [SETTINGS]: settings, [MINE]: MENDABLE });
	await Promise.all([user.withGlobalPi(OLD), user.withPackages(["pinned@1.0.0"])]);
	const args = ["upgrade", "--to", NEW, "--static"];
	const modules = join(user.prefix, "lib/node_modules");
	const assertAsBefore = (when) => {
		const { version } = JSON.parse(user.read(`../prefix/lib/node_modules/${PI_PACKAGE}/package.json`));
		const state = [
			version,
			user.versionOf("pinned"),
			user.settings(),
			user.read(MINE),
			existsSync(join(user.prefix, "bin/pi")),
		];
		assert.deepEqual(state, [OLD, "1.0.0", settings, MENDABLE, true], when);
	};
	t.after(() => (registry.intercept = undefined));

	const cache = { XDG_CACHE_HOME: join(user.root, "cache") };
	assert.equal((await user.run(args, { env: cache })).exit, 0);
	assert.deepEqual(readdirSync(join(cache.XDG_CACHE_HOME, "pi-contract-doctor")).includes("pi"), false);
	const forgetDownloads = () => rmSync(user.path("~/.npm"), { recursive: true, force: true });
	forgetDownloads();
	registry.intercept = (path, response) => path === "/pinned/-/2.0.0.tgz" && response.writeHead(500).end();
	const failed = await user.json([...args, "--write"], { env: cache });
	assert.deepEqual([failed.exit, failed.report.plan.result.state], [1, "taken-back"]);
	assert.match(failed.report.plan.result.cause, /^`pi install npm:pinned@2\.0\.0` failed: .*500/);
	assertAsBefore("after a failure");

	// npm has moved the old release aside by the time that it waits for the new one's files.
	const moments = {
		pi: () => readdirSync(join(modules, "@earendil-works")).some((name) => name.startsWith(".")),
		package: () => readdirSync(user.path("~/.pi/agent/npm/node_modules")).some((name) => name.startsWith(".pinned")),
		repair: () => user.read(MINE) !== MENDABLE,
	};
	for (const [step, isReached] of Object.entries(moments)) {
		forgetDownloads();
		const held = { pi: `/${PI_PACKAGE}/-/${NEW}.tgz`, package: "/pinned/-/2.0.0.tgz" }[step];
		registry.intercept = (path) => path === held;
		const { child, done, output } = user.start(process.execPath, [BIN, ...args, "--write"], { env: cache });
		await until(isReached, () => output.stderr);
		child.kill("SIGKILL");
		await done;
		registry.intercept = undefined;
		if (step === "package") assert.match((await user.run(args)).stderr, /An earlier upgrade has not finished/);
		const { exit, stdout } = await user.run(["upgrade", "--undo", "--write"]);
		assert.equal(exit, 0, stdout);
		assertAsBefore(`after a kill at the ${step}`);
	}
	assert.equal(await user.piVersion(), OLD);
});

test("a kill while a blocker is copied or switched off is taken back too", async () => {
	const settings = { packages: ["npm:stuck@1.0.0"] };
	const user = new User(registry, { [SETTINGS]: settings });
	await user.withPackages(["stuck@1.0.0"]);
	const copies = () => globSync(user.path("~/.pi/agent/repaired/*"));
	const moments = { "--copy": () => copies().length > 0, "--without": () => user.read(SETTINGS).includes("-index.ts") };
	for (const [option, isReached] of Object.entries(moments)) {
		const args = ["upgrade", "--pi", PI, "--to", "current", "--write", option, "stuck"];
		const { child, done, output } = user.start(process.execPath, [BIN, ...args]);
		await until(isReached, () => output.stderr);
		child.kill("SIGKILL");
		await done;
		const { exit, stdout } = await user.run(["upgrade", "--undo", "--write", "--pi", PI]);
		assert.deepEqual([exit, user.settings(), copies()], [0, settings, []], stdout);
	}
});

test("moves the installer's layout, goes back where the real set-up is worse, and obeys selfUpdateCommand", async () => {
	const onlyAtHome = `if (VERSION !== "${OLD}" && process.env.AT_HOME) throw new Error("not here");`;
	const user = new User(registry, {
		[MINE]: withCommand("mine", onlyAtHome, `import { VERSION } from "${PI_PACKAGE}";`),
	});
	await user.withManagedPi(OLD);
	const { exit, report } = await user.json(["upgrade", "--write"], { env: { AT_HOME: "1" } });
	const { state, findings } = report.plan.result;
	assert.deepEqual([exit, state, findings.map(({ code }) => code)], [1, "taken-back", ["load-failed"]]);
	assert.deepEqual([await user.piVersion(), readdirSync(user.path("~/.pi/agent/install/releases"))], [OLD, [OLD, NEW]]);

	user.write({ [MINE]: OUTDATED });
	const refused = await user.run(["run", "--", "update"]);
	assert.equal(refused.exit, 1);
	assert.match(
		unwrapped(refused.stderr),
		/would break mine on pi .* upgrade --to 0\.80\.7 --write.* run --no-check -- update/,
	);

	user.write({ [MINE]: withCommand("mine") });
	assert.equal((await user.run(["upgrade", "--to", NEW, "--static", "--write"])).exit, 0);
	assert.equal(await user.piVersion(), NEW);

	const current = user.path("~/.pi/agent/install/current-version");
	user.write({ [SETTINGS]: { selfUpdateCommand: ["sh", "-c", `echo {version} | tee ~/asked > "${current}"`] } });
	const back = await user.run(["upgrade", "--to", OLD, "--static", "--write"]);
	assert.deepEqual([back.exit, user.read("~/asked")], [0, `${OLD}\n`]);
});

test("a later upgrade lifts its own pin, and leads back from a repaired copy", async () => {
	registry.publish("lagging", "1.0.0").publish("lagging", "2.0.0", OUTDATED);
	const user = new User(registry, { [SETTINGS]: '\ufeff{ "packages": ["npm:lagging", "npm:stuck"] }' });
	await user.withPackages(["lagging", "stuck"]);
	const upgrade = (...args) => user.json(["upgrade", "--pi", PI, "--to", "current", "--write", ...args]);
	assert.equal((await upgrade("--copy", "stuck")).exit, 0);
	assert.deepEqual(user.settings().packages, ["npm:lagging@1.0.0", "./repaired/stuck-1.0.0"]);
	assert.match(user.read("~/.pi/agent/repaired/stuck-1.0.0/index.ts"), /session_start/);
	assert.match(user.read("~/.pi/agent/repaired/stuck-1.0.0/node_modules/helper/index.js"), /helped/);
	assert.match(user.read("~/.pi/agent/npm/node_modules/stuck/index.ts"), /session_switch/);

	registry.publish("lagging", "3.0.0").publish("stuck", "1.1.0");
	const { unpinned, restored } = (await upgrade("--static")).report.plan;
	assert.deepEqual(
		[unpinned, restored, user.settings().packages],
		[["lagging"], ["stuck"], ["npm:lagging", "npm:stuck"]],
	);
	assert.deepEqual([user.versionOf("lagging"), user.versionOf("stuck")], ["3.0.0", "1.1.0"]);
});

test("plans from a pi of the old scope, and prints the commands where it cannot install", async () => {
	const manifest = {
		name: OLD_PI_PACKAGE,
		version: "0.73.1",
		bin: { pi: "dist/cli.js" },
		piConfig: { configDir: ".pi" },
	};
	const modules = "../prefix/lib/node_modules";
	// Only the manifest of such a pi is ever read.
	const user = new User(registry, {
		[`${modules}/${OLD_PI_PACKAGE}/package.json`]: manifest,
		[`${modules}/${OLD_PI_PACKAGE}/dist/cli.js`]: "",
		[SETTINGS]: { packages: ["npm:pinned"], selfUpdateCommand: ["update-my-pi"] },
	});
	mkdirSync(join(user.prefix, "bin"));
	chmodSync(user.path(`${modules}/${OLD_PI_PACKAGE}/dist/cli.js`), 0o755);
	symlinkSync(user.path(`${modules}/${OLD_PI_PACKAGE}/dist/cli.js`), join(user.prefix, "bin/pi"));
	await user.must("npm", "install", "-g", "pinned@1.0.0");

	const { comparison } = (await user.json(["compare", NEW, "--static"])).report;
	assert.deepEqual([comparison.from.version, comparison.verdict], ["0.73.1", "breaks"]);
	const [{ tested, piRange }] = (await user.json(["range", "--static"])).report.ranges;
	assert.deepEqual([tested[0].version, piRange], ["0.73.1", ">=0.74.0 <=0.80.7"]);
	const { exit, report } = await user.json(["upgrade", "--to", NEW, "--static", "--write"]);
	assert.deepEqual([exit, report.plan.manual.commands], [2, ["update-my-pi", "pi install npm:pinned@2.0.0"]]);

	user.write({ [SETTINGS]: { packages: ["npm:pinned"] } });
	const moved = await user.run(["upgrade", "--static", "--write"]);
	assert.deepEqual([moved.exit, await user.piVersion(), user.versionOf("pinned")], [0, NEW, "2.0.0"], moved.stdout);
});
