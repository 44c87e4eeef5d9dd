// What reaches GitHub, and what the user is told when nothing does.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { describe, test } from "node:test";
import { GITHUB_HOST } from "../support/github-mock.ts";
import { extension } from "../support/sandbox.ts";
import { callTool } from "../support/scripted-model.ts";
import { BROKEN, filesEverything, fingerprintsOf, project, REMOVED_EVENT, TOOL } from "./session.ts";

const SSH = spawnSync("which", ["ssh"], { encoding: "utf8" }).stdout.trim();
const TWO_BROKEN = { ...BROKEN, ".pi/extensions/tasks.ts": REMOVED_EVENT };
const DRAFT = /Draft: notes on pi.*\n\n````markdown\n[\s\S]*<!-- pi-contract-doctor:\w+ -->\n````/;

describe("filing", { concurrency: 2 }, () => {
	test("a break is filed once in two runs, also where the first issue is on the second page", async (t) => {
		const { print, github, model } = await project(t, BROKEN);
		assert.match((await print("--yes")).stdout, /Filed: notes on pi .*\/team\/app\/issues\/1\n\nThat is all/);
		const [{ repository, labels, body }] = github.issues;
		assert.deepEqual([repository, labels], ["team/app", ["pi-contract-doctor"]]);
		for (const part of [/notes\.ts:3:8/, /pi\.on\("session_switch"/, /\+ pi\.on\("session_start"/, /changelog says/]) {
			assert.match(model.requests[0].text, part);
			assert.match(body, part);
		}

		for (let number = 2; number <= 120; number++) github.issues.push({ repository, number, state: "open", body: null });
		github.calls.length = 0;
		assert.match((await print("--yes")).stdout, /Already open: notes on pi .*\/issues\/1\n/);
		assert.deepEqual(github.calls, ["GET /user", "GET /repos/team/app/issues", "GET /repos/team/app/issues"]);

		github.issues[0].state = "closed";
		assert.match((await print("--yes")).stdout, /closed, so not reopened: notes on pi .*\/issues\/1\n/);
		assert.deepEqual([github.issues.length, github.issues[0].state], [120, "closed"]);
	});

	test("a renamed repository behind an SSH alias gets the issue", { skip: !SSH && "no ssh on the PATH" }, async (t) => {
		const { print, github, sandbox } = await project(t, BROKEN, { remote: "work:team/app.git" });
		// ssh takes the home folder from the system's accounts, so it is told where the settings are.
		sandbox.write({
			"~/.ssh/config": `Host work\n\tHostName ssh.${GITHUB_HOST}\n`,
			"~/bin/ssh": `#!/bin/sh\nexec "${SSH}" -F "$HOME/.ssh/config" "$@"\n`,
		});
		chmodSync(sandbox.path("~/bin/ssh"), 0o755);
		github.renamed["team/app"] = "crew/tool";
		const { stdout } = await print("--yes", { env: { PATH: `${sandbox.path("~/bin")}:${sandbox.env.PATH}` } });
		assert.match(stdout, /Filed: notes on pi .*\/crew\/tool\/issues\/1\n/);
		assert.deepEqual(
			github.issues.map(({ repository, labels }) => [repository, labels]),
			[["crew/tool", ["pi-contract-doctor"]]],
		);
	});

	test("two runs at the same moment file once", async (t) => {
		const bothAsked = Promise.withResolvers();
		let asked = 0;
		const script = async (request) => {
			if (++asked === 2) bothAsked.resolve();
			await bothAsked.promise;
			return filesEverything(request);
		};
		const { print, github } = await project(t, BROKEN, { script });
		const runs = await Promise.all([print("--yes"), print("--yes")]);
		assert.deepEqual(runs.map(({ stdout }) => /Filed|Already open/.exec(stdout)?.[0]).sort(), [
			"Already open",
			"Filed",
		]);
		assert.equal(github.issues.length, 1);
	});

	test("signed out, with a bad token or without gh, the model judges and the user gets the draft", async (t) => {
		const { print, sandbox, github } = await project(t, BROKEN);
		const onlyGit = sandbox.path("~/bin");
		mkdirSync(onlyGit);
		symlinkSync(execFileSync("which", ["git"], { encoding: "utf8" }).trim(), `${onlyGit}/git`);
		for (const [env, reason] of [
			[{ GH_TOKEN: undefined }, /not signed in to github.localhost. Sign in with: gh auth login/],
			[{ GH_TOKEN: "expired-token" }, /not signed in/],
			[{ PATH: onlyGit }, /GitHub CLI is not installed/],
		]) {
			const { stdout } = await print("--yes", { env });
			assert.match(stdout, reason);
			assert.match(stdout, DRAFT);
		}
		assert.deepEqual(github.issues, []);
	});

	test("a dry run, a personal extension and a project without a remote never reach GitHub", async (t) => {
		const files = { ...BROKEN, "~/.pi/agent/extensions/mine.ts": REMOVED_EVENT };
		const { run, github, sandbox } = await project(t, files, { remote: false });
		const { stdout } = await run(["-p", "/check-extensions --yes", "/check-extensions --yes --dry-run"]);
		assert.match(stdout, /Not filed: notes on pi.*no GitHub remote/);
		assert.match(stdout, /Not filed: mine on pi.*personal extension/);
		assert.match(stdout, /Not filed: notes on pi.*dry run/);
		assert.match(stdout, /~\/.pi\/agent\/extensions\/mine.ts:3:8/);
		assert.match(stdout, DRAFT);
		assert.ok(!stdout.includes(sandbox.home));
		assert.deepEqual(github.calls, []);
	});

	test("it goes on without the label, and a rate limit half-way says what was filed", async (t) => {
		const { print, github } = await project(t, TWO_BROKEN);
		github.refuse = (call) => {
			if (call.endsWith("/labels")) return [403, "Must have push access"];
			if (call.startsWith("POST") && github.issues.length > 0) return [403, "You have exceeded a secondary rate limit"];
		};
		const { stdout } = await print("--yes");
		assert.match(stdout, /- Filed: notes on pi.*\n- Not filed: tasks on pi.*rate limit is reached/);
		assert.match(stdout, /Draft: tasks on pi/);
		assert.deepEqual(
			github.issues.map(({ labels }) => labels),
			[[]],
		);
	});

	test("the model cannot invent a finding, mix extensions or choose the repository", async (t) => {
		const issue = (fingerprints, more) => ({ issues: [{ fingerprints, reasoning: "Broken.", ...more }] });
		let calls = null;
		const script = ({ text }) => {
			const real = fingerprintsOf(text);
			calls ??= [issue(["0000000000000000"]), issue(real), issue([real[0]], { repository: "other/place" })];
			return calls.length > 0 ? callTool(TOOL, calls.shift()) : { content: "I give up." };
		};
		const { print, github, model } = await project(t, TWO_BROKEN, { script });
		assert.match((await print("--yes")).stdout, /nothing was filed/);
		const [, invented, mixed, redirected] = model.requests.map(({ text }) => text);
		assert.match(invented, /No finding has the fingerprint/);
		assert.match(mixed, /exactly one extension/);
		assert.match(redirected, /Validation failed/);
		assert.deepEqual(github.calls, []);
	});

	test("no secret, home path or mention reaches the model or the issue", async (t) => {
		const token = `ghp_${"aB3".repeat(12)}`;
		const throwsInTheDoctor = extension(
			`if (!process.argv.includes("-p")) // ${token}
		throw new Error(\`@someone: \${process.env.DEPLOY_TOKEN} at \${process.env.HOME}/x, https://me:hunter2@db.test\`);`,
		);
		const script = (request) => filesEverything(request, `Ask @someone about ${token}.`);
		const { print, github, model, sandbox } = await project(
			t,
			{ ".pi/extensions/db.ts": throwsInTheDoctor },
			{ script },
		);
		const { stdout } = await print("--yes", { env: { DEPLOY_TOKEN: "plain-looking-words" } });
		const [{ body }] = github.issues;
		for (const markdown of [model.requests[0].text, body]) assert.match(markdown, /redacted\\\] at \\~\/x/);
		assert.match(stdout, /\[redacted\] at ~\/x/);
		for (const text of [model.requests[0].text, body, stdout]) {
			for (const secret of ["ghp_", "aB3aB3", "plain-looking-words", "hunter2", sandbox.home])
				assert.ok(!text.includes(secret), `${secret} in ${text}`);
		}
		assert.doesNotMatch(body.replace(/^(`{3,}).*\n[\s\S]*?^\1$/gm, ""), /@\w/);
	});

	test("a package's issue goes upstream only after the user has seen the repository and the text", async (t) => {
		const folder = ".pi/npm/node_modules/pi-notes";
		const repository = `git+https://${GITHUB_HOST}/author/pi-notes.git`;
		const { print, rpc, github, model } = await project(t, {
			".pi/settings.json": { packages: ["npm:pi-notes"] },
			[`${folder}/package.json`]: { name: "pi-notes", version: "2.1.0", repository, pi: { extensions: ["main.ts"] } },
			[`${folder}/main.ts`]: REMOVED_EVENT,
		});
		assert.match((await print("--yes")).stdout, /Not filed: .*only after you have seen it/);
		assert.match(model.requests[0].text, /package pi-notes 2\.1\.0; repository .*author\/pi-notes/);
		assert.deepEqual(github.issues, []);

		const pi = rpc();
		pi.prompt("/check-extensions");
		await pi.message();
		const dialog = await pi.confirm(true);
		await pi.message();
		assert.match(dialog, /^File this issue in github.localhost\/author\/pi-notes\?/);
		assert.equal(github.issues[0].repository, "author/pi-notes");
		assert.ok(dialog.includes(github.issues[0].body));
		assert.match(github.issues[0].body, /^main\.ts:3:8$/m);
	});
});
