// What is checked: all that pi would load here, and nothing that it would not run.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, realpathSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { ours } from "../gate/project.ts";
import {
	BIN,
	extension,
	PI,
	PI_VERSION,
	piFolder,
	ROOT,
	Sandbox,
	SHARED_CACHE,
	unwrapped,
	withCommand,
} from "../support/sandbox.ts";

const MARKS = extension(
	'writeFileSync("ran", ""); pi.on("session_switch", (_, ctx) => ctx.ui.notify("Hi"));',
	'import { writeFileSync } from "node:fs";',
);

for (const version of [PI_VERSION, "0.79.10"]) {
	test(`on pi ${version}, settings, packages and filters give pi's own list, in its order`, async () => {
		const box = new Sandbox({
			".pi/settings.json": { extensions: ["../tools/listed.ts"], packages: ["git:example.com/team/kit"] },
			"tools/listed.ts": withCommand("listed"),
			".pi/extensions/local.ts": withCommand("local"),
			".pi/git/example.com/team/kit/extensions/kit.ts": withCommand("kit"),
			"~/.pi/agent/settings.json": {
				extensions: ["!off.ts"],
				packages: [{ source: "npm:@team/two", extensions: ["!**/second.ts"] }],
			},
			"~/.pi/agent/extensions/mine/index.ts": withCommand("mine"),
			"~/.pi/agent/extensions/off.ts": withCommand("off"),
			"~/.pi/agent/npm/node_modules/@team/two/package.json": {
				name: "@team/two",
				version: "1.0.0",
				pi: { extensions: ["src/*.ts"] },
			},
			"~/.pi/agent/npm/node_modules/@team/two/src/first.ts": withCommand("first"),
			"~/.pi/agent/npm/node_modules/@team/two/src/second.ts": withCommand("second"),
		}).trust();
		const folder = await piFolder(version);
		const { exit, report } = await box.json(["--pi", folder]);
		assert.deepEqual(
			[exit, report.extensions.map(({ id, scope }) => `${scope} ${id}`)],
			[0, ["project listed", "project local", "user mine", "project kit", "user @team/two"]],
		);
		const { commands } = await box.rpc(process.execPath, [join(folder, "dist/cli.js")]);
		assert.deepEqual(
			report.extensions.flatMap(({ registrations }) => registrations),
			ours(commands).map((name) => `command:${name}`),
		);
	});
}

test("an untrusted project gets the static checks, and none of its code or programs run", async () => {
	const box = new Sandbox({
		".pi/extensions/a.ts": MARKS,
		".pi/settings.json": { npmCommand: ["touch", "ran"], packages: ["npm:absent"] },
		"node_modules/.bin/pi": "#!/bin/sh\ntouch ran\n",
	});
	chmodSync(box.path("node_modules/.bin/pi"), 0o755);
	box.env.PATH = box.path("node_modules/.bin") + delimiter + box.env.PATH;
	for (const [decision, args] of [
		[null, []],
		[false, []],
		[null, ["--pi", await piFolder("0.74.0")]],
	]) {
		const { exit, codes } = await box.trust(decision).json(args);
		assert.deepEqual([exit, codes[0]], [2, "error missing-event session_switch"]);
	}
	assert.equal((await box.run(["sync"])).exit, 2);
	assert.equal(existsSync(box.path("ran")), false);
});

test("a downloaded pi gets no credentials and no home, and is not blamed for their absence", async () => {
	await piFolder("0.79.10");
	const box = new Sandbox({
		"key.ts": extension('if (!process.env.SECRET) throw new Error("no key");'),
		"home.ts": extension('writeFileSync(process.env.HOME + "/ran", "");', 'import { writeFileSync } from "node:fs";'),
	});
	const env = { SECRET: "1", XDG_CACHE_HOME: SHARED_CACHE };
	const { exit, report } = await box.json(["key.ts", "home.ts", "--pi", "0.79.10"], { env });
	assert.deepEqual([exit, report.extensions.map(({ verdict }) => verdict)], [2, ["unchecked", "ok"]]);
	assert.equal(existsSync(box.path("~/ran")), false);
});

test("a pi behind a shim like pnpm's is found without running it", async () => {
	const box = new Sandbox({ "~/bin/pi": '#!/bin/sh\nexec node "$basedir/../store/dist/cli.js" "$@"\n' });
	chmodSync(box.path("~/bin/pi"), 0o755);
	symlinkSync(PI, box.path("~/store"));
	const { report } = await box.json(["--static"], { env: { PATH: box.path("~/bin") } });
	assert.equal(report.pi.path, realpathSync(PI));
});

test("in a monorepo, trust comes from a folder above, and a subfolder says what it does not see", async () => {
	const box = new Sandbox({
		".pi/extensions/top.ts": withCommand("top"),
		"app/.pi/extensions/app.ts": withCommand("app"),
		"src/file": "",
	}).trust();
	const app = await box.json([], { cwd: box.path("app") });
	assert.deepEqual([app.exit, app.report.extensions.map(({ id }) => id)], [0, ["app"]]);
	const { report } = await box.json([], { cwd: box.path("src") });
	assert.deepEqual(report.skipped, [
		{
			check: "project",
			reason: "pi does not load ../.pi when it starts in this folder. Run the doctor in .. to check it.",
		},
	]);
});

const badSettings = {
	"a comment": '// Mine.\n{ "extensions": [] }',
	"a number among the extensions": { extensions: [1] },
	"null among the packages": { packages: [null] },
	"a package without a source": { packages: [{}] },
	"a string for a list": { extensions: "a.ts", packages: "npm:a" },
};
for (const [name, settings] of Object.entries(badSettings)) {
	test(`settings with ${name} are named as the cause`, async () => {
		const { exit, report } = await new Sandbox({ "~/.pi/agent/settings.json": settings }).json([]);
		assert.equal(exit, 2);
		assert.match(report.error.message, /^pi cannot read .*agent\/settings\.json: /);
	});
}

test("a pi with a missing or reshaped changelog is still checked, and says so", async () => {
	const box = new Sandbox({ "a.ts": MARKS });
	const copy = box.path("~/node_modules/pi");
	cpSync(join(PI, "package.json"), join(copy, "package.json"));
	for (const name of ["dist", "node_modules"].filter((name) => existsSync(join(PI, name))))
		symlinkSync(join(PI, name), join(copy, name));
	symlinkSync(join(ROOT, "node_modules"), join(box.root, "node_modules"));
	for (const files of [{}, { "~/node_modules/pi/CHANGELOG.md": "Release notes\n=====\n\n1. Things.\n" }]) {
		box.write(files);
		const { codes, report } = await box.json(["a.ts", "--pi", copy]);
		assert.deepEqual(
			[codes, report.skipped.map(({ check }) => check)],
			[["error missing-event session_switch"], ["changelog"]],
		);
	}
});

const node20 = process.env.PATH.split(delimiter)
	.map((folder) => join(folder, "node"))
	.find((node) => existsSync(node) && spawnSync(node, ["--version"], { encoding: "utf8" }).stdout.startsWith("v20."));

test("Node 20 does the static checks, and says that pi needs more", {
	skip: !node20 && "no Node 20 on the PATH",
}, async () => {
	const box = new Sandbox({ ".pi/extensions/a.ts": MARKS });
	const { exit, stdout } = await box.exec(node20, [BIN, "--approve"]);
	assert.equal(exit, 2);
	assert.match(unwrapped(stdout), /error missing-event in a .*needs a newer Node \(>=22\.19\.0\), and this is v20/);
	assert.equal(existsSync(box.path("ran")), false);
});
