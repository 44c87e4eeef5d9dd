// The verdicts, in a message whose size does not grow with the set-up.
import type { ExtensionReport } from "../model/report.ts";
import { prose } from "../report/markdown.ts";
import { headline, totals } from "../report/words.ts";
import { count, shorten } from "../util/text.ts";
import type { Checked } from "./doctor.ts";
import { redact } from "./redact.ts";

const MOST_LINES = 20;

export function summary({ report, named }: Checked): string {
	const { pi, extensions, skipped, error } = report;
	const listed = named ?? extensions.filter(({ verdict }) => verdict !== "ok");
	const verdictOf = ({ id, verdict, score }: ExtensionReport): string => `${id}: ${verdict}, score ${score}`;
	const title = named
		? `${count(named.length, "extension")} of ${extensions.length}, on pi ${pi?.version}:`
		: `${headline(report)} ${totals(report)}.`;
	return [
		line(title),
		list(listed.toSorted((a, b) => b.score - a.score).map(verdictOf)),
		list(skipped.map(({ check, reason }) => `Skipped ${check}: ${reason}`)),
		error && line(`${error.message} ${error.advice}`),
	]
		.filter(Boolean)
		.join("\n\n");
}

function line(text: string): string {
	return prose(shorten(redact(text), 500));
}

function list(items: string[]): string {
	const more = items.length > MOST_LINES ? [`and ${items.length - MOST_LINES} more`] : [];
	return [...items.slice(0, MOST_LINES), ...more].map((item) => `- ${line(item)}`).join("\n");
}
