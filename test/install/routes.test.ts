// Every way to install the doctor gives one that does the main job, away from this checkout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { codesOf, extension, ROOT, Sandbox } from "../support/sandbox.ts";

const NAME = "pi-contract-doctor";
const source = new Sandbox();
const gitUrl = `git+${pathToFileURL(source.cwd)}`;
let packed = { filename: "", files: [] };

/** npm keeps the developer's registry settings and download cache, and nothing else of theirs. */
const NPM = {
	...Object.fromEntries(
		Object.entries(process.env).filter(([name]) => /_proxy$|^NODE_EXTRA_CA_CERTS$|^npm_config_registry$/i.test(name)),
	),
	npm_config_userconfig: process.env.npm_config_userconfig ?? join(homedir(), ".npmrc"),
	npm_config_cache: process.env.npm_config_cache ?? join(homedir(), ".npm"),
	npm_config_prefer_offline: "true",
	npm_config_audit: "false",
	// npm 12 takes no git source unless it is told to.
	npm_config_allow_git: "all",
};

function user() {
	const box = new Sandbox({
		"package.json": {},
		".pi/extensions/old.ts": extension('pi.on("session_switch", () => console.log(1));'),
	});
	Object.assign(box.env, NPM, { npm_config_prefix: box.path("~/global") });
	return box.trust();
}

async function succeeds(box, command, args, options) {
	const { exit, stdout, stderr } = await box.exec(command, args, options);
	assert.equal(exit, 0, stderr);
	return stdout;
}

async function assertChecks(box, command, args = []) {
	const { exit, stdout, stderr } = await box.exec(command, [...args, "--json"]);
	assert.equal(exit, 1, stderr + stdout);
	const { findings, extensions } = JSON.parse(stdout);
	assert.deepEqual(
		[codesOf(findings), extensions[0].registrations],
		[["error missing-event session_switch"], ["event:session_switch"]],
	);
}

async function assertChecksInsidePi(box) {
	const { stdout, stderr } = await box.exec("pi", ["--no-session", "-p", "/check-extensions"]);
	assert.match(stdout + stderr, /was removed in pi 0\.65\.0/);
}

before(async () => {
	const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
		cwd: ROOT,
		encoding: "utf8",
	});
	for (const file of files.split("\0").filter((name) => name && existsSync(join(ROOT, name))))
		cpSync(join(ROOT, file), source.path(file));
	const commit = "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm test";
	await succeeds(source, "sh", ["-c", commit]);
	// This is a fresh clone, with neither dependencies nor a build.
	[packed] = Object.values(JSON.parse(await succeeds(source, "npm", ["pack", "--json"], { env: NPM })));
});

describe("the packed package", () => {
	test("holds no tests, sources or scripts", () => {
		const unwanted =
			/^(?!(dist|data|schemas|\.pi\/extensions|docs\/findings)\/|(package\.json|LICENSE|README\.md|CHANGELOG\.md)$)/;
		assert.deepEqual(
			packed.files.filter(({ path }) => unwanted.test(path)),
			[],
		);
	});

	test("runs through npx", () =>
		assertChecks(user(), "npx", ["--yes", "--package", source.path(packed.filename), NAME]));
});

for (const [from, spec] of Object.entries({ "a tarball": () => source.path(packed.filename), git: () => gitUrl })) {
	test(`installs locally from ${from}, without a second pi`, async () => {
		const box = user();
		await succeeds(box, "npm", ["install", spec()]);
		assert.equal(existsSync(box.path("node_modules/@earendil-works/pi-coding-agent")), false);
		await assertChecks(box, box.path(`node_modules/.bin/${NAME}`));
	});

	test(`installs globally from ${from}`, async () => {
		const box = user();
		await succeeds(box, "npm", ["install", "--global", spec()]);
		await assertChecks(box, box.path(`~/global/bin/${NAME}`));
	});
}

test("installs globally from a clone", async () => {
	const box = user();
	// As the README says it. npm 12 would not build it while it installs.
	await succeeds(box, "sh", ["-c", "npm run build && npm install -g ."], { cwd: source.cwd });
	await assertChecks(box, box.path(`~/global/bin/${NAME}`));
});

test("pi installs it from a folder", async () => {
	const box = user();
	await succeeds(box, "pi", ["install", ROOT]);
	await assertChecksInsidePi(box);
});

test("pi installs it from git", async () => {
	const box = user();
	// pi takes no file URL, so git is told where this address really is.
	box.write({
		"~/.gitconfig": `[url "${pathToFileURL(source.cwd)}"]\n\tinsteadOf = https://example.com/team/doctor\n`,
	});
	await succeeds(box, "pi", ["install", "git:https://example.com/team/doctor"], { env: { PI_OFFLINE: "" } });
	await assertChecksInsidePi(box);
});
