// Takes each issue that the model proposes to its end: filed, known already, or a draft with the reason.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../model/errors.ts";
import type { Finding } from "../../model/finding.ts";
import { groupBy, remember, unique } from "../../util/lists.ts";
import type { Request } from "../arguments.ts";
import type { Case } from "../cases.ts";
import type { RunningPi } from "../running-pi.ts";
import { forSharing } from "../sharing.ts";
import { askConsent } from "./consent.ts";
import { destinationOf, NotFiled } from "./destination.ts";
import { type Draft, draftOf, titleOf } from "./draft.ts";
import { GitHub } from "./github.ts";
import { exclusively } from "./lock.ts";
import type { Outcome } from "./outcome.ts";

/** What the model passes to the tool. */
export interface Proposal {
	fingerprints: string[];
	reasoning: string;
}

interface Issue {
	owner: Case;
	/** Those that no earlier issue is known to cover. */
	findings: Finding[];
	reasoning: string;
}

interface Setting {
	cases: Case[];
	request: Request;
	piVersion: string;
	running: RunningPi;
}

export class Filing {
	readonly outcomes: Outcome[] = [];
	private readonly setting: Setting;
	private readonly repositories = new Map<string, GitHub>();
	/** So that the model cannot ask again for what the user has declined. */
	private readonly handled = new Set<string>();

	constructor(setting: Setting) {
		this.setting = setting;
	}

	/** Throws, before anything is filed, if a proposal is not valid. */
	async file(proposals: Proposal[], ctx: ExtensionContext, signal?: AbortSignal): Promise<Outcome[]> {
		const issues = proposals.map((proposal) => this.issueOf(proposal));
		const fingerprints = issues.flatMap(({ findings }) => findings.map(({ fingerprint }) => fingerprint));
		const repeated = fingerprints.find((one, index) => this.handled.has(one) || fingerprints.indexOf(one) < index);
		if (repeated) throw new Error(`${repeated} has been proposed already. A finding goes into one issue, once.`);
		for (const fingerprint of fingerprints) this.handled.add(fingerprint);

		const earlierCalls = this.outcomes.length;
		for (const issue of issues) {
			try {
				await this.submit(issue, ctx, signal);
			} catch (error) {
				const reason = signal?.aborted ? "The triage was cancelled." : forSharing(messageOf(error));
				this.outcomes.push({ kind: "draft", draft: this.draftOf(issue), reason });
			}
		}
		return this.outcomes.slice(earlierCalls);
	}

	private issueOf({ fingerprints, reasoning }: Proposal): Issue {
		const holds = ({ findings }: Case, wanted: string): boolean =>
			findings.some(({ fingerprint }) => fingerprint === wanted);
		const owners = fingerprints.map((fingerprint) => {
			const owner = this.setting.cases.find((candidate) => holds(candidate, fingerprint));
			if (owner) return owner;
			throw new Error(`No finding has the fingerprint ${JSON.stringify(fingerprint)}. Use those in the message.`);
		});
		const [owner, other] = unique(owners);
		if (!owner || other) throw new Error("An issue holds findings of exactly one extension. Split it.");
		return {
			owner,
			findings: owner.findings.filter(({ fingerprint }) => fingerprints.includes(fingerprint)),
			reasoning,
		};
	}

	private async submit(issue: Issue, ctx: ExtensionContext, signal?: AbortSignal): Promise<void> {
		const { request, running } = this.setting;
		signal?.throwIfAborted();
		if (request["dry-run"]) throw new NotFiled("This is a dry run.");
		const destination = await destinationOf(issue.owner, ctx.cwd, running.agentDir);
		const key = `${destination.host}/${destination.path}`.toLowerCase();
		const github = remember(this.repositories, key, () => new GitHub(destination));
		if (!(await this.isNew(issue, github, signal))) return;
		await askConsent(this.draftOf(issue), destination, { saidYes: !!request.yes, running }, ctx, signal);
		await exclusively(key, signal, async () => {
			// Another run may have filed it while the user was reading.
			if (!(await this.isNew(issue, github, signal))) return;
			const draft = this.draftOf(issue);
			this.outcomes.push({ kind: "filed", title: draft.title, url: await github.create(draft) });
		});
	}

	/** Reports the findings that earlier issues cover, and takes them out of this one. */
	private async isNew(issue: Issue, github: GitHub, signal?: AbortSignal): Promise<boolean> {
		await github.refresh(signal);
		const byUrl = groupBy(issue.findings, ({ fingerprint }) => github.earlier.get(fingerprint)?.url);
		for (const findings of byUrl.values()) {
			const earlier = github.earlier.get(findings[0]?.fingerprint ?? "");
			const title = titleOf(issue.owner, findings, this.setting.piVersion);
			if (earlier) this.outcomes.push({ kind: earlier.state, title, url: earlier.url });
		}
		issue.findings = byUrl.get(undefined) ?? [];
		return issue.findings.length > 0;
	}

	private draftOf({ owner, findings, reasoning }: Issue): Draft {
		return draftOf(owner, findings, reasoning, this.setting.piVersion);
	}
}
