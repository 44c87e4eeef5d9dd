// A pi is found, checked and started behind each kind of launcher, and a switch of it ends a remembered pass.
import assert from "node:assert/strict";
import { chmodSync, copyFileSync, cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { useCondaProgram } from "../../scripts/tools.mjs";
import { bun } from "../support/programs.ts";
import {
	extension,
	PI,
	PI_VERSION,
	piFolder,
	ROOT,
	registry,
	Sandbox,
	unwrapped,
	withCommand,
} from "../support/sandbox.ts";

const OLD = "0.79.10";
const CLI = join(PI, "dist/bundle/cli.js");

/** A user whose guard needs pi 1, and runs `body` while it loads. */
function user(body = "") {
	return new Sandbox({
		"~/.pi/agent/extensions/guard.ts": withCommand("guard", body),
		"~/.pi/agent/extensions/contracts.json": registry({
			guard: { failureMode: "fatal", piRange: ">=1.0.0", provides: ["command:guard"] },
		}),
	});
}

function putOnPath(box, file, script) {
	box.write({ [file]: script });
	chmodSync(box.path(file), 0o755);
	box.env.PATH = dirname(box.path(file)) + delimiter + box.env.PATH;
}

function link(box, file, target) {
	mkdirSync(dirname(box.path(file)), { recursive: true });
	rmSync(box.path(file), { force: true });
	symlinkSync(target, box.path(file));
}

async function assertStartsGuarded(box) {
	const { commands, stderr } = await box.gate();
	assert.ok(commands?.includes("guard"), stderr);
}

async function decision(box) {
	const library = JSON.stringify(pathToFileURL(join(ROOT, "dist/index.js")));
	const script = `console.log(JSON.stringify(await (await import(${library})).planLaunch()))`;
	const { stdout } = await box.exec(process.execPath, ["--input-type=module", "-e", script]);
	const { start, remembered, report, message } = JSON.parse(stdout);
	if (start) return remembered ? "remembered" : "checked";
	return report ? `refused on ${report.pi.version}` : message;
}

test("pi's installer: its Node and its variables are used, and `pi update` ends a remembered pass", async () => {
	const box = user(
		`if (!process.execPath.includes("pi-node") || !process.env.PI_MANAGED_INSTALL_ROOT) throw "not at home";`,
	);
	const launcher = `#!/bin/sh
		export PI_MANAGED_INSTALL_ROOT="$HOME/.pi/agent/install" PATH="$HOME/pi-node/bin:$PATH"
		read version < "$PI_MANAGED_INSTALL_ROOT/current-version"
		echo >> "$HOME/starts"
		exec "$PI_MANAGED_INSTALL_ROOT/releases/$version/node_modules/.bin/pi" "$@"`;
	putOnPath(box, "~/.pi/agent/bin/pi", launcher);
	mkdirSync(box.path("~/pi-node/bin"), { recursive: true });
	copyFileSync(process.execPath, box.path("~/pi-node/bin/node"));
	link(box, "~/pi-node/lib", join(process.execPath, "../../lib"));
	const release = `~/.pi/agent/install/releases/${PI_VERSION}`;
	for (const part of ["package.json", "dist"])
		cpSync(join(PI, part), box.path(`${release}/node_modules/@earendil-works/pi-coding-agent/${part}`), {
			recursive: true,
		});
	link(box, "~/.pi/agent/install/node_modules", join(ROOT, "node_modules"));
	link(box, `${release}/node_modules/.bin/pi`, "../@earendil-works/pi-coding-agent/dist/bundle/cli.js");
	link(box, `~/.pi/agent/install/releases/${OLD}/node_modules/.bin/pi`, join(await piFolder(OLD), "dist/cli.js"));
	box.write({
		"~/.pi/agent/install/managed-install.json": { kind: "pi-managed-install", schemaVersion: 1, layout: "releases-v1" },
		"~/.pi/agent/install/current-version": `${PI_VERSION}\n`,
	});
	await assertStartsGuarded(box);
	const starts = box.read("~/starts");
	assert.deepEqual([await decision(box), box.read("~/starts")], ["remembered", starts]);
	// This one write is all that `pi update` does to the pi in use.
	box.write({ "~/.pi/agent/install/current-version": `${OLD}\n` });
	assert.equal(await decision(box), `refused on ${OLD}`);
});

test("a standalone binary is checked and started, by itself and behind mise, whose switch ends a remembered pass", async () => {
	const box = user();
	const installs = "~/.local/share/mise/installs/pi";
	const binary = box.path(`${installs}/${PI_VERSION}/bin/pi`);
	await box.exec(await bun(), ["build", "--compile", join(PI, "dist/bun/cli.js"), "--outfile", binary]);
	cpSync(join(PI, "package.json"), join(binary, "../package.json"));
	cpSync(join(PI, "dist/modes/interactive/theme"), join(binary, "../theme"), { recursive: true });
	box.write({ "old.ts": extension('pi.on("session_switch", () => console.log(1));') });
	const { report, codes } = await box.json(["old.ts", "--pi", binary]);
	assert.deepEqual(
		[report.pi.version, report.extensions[0].registrations, codes],
		[PI_VERSION, ["event:session_switch"], ["error missing-event session_switch"]],
	);

	const mise = useCondaProgram("mise", "mise", "The tests need a version manager.");
	link(box, `${installs}/${OLD}/bin/pi`, join(await piFolder(OLD), "dist/cli.js"));
	box.write({
		"~/.config/mise/config.toml": `[tools]\npi = "${PI_VERSION}"\n`,
		"~/.local/share/mise/plugins/pi/bin/list-all": "",
	});
	Object.assign(box.env, {
		MISE_OFFLINE: "1",
		PATH: [box.path("~/.local/share/mise/shims"), dirname(mise), box.env.PATH].join(delimiter),
		// The binary's API is read anew, in a scratch home where the shim does not work.
		XDG_CACHE_HOME: box.path("~/cache"),
	});
	await box.exec(mise, ["reshim"]);
	await assertStartsGuarded(box);
	assert.equal(await decision(box), "remembered");
	box.write({ ".tool-versions": `pi ${OLD}\n` });
	assert.equal(await decision(box), `refused on ${OLD}`);
	box.write({ ".tool-versions": "pi 9.9.9\n" });
	box.env.PATH = box.path("~/.local/share/mise/shims");
	assert.match(await decision(box), /shims\/pi --version fails: .*mise/);
});

test("a wrapper without #! that replaces NODE_OPTIONS and moves the agent folder", async () => {
	const box = new Sandbox({
		"~/work/extensions/guard.ts": withCommand("guard", 'if (!process.env.TOKEN) throw "no token";'),
	});
	link(box, "~/real/pi", CLI);
	putOnPath(box, "~/bin/pi", 'TOKEN=secret NODE_OPTIONS= PI_CODING_AGENT_DIR=~/work exec ~/real/pi "$@"\n');
	await assertStartsGuarded(box);
	const { report, stdout } = await box.json([]);
	assert.deepEqual([report.pi.path, report.extensions[0].registrations], [PI, ["command:guard"]]);
	const cached = await box.exec("grep", ["-r", "secret", box.env.XDG_CACHE_HOME, "--include=[0-9a-f]*", "-lw"]);
	assert.deepEqual([stdout.includes("secret"), cached.stdout], [false, ""]);
});

test("`run` starts the pi on the PATH, and `doctor` checks a trusted project's dependency", async () => {
	const box = user().trust();
	link(box, "node_modules/@earendil-works/pi-coding-agent", await piFolder(OLD));
	assert.equal((await box.run(["run", "--", "--version"])).stdout, `${PI_VERSION}\n`);
	assert.equal(await decision(box), "checked");
	assert.equal((await box.json(["--static"])).report.pi.version, OLD);
});

test("a shim that leads to an untrusted project's own pi, as Volta's does, does not get it run", async () => {
	const box = new Sandbox({ "node_modules/.bin/pi": "touch ran", ".pi/extensions/a.ts": withCommand("a") });
	link(box, "~/real/pi", CLI);
	putOnPath(
		box,
		"~/bin/pi",
		'#!/bin/sh\n[ -f node_modules/.bin/pi ] && exec sh node_modules/.bin/pi\nexec ~/real/pi "$@"',
	);
	const { exit, report } = await box.json([]);
	assert.deepEqual([exit, report.pi.version, existsSync(box.path("ran"))], [2, PI_VERSION, false]);
});

test("oh-my-pi is said to be unsupported, by name, by folder and as the only agent", async () => {
	const folder = "~/lib/node_modules/@oh-my-pi/pi-coding-agent";
	const box = new Sandbox({
		[`${folder}/package.json`]: { name: "@oh-my-pi/pi-coding-agent", version: "19.9.4", bin: { omp: "dist/cli.js" } },
		[`${folder}/dist/cli.js`]: "#!/usr/bin/env bun\n",
	});
	chmodSync(box.path(`${folder}/dist/cli.js`), 0o755);
	link(box, "~/bin/omp", box.path(`${folder}/dist/cli.js`));
	box.env.PATH = box.path("~/bin");
	for (const args of [[], ["--pi", "omp"], ["--pi", box.path(folder)]]) {
		const { exit, stderr } = await box.run(args);
		assert.equal(exit, 2);
		assert.match(unwrapped(stderr), /oh-my-pi is not supported/);
	}
});
