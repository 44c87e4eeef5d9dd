// Sorts a report's errors and warnings by extension, in the form in which they may leave the machine.
import { resolve } from "node:path";
import type { Finding, Location } from "../model/finding.ts";
import type { ExtensionReport } from "../model/report.ts";
import { isInside, readText, relativePath } from "../platform/files.ts";
import { codeBlock, findingMarkdown, prose } from "../report/markdown.ts";
import { groupBy } from "../util/lists.ts";
import { shorten } from "../util/text.ts";
import type { Checked } from "./doctor.ts";
import { redact, redactAll } from "./redact.ts";

const LINE_WIDTH = 160;
/** How much of a minified line is searched for secrets, on each side of the part that is shown. */
const MARGIN = 2000;
const LONGEST_TEXT = 1500;

/** One extension with something to judge. */
export interface Case {
	/** As in the report, and so not redacted. Undefined for the faults of the whole set-up. */
	extension?: ExtensionReport;
	/** The absolute path of what is at fault. */
	path?: string;
	/** Redacted, as are the findings. */
	name: string;
	findings: Finding[];
}

/** Highest score first. */
export function casesOf({ report, named }: Checked, cwd: string): Case[] {
	const serious = report.findings.filter(({ severity }) => severity !== "note");
	const cases: Case[] = [];
	for (const [id, findings] of groupBy(serious, ({ extension }) => extension)) {
		const extension = (named ?? report.extensions).find((candidate) => candidate.id === id);
		if (named && !extension) continue;
		const file = extension?.entry ?? findings[0]?.location?.file;
		cases.push({
			extension,
			path: file && resolve(cwd, file),
			name: redact(id ?? "the registry"),
			findings: findings.map((finding) => shareable(finding, cwd)),
		});
	}
	return cases.sort((a, b) => (b.extension?.score ?? 0) - (a.extension?.score ?? 0));
}

/** All that is known about one finding of a case, as inert Markdown. */
export function evidenceMarkdown(finding: Finding): string {
	const { fingerprint, evidence, use, change } = finding;
	const facts = [
		`Fingerprint: ${fingerprint}`,
		`Evidence: ${evidence}`,
		use && `Use: ${use}`,
		change && `Change: ${change.kind}${change.version ? ` in pi ${change.version}` : ""}`,
		change?.replacement && `Replacement: ${change.replacement}`,
	];
	return [
		findingMarkdown(finding),
		facts.flatMap((fact) => (fact ? [`- ${prose(fact)}`] : [])).join("\n"),
		...(change?.entry ? [`pi's changelog says:\n\n${codeBlock(change.entry)}`] : []),
	].join("\n\n");
}

function shareable(finding: Finding, cwd: string): Finding {
	// A path such as ../../home/name would slip past the search for home folders.
	const place = (location: Location | undefined): Location | undefined => {
		if (!location) return undefined;
		const path = resolve(cwd, location.file);
		return { ...location, file: isInside(cwd, path) ? relativePath(cwd, path) : path };
	};
	const clean = redactAll({
		...finding,
		location: place(finding.location),
		thrownAt: place(finding.thrownAt),
		message: finding.message.replaceAll(`${cwd}/`, ""),
		excerpt: undefined,
	});
	const { message, advice, change, snippet } = clean;
	const brief = (text: string): string => shorten(text, LONGEST_TEXT);
	return {
		...clean,
		message: brief(message),
		advice: brief(advice),
		change: change && { ...change, entry: change.entry && brief(change.entry) },
		snippet: snippet && { before: brief(snippet.before), after: brief(snippet.after) },
		excerpt: redactedExcerpt(finding, cwd),
	};
}

/** Read anew, because the report cuts long lines, and half a secret no longer looks like one. */
function redactedExcerpt({ excerpt, location }: Finding, cwd: string): Finding["excerpt"] {
	if (!excerpt || !location) return undefined;
	let source: string[];
	try {
		source = readText(resolve(cwd, location.file)).split(/\r?\n/);
	} catch {
		return undefined;
	}
	const from = location.column > LINE_WIDTH ? location.column - LINE_WIDTH / 2 : 0;
	const start = Math.max(0, from - MARGIN);
	const lines = source.slice(excerpt.firstLine - 1, excerpt.firstLine - 1 + excerpt.lines.length).map((line) => {
		const hidden = redact(line.slice(start, from)).length;
		const shown = redact(line.slice(start, from + MARGIN)).slice(hidden);
		return shorten(from > 0 ? `…${shown}` : shown, LINE_WIDTH);
	});
	return { ...excerpt, lines };
}
