// One repository's issues, through the GitHub CLI.

import { NAME } from "../../platform/self.ts";
import { oneLine, shorten } from "../../util/text.ts";
import { type Finished, runProgram } from "../program.ts";
import { forSharing } from "../sharing.ts";
import { NotFiled, type Repository } from "./destination.ts";
import { type Draft, fingerprintsIn } from "./draft.ts";

const LABEL = { name: NAME, color: "d93f0b", description: "A pi extension that does not work on a pi release" };
const TIME_LIMIT_MS = 120_000;
/** Allows for a clock that differs from GitHub's. */
const CLOCK_MARGIN_MS = 3_600_000;

export interface EarlierIssue {
	state: "open" | "closed";
	url: string;
}

export class GitHub {
	/** By fingerprint, as of the last `refresh`. */
	readonly earlier = new Map<string, EarlierIssue>();
	private readonly repository: Repository;
	private refreshedAt: number | undefined;
	private labels: string[] | undefined;

	constructor(repository: Repository) {
		this.repository = repository;
	}

	/** Lists issues rather than searching them: the search index lags, and an issue may lack the label. */
	async refresh(signal?: AbortSignal): Promise<void> {
		const startedAt = Date.now();
		if (!this.refreshedAt) await this.checkSignIn(signal);
		const since = this.refreshedAt ? `&since=${new Date(this.refreshedAt - CLOCK_MARGIN_MS).toISOString()}` : "";
		const ours = `.[] | select(.pull_request == null and (.body // "" | contains("${NAME}:")))`;
		const endpoint = `repos/${this.repository.path}/issues?state=all&per_page=100${since}`;
		const listed = await this.api(
			[endpoint, "--paginate", "--jq", `${ours} | {number, html_url, state, body} | @json`],
			{
				signal,
			},
		);
		if (!listed.ok) throw this.failure("The earlier issues could not be listed", listed);
		const issues = listed.stdout.split("\n").flatMap((line) => (line.trim() ? [JSON.parse(line)] : []));
		// Where a finding has both, the open issue is the one to point to.
		for (const { state, body, ...issue } of issues.sort(
			(a, b) => Number(a.state === "open") - Number(b.state === "open"),
		))
			for (const fingerprint of fingerprintsIn(body)) this.earlier.set(fingerprint, { state, url: this.urlOf(issue) });
		this.refreshedAt = startedAt;
	}

	/** Returns the new issue's address. It cannot be cancelled, as nobody would then know whether it was filed. */
	async create({ title, body }: Draft): Promise<string> {
		this.labels ??= await this.ensureLabel();
		const labels = this.labels.flatMap((name) => ["-f", `labels[]=${name}`]);
		const created = await this.post("issues", ["-f", `title=${title}`, "-F", "body=@-", ...labels], body);
		if (!created.ok) throw this.failure("GitHub did not confirm the issue", created);
		return this.urlOf(JSON.parse(created.stdout));
	}

	private async checkSignIn(signal?: AbortSignal): Promise<void> {
		const user = await this.api(["user"], { signal });
		// The token of a GitHub Actions job is valid, but is no user's.
		if (!user.ok && !/not accessible by integration/i.test(user.complaint))
			throw this.failure("The sign-in could not be checked", user);
	}

	/** No label where the user may not create one. */
	private async ensureLabel(): Promise<string[]> {
		const fields = Object.entries(LABEL).flatMap(([name, value]) => ["-f", `${name}=${value}`]);
		const { ok, stdout } = await this.post("labels", fields);
		return ok || stdout.includes("already_exists") ? [LABEL.name] : [];
	}

	/** With fields, and not with `--input`, gh follows the redirect that a renamed repository answers with. */
	private post(collection: string, fields: string[], input?: string): Promise<Finished> {
		return this.api([`repos/${this.repository.path}/${collection}`, ...fields], { input });
	}

	private api(args: string[], options: { input?: string; signal?: AbortSignal }): Promise<Finished> {
		return runProgram("gh", ["api", "--hostname", this.repository.host, ...args], {
			...options,
			timeout: TIME_LIMIT_MS,
		});
	}

	/** GitHub's own address has the repository's present name. */
	private urlOf({ number, html_url: given }: { number: number; html_url?: string }): string {
		const path = /^https?:\/\/[^/]+\/([\w.-]+\/[\w.-]+)\/issues\//.exec(given ?? "")?.[1] ?? this.repository.path;
		return `https://${this.repository.host}/${path}/issues/${Number(number)}`;
	}

	private failure(step: string, { isMissing, complaint }: Finished): NotFiled {
		const { host, path } = this.repository;
		if (isMissing) return new NotFiled("The GitHub CLI is not installed. Install gh, and run: gh auth login");
		if (/HTTP 401|gh auth login/.test(complaint))
			return new NotFiled(`gh is not signed in to ${host}. Sign in with: gh auth login --hostname ${host}`);
		if (/rate limit|HTTP 429/i.test(complaint))
			return new NotFiled("GitHub's rate limit is reached. Run the command again later: nothing is filed twice.");
		const cause = shorten(oneLine(forSharing(complaint)), 300);
		return new NotFiled(`${step}: ${cause}. Check the network and your access to ${path}, and run the command again.`);
	}
}
