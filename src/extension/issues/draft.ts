// The text of an issue, and the markers by which a later run knows it.
import { CODES } from "../../model/codes/index.ts";
import type { Finding } from "../../model/finding.ts";
import { NAME } from "../../platform/self.ts";
import { lossOf } from "../../report/features.ts";
import { prose } from "../../report/markdown.ts";
import { count, oneLine, shorten, shortenAtWord } from "../../util/text.ts";
import { type Case, evidenceMarkdown } from "../cases.ts";
import { forSharing } from "../sharing.ts";

/** GitHub takes 256 characters in a title and 65,536 in a body. The briefing's limit bounds the rest of the body. */
const LONGEST_TITLE = 200;
const LONGEST_REASONING = 4000;
const MARKER = new RegExp(`<!-- ${NAME}:(\\w+) -->`, "g");

export interface Draft {
	title: string;
	body: string;
}

export function titleOf({ name }: Case, findings: Finding[], piVersion: string): string {
	const [{ code, symbol }] = findings as [Finding];
	const cause = `${CODES[code].title}${symbol ? ` (${symbol})` : ""}`;
	const more = findings.length > 1 ? `, and ${count(findings.length - 1, "more finding")}` : "";
	const loss = lossOf(findings);
	const title = oneLine(`${name} on pi ${piVersion}: ${loss ? `${loss}. ` : ""}${cause}${more}`);
	// A title is not Markdown, but it can still mention someone.
	return shortenAtWord(title.replace(/[@#](?=\w)/g, "$&\u200b"), LONGEST_TITLE);
}

export function draftOf(owner: Case, findings: Finding[], reasoning: string, piVersion: string): Draft {
	const info = owner.extension?.package;
	const subject = info ? forSharing(`${info.name} ${info.version ?? ""}`) : owner.name;
	const text = [
		`${NAME} found this in ${prose(shorten(subject, LONGEST_TITLE))} on pi ${prose(piVersion)}.`,
		`**A language model's assessment:** ${prose(shorten(forSharing(reasoning), LONGEST_REASONING))}`,
		...findings.map((finding) => evidenceMarkdown(info?.installed ? withinPackage(finding, info.name) : finding)),
	].join("\n\n");
	const markers = findings.map(({ fingerprint }) => `<!-- ${NAME}:${fingerprint} -->`).join("\n");
	// A marker in quoted code would keep another finding from ever being filed.
	const body = `${text.replace(MARKER, "<!-- quoted marker -->")}\n\n${markers}`;
	return { title: titleOf(owner, findings, piVersion), body };
}

export function fingerprintsIn(body: string): string[] {
	return [...body.matchAll(MARKER)].map(([, fingerprint = ""]) => fingerprint);
}

/** A package's authors have no use for the folder that it was installed in. */
function withinPackage(finding: Finding, name: string): Finding {
	const { location } = finding;
	const file = location?.file.replaceAll("\\", "/").split(`/node_modules/${name}/`).at(-1);
	return location && file ? { ...finding, location: { ...location, file } } : finding;
}
