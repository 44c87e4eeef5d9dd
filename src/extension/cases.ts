// Sorts a report's errors and warnings by extension, in the form in which they may leave the machine.
import { resolve } from "node:path";
import type { Finding, Location } from "../model/finding.ts";
import type { ExtensionReport, Report } from "../model/report.ts";
import { isInside, relativePath } from "../platform/files.ts";
import { byHarm } from "../report/harm.ts";
import { codeBlock, findingMarkdown, prose } from "../report/markdown.ts";
import { groupBy } from "../util/lists.ts";
import { shorten } from "../util/text.ts";
import { allForSharing, forSharing } from "./sharing.ts";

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

/** The most harmful first. */
export function casesOf(report: Report, cwd: string): Case[] {
	const serious = byHarm(report, report.findings).filter(({ severity }) => severity !== "note");
	const cases: Case[] = [];
	for (const [id, findings] of groupBy(serious, ({ extension }) => extension)) {
		const extension = report.extensions.find((candidate) => candidate.id === id);
		const file = extension?.entry ?? findings[0]?.location?.file;
		cases.push({
			extension,
			path: file && resolve(cwd, file),
			name: forSharing(id ?? "the registry"),
			findings: findings.map((finding) => shareable(finding, cwd)),
		});
	}
	return cases;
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
	const clean = allForSharing({
		...finding,
		location: place(finding.location),
		thrownAt: place(finding.thrownAt),
		message: finding.message.replaceAll(`${cwd}/`, ""),
	});
	const { message, advice, change, snippet } = clean;
	const brief = (text: string): string => shorten(text, LONGEST_TEXT);
	return {
		...clean,
		message: brief(message),
		advice: brief(advice),
		change: change && { ...change, entry: change.entry && brief(change.entry) },
		snippet: snippet && { before: brief(snippet.before), after: brief(snippet.after) },
	};
}
