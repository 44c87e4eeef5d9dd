// Decides which repository an extension's issue belongs in. The model has no say in it.
import { isInside } from "../../platform/files.ts";
import { unique } from "../../util/lists.ts";
import type { Case } from "../cases.ts";
import { runProgram } from "../program.ts";

export interface Repository {
	host: string;
	/** `owner/name` */
	path: string;
}

export interface Destination extends Repository {
	/** Whether it is someone else's, named by a package's own manifest. */
	isUpstream: boolean;
}

/** An issue stays a draft, for the reason in the message. */
export class NotFiled extends Error {}

export async function destinationOf({ extension, path }: Case, cwd: string, agentDir: string): Promise<Destination> {
	const info = extension?.package;
	if (info?.installed) {
		// npm reads a bare `owner/name` as a repository on github.com.
		const address = info.repository?.replace(/^(?:github:)?(?=[\w-]+\/[\w.-]+(#.*)?$)/, "github.com/");
		const repository = address && gitHubRepository(address);
		if (repository) return { ...repository, isUpstream: true };
		throw new NotFiled("The package names no GitHub repository. Send the draft to its authors.");
	}
	if (!path || extension?.scope === "user" || isInside(agentDir, path))
		throw new NotFiled("It is a personal extension, which has no repository to file in.");

	const git = async (...args: string[]): Promise<string> => (await runProgram("git", args, { cwd })).stdout.trim();
	const remotes = (await git("remote", "-v")).split("\n").map((line) => line.split(/\s+/));
	const addresses = remotes
		.sort(([a], [b]) => Number(b === "origin") - Number(a === "origin"))
		.map(([, url = ""]) => url);
	const [repository] = (await Promise.all(unique(addresses).map(remoteRepository))).flatMap((found) => found ?? []);
	if (!repository)
		throw new NotFiled("The project has no GitHub remote. Add one, or set GH_HOST for GitHub Enterprise.");
	if (!isInside(await git("rev-parse", "--show-toplevel"), path))
		throw new NotFiled("It lies outside this project's repository.");
	return { ...repository, isUpstream: false };
}

/** The host of an SSH remote may be an alias in the user's SSH settings. `ssh -G` reads them, and connects to nothing. */
async function remoteRepository(address: string): Promise<Repository | undefined> {
	const direct = gitHubRepository(address);
	const [, lead, alias] =
		/^((?:git\+)?ssh:\/\/(?:[^@/]+@)?|(?![\w+]+:\/\/)(?:[^@/]+@)?)(\w[\w.-]*)(?=[:/])/.exec(address) ?? [];
	if (direct || !alias) return direct;
	const host = /^hostname (\S+)/m.exec((await runProgram("ssh", ["-G", alias], { timeout: 10_000 })).stdout)?.[1];
	return host ? gitHubRepository(address.replace(`${lead}${alias}`, () => `${lead}${host}`)) : undefined;
}

/** Only on github.com or the user's GH_HOST: gh would send an enterprise token to any other host that it is given. */
export function gitHubRepository(address: string): Repository | undefined {
	const [, host = "", owner, name] =
		/^(?:[\w+]+:\/\/)?(?:[^@/]+@)?([\w.-]+)(?::\d+(?=\/[^/]+\/))?[:/]([\w-]+)\/([\w.-]+?)(?:\.git)?(?:[/#].*)?$/.exec(
			address,
		) ?? [];
	const known = ["github.com", process.env.GH_HOST].find(
		// GitHub takes SSH over the HTTPS port at ssh.github.com.
		(candidate) =>
			candidate && ["", "www.", "ssh."].some((prefix) => prefix + candidate.toLowerCase() === host.toLowerCase()),
	);
	return known && name && !/^\.+$/.test(name) ? { host: known, path: `${owner}/${name}` } : undefined;
}
