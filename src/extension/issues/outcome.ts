// What became of each issue that the model proposed, and how that is told.
import { codeBlock, escaped } from "../../report/markdown.ts";
import type { Draft } from "./draft.ts";

export type Outcome =
	{ kind: "filed" | "open" | "closed"; title: string; url: string } | { kind: "draft"; draft: Draft; reason: string };

const WORDS = { filed: "Filed", open: "Already open", closed: "Filed before and closed, so not reopened" };

export function outcomeLine(outcome: Outcome): string {
	return outcome.kind === "draft"
		? `Not filed: ${outcome.draft.title}. ${outcome.reason} The user gets a draft.`
		: `${WORDS[outcome.kind]}: ${outcome.title}, ${outcome.url}`;
}

/** The doctor's own account, which does not depend on what the model says happened. */
export function outcomesMarkdown(outcomes: Outcome[]): string {
	if (outcomes.length === 0) return "No issue was proposed, and nothing was filed.";
	const lines = outcomes.map((outcome) =>
		outcome.kind === "draft"
			? `- Not filed: ${escaped(outcome.draft.title)}. ${escaped(outcome.reason)}`
			: `- ${WORDS[outcome.kind]}: ${escaped(outcome.title)}, ${outcome.url}`,
	);
	const drafts = outcomes.flatMap((outcome) =>
		outcome.kind === "draft"
			? [`Draft: ${escaped(outcome.draft.title)}\n\n${codeBlock(outcome.draft.body, "markdown")}`]
			: [],
	);
	return [lines.join("\n"), ...drafts].join("\n\n");
}
