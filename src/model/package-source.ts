// The ways to name a package that is not a folder on this machine.

export type PackageSource = NpmSource | GitSource | TarballSource;

export interface NpmSource {
	kind: "npm";
	name: string;
	/** A version, range or tag. */
	wanted?: string;
}

export interface GitSource {
	kind: "git";
	/** The source as it was written, without its ref. */
	repository: string;
	url: string;
	/** A tag, branch or commit. */
	wanted?: string;
}

export interface TarballSource {
	kind: "tarball";
	/** A file or a URL. */
	location: string;
}

/** Undefined for a plain path. The forms of `npm:` and `git:` are those of `pi install`. */
export function parseSource(text: string): PackageSource | undefined {
	if (text.startsWith("npm:")) {
		const [, name = "", wanted] = /^(@?[^@]*)(?:@(.+)?)?$/s.exec(text.slice("npm:".length).trim()) ?? [];
		return { kind: "npm", name, wanted };
	}
	if (!text.startsWith("git:") && /\.(tgz|tar|tar\.gz)$/.test(text)) return { kind: "tarball", location: text };
	return /^(git:|(https?|ssh):\/\/)/.test(text) ? parseGit(text) : undefined;
}

export function isPackageSource(text: string): boolean {
	return parseSource(text) !== undefined;
}

function parseGit(text: string): GitSource {
	// An `@` before the first folder belongs to a user name.
	const [, repository = text, wanted] = /^((?:.*?:\/\/)?[^/]*\/[^@#]*)[@#](.+)$/s.exec(text) ?? [];
	const address = repository.replace(/^git:(?!\/\/)/, "").trim();
	const isComplete = /^(\w+:\/\/|\w+@[^/]+:|\/)/.test(address);
	return { kind: "git", repository, url: isComplete ? address : `https://${address}`, wanted };
}

/** The same package at one version or ref, as pi's settings write it. */
export function pinnedSource(source: NpmSource | GitSource, release: string): string {
	return `${source.kind === "npm" ? `npm:${source.name}` : source.repository}@${release}`;
}
