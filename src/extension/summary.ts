// The findings for the user, in a message whose size does not grow with the set-up.
import type { Report } from "../model/report.ts";
import { escaped } from "../report/markdown.ts";
import { accountOf } from "../report/packages.ts";
import { gapsIn, headline, totals } from "../report/words.ts";
import { count, shortenAtWord } from "../util/text.ts";
import type { Case } from "./cases.ts";
import { forSharing } from "./sharing.ts";

const MOST_ITEMS = 10;

export function summary(report: Report, cases: Case[]): string {
	const { error } = report;
	const rest = cases.length - MOST_ITEMS;
	return [
		line(`${headline(report)} ${totals(report)}.`),
		...cases.slice(0, MOST_ITEMS).map((owner) => account(report, owner)),
		rest > 0 && `And ${count(rest, "more extension")}. Name one after /check-extensions to see its findings.`,
		list(gapsIn(report).slice(0, MOST_ITEMS)),
		error && line(`${error.message} ${error.advice}`),
	]
		.filter(Boolean)
		.join("\n\n");
}

function account(report: Report, { name, extension, findings }: Case): string {
	const { loss, causes, remedy } = accountOf(report, extension, findings);
	const location = extension?.package?.installed ? undefined : findings[0]?.location;
	const place = location ? [`${location.file}:${location.line}:${location.column}`] : [];
	return `**${line(name)}**: ${line(loss)}\n${list([...place, ...causes, ...(remedy ? [remedy] : [])])}`;
}

function line(text: string): string {
	return escaped(shortenAtWord(forSharing(text), 500));
}

function list(items: string[]): string {
	return items.map((item) => `- ${line(item)}`).join("\n");
}
