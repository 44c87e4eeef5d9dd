import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { changesNoCode, readPiCommand } from "../../src/commands/upgrade/pi-command.ts";
import { parseSource } from "../../src/model/package-source.ts";
import { packageFolder } from "../support/programs.ts";
import { extension, PI, ROOT, Sandbox, unwrapped, withCommand } from "../support/sandbox.ts";
import { OUTDATED, pack, Registry, SETTINGS, User } from "./world.ts";

const registry = await Registry.start();
registry.publish("notes", "1.0.0").publish("notes", "2.0.0", OUTDATED);

/** Commits these files and tags them. */
function commit(repository, files, tag) {
	repository.write(files);
	const git = (...args) =>
		execFileSync(
			"git",
			["-c", "init.defaultBranch=main", "-c", "user.name=t", "-c", "user.email=t@example.test", ...args],
			{
				cwd: repository.cwd,
				env: repository.env,
			},
		);
	for (const args of [
		["init", "-q"],
		["add", "."],
		["commit", "-qm", tag],
		["tag", tag],
	])
		git(...args);
}

/** A user with the current pi, whose git finds `git.example.test/me/tool` in a folder. */
function userWith(repository, files = {}) {
	const user = new User(registry, {
		...files,
		"~/.gitconfig": `[url "${repository?.cwd}"]\n\tinsteadOf = https://git.example.test/me/tool\n`,
	});
	user.env.PATH += delimiter + join(ROOT, "node_modules/.bin");
	return user;
}

function putOnPath(user, name, target) {
	mkdirSync(join(user.prefix, "bin"), { recursive: true });
	symlinkSync(target, join(user.prefix, "bin", name));
}

test("reads sources and commands as pi does", () => {
	assert.deepEqual(parseSource("npm:@a/b@^1"), { kind: "npm", name: "@a/b", wanted: "^1" });
	const urls = {
		"git:host.test/a/b@v1": ["https://host.test/a/b", "v1"],
		"git:git@host.test:a/b": ["git@host.test:a/b", undefined],
		"ssh://git@host.test/a/b@feature/x": ["ssh://git@host.test/a/b", "feature/x"],
		"git:file:///srv/b.git#main": ["file:///srv/b.git", "main"],
	};
	for (const [text, parts] of Object.entries(urls))
		assert.deepEqual([parseSource(text).url, parseSource(text).wanted], parts);
	assert.equal(parseSource("./npm:folder"), undefined);

	const changes = (line, version = "1.12.0") => {
		const { updatesPi, updatesPackages } = readPiCommand(line.split(" "), version);
		return [updatesPi, updatesPackages];
	};
	assert.deepEqual(changes("update"), [true, false]);
	assert.deepEqual(changes("update", "0.79.6"), [true, true]);
	assert.deepEqual(changes("update pi --extensions"), [true, true]);
	assert.deepEqual(changes("update --extension npm:a"), [false, "npm:a"]);
	assert.deepEqual(
		["update --models", "install -h", "install", "update -a"].map((line) => changesNoCode(line.split(" "))),
		[true, true, true, false],
	);
});

test("checks npm, git and tarball sources in the sandbox, and npm 10 runs none of their scripts", async () => {
	const repository = new Sandbox();
	const user = userWith(repository);
	putOnPath(user, "npm", join(await packageFolder("npm", "10"), "bin/npm-cli.js"));
	const trace = user.path("~/trace");
	const scripts = { prepare: `touch ${trace}`, postinstall: `touch ${trace}` };
	const dependency = new Sandbox();
	commit(
		dependency,
		{ "package.json": { name: "built", version: "1.0.0", scripts }, "index.js": "exports.n = 1;" },
		"v1",
	);
	const manifest = {
		name: "tool",
		scripts,
		pi: { extensions: ["index.ts"] },
		dependencies: { built: `git+file://${dependency.cwd}` },
	};
	const writes = `try { writeFileSync(${JSON.stringify(trace)}, ""); } catch {}`;
	const imports = 'import { n } from "built"; import { writeFileSync } from "node:fs";';
	commit(
		repository,
		{ "package.json": manifest, "index.ts": withCommand("tool", `n.toFixed(); ${writes}`, imports) },
		"v1.0.0",
	);
	commit(repository, { "index.ts": OUTDATED }, "v2.0.0");
	registry.publish("keyed", "1.0.0", extension('if (!process.env.KEY) throw new Error("Log in first.");'));
	const throws = { "index.ts": extension('throw new Error("always");') };
	user.write({ "my tarball.tgz": pack({ name: "packed", pi: { extensions: ["index.ts"] } }, throws) });

	const sources = ["npm:notes", "npm:keyed@1", "git:git.example.test/me/tool@v1.0.0", "my tarball.tgz"];
	const { exit, report, codes } = await user.json(sources, { env: { KEY: "1" } });
	assert.deepEqual(
		report.extensions.map(({ id, verdict }) => `${id} ${verdict}`),
		["notes broken", "keyed at-risk", "tool ok", "packed broken"],
	);
	assert.deepEqual(
		[exit, codes],
		[1, ["error missing-export AuthStorage", "error load-failed", "warning load-failed"]],
	);
	assert.deepEqual([existsSync(trace), existsSync(user.path(SETTINGS))], [false, false]);

	// With neither npm nor bubblewrap on the PATH, a release that is in the cache is still read.
	const bare = await user.json(["npm:keyed@1.0.0", "--pi", PI], { env: { PATH: dirname(user.path("nothing")) } });
	assert.deepEqual([bare.exit, bare.codes, bare.report.extensions[0].loadMs], [0, [], null]);
	assert.match(bare.report.skipped.at(-1).reason, /runs only in the sandbox\. There is no sandbox/);
	const missing = await user.run(["npm:notes@^9"]);
	assert.deepEqual([missing.exit, /no release of notes that matches "\^9"/.test(missing.stderr)], [2, true]);
});

test("moves a git package back to the newest tag that works, and forward again on undo", async () => {
	const repository = new Sandbox();
	commit(repository, { "extensions/a.ts": withCommand("a") }, "v1.0.0");
	commit(repository, { "extensions/a.ts": OUTDATED }, "v2.0.0");
	const user = userWith(repository);
	await user.must("pi", "install", "git:git.example.test/me/tool");
	const file = "~/.pi/agent/git/git.example.test/me/tool/extensions/a.ts";
	const { exit, report } = await user.json(["upgrade", "--to", "current", "--static", "--write"]);
	assert.deepEqual([exit, report.plan.packages[0].to, user.read(file)], [0, "v1.0.0", withCommand("a")]);
	assert.deepEqual(user.settings().packages, ["git:git.example.test/me/tool@v1.0.0"]);
	await user.run(["upgrade", "--undo", "--write"]);
	assert.deepEqual([user.settings().packages, user.read(file)], [["git:git.example.test/me/tool"], OUTDATED]);
});

test("the gate refuses an install or update that breaks something, and lets doubt through", async () => {
	const user = userWith(undefined, { [SETTINGS]: { packages: ["npm:notes"] } });
	await user.withPackages(["notes@1.0.0"]);
	const refused = await user.run(["run", "--", "update", "--extensions"]);
	assert.deepEqual([refused.exit, user.versionOf("notes")], [1, "1.0.0"]);
	assert.match(
		unwrapped(refused.stderr),
		/would break notes\..*`pi install npm:notes@1\.0\.0`.* upgrade --to current.* run --no-check -- update --extensions/,
	);

	registry.publish("needy", "1.0.0", extension('if (!process.env.KEY) throw new Error("Log in first.");'));
	const doubtful = await user.run(["run", "--", "install", "npm:needy"]);
	assert.deepEqual([doubtful.exit, user.settings().packages], [0, ["npm:notes", "npm:needy"]]);
	assert.match(doubtful.stderr, /^pi-contract-doctor: This adds a warning for needy\./m);

	const unknown = await user.run(["run", "--", "install", "npm:absent"]);
	assert.match(unknown.stderr, /^pi-contract-doctor: pi install runs unchecked\. Could not look up absent/m);
});
