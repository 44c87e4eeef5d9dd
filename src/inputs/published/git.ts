// Asks the user's own git about a repository, and clones it. Nothing in the repository runs.
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CannotCheck } from "../../model/errors.ts";
import { run } from "../../platform/run.ts";
import { shorten } from "../../util/text.ts";

const COMMIT = /^[0-9a-f]{7,64}$/i;

/** The commit of `HEAD`, and of each branch and tag by its full name. */
export async function refsOf(url: string): Promise<Map<string, string>> {
	const listing = await git(["ls-remote", "--", url, "HEAD", "refs/heads/*", "refs/tags/*"], `Could not reach ${url}`);
	// An annotated tag comes twice, the second time with `^{}` and its commit.
	const lines = listing.matchAll(/^(\w+)\t([^\s^]+)/gm);
	return new Map([...lines].map(([, commit = "", ref = ""]) => [ref, commit]));
}

export async function commitOf(url: string, ref = "HEAD"): Promise<string> {
	if (COMMIT.test(ref) && ref.length >= 40) return ref;
	const refs = await refsOf(url);
	const commit =
		refs.get(ref) ?? refs.get(`refs/tags/${ref}`) ?? refs.get(`refs/heads/${ref}`) ?? COMMIT.exec(ref)?.[0];
	if (commit) return commit;
	throw new CannotCheck(`${url} has no tag or branch "${ref}".`, "Give a tag, a branch or a commit after the @.");
}

/** Leaves the files of one commit in `folder`, without the repository. */
export async function checkOut(url: string, commit: string, folder: string): Promise<void> {
	await git(["clone", "--quiet", "--no-checkout", "--", url, folder], `Could not clone ${url}`);
	await git(["-C", folder, "reset", "--quiet", "--hard", commit, "--"], `${url} has no commit ${commit}`);
	rmSync(join(folder, ".git"), { recursive: true, force: true });
}

/** The commit that a clone is at. Undefined where there is no clone. */
export async function headOf(folder: string): Promise<string | undefined> {
	const { status, stdout } = await run("git", ["--git-dir", join(folder, ".git"), "rev-parse", "HEAD"]);
	return status === 0 ? stdout.trim() : undefined;
}

/** Whether someone has edited a clone's files or added any. npm writes a lock file and node_modules there itself. */
export async function hasEdits(folder: string): Promise<boolean> {
	const own = [":!package-lock.json", ":!node_modules"];
	const { stdout } = await run("git", ["-C", folder, "status", "--porcelain", "--", ".", ...own]);
	return stdout.trim() !== "";
}

async function git(args: string[], failure: string): Promise<string> {
	// Away from the project, whose own git configuration has no say here.
	const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
	const { status, stdout, stderr } = await run("git", args, { cwd: tmpdir(), env });
	if (status === 0) return stdout;
	throw new CannotCheck(
		`${failure}: ${shorten(stderr.trim().split("\n")[0] ?? "", 300)}`,
		"Check the address, the network, and that git is installed and can log in there.",
	);
}
