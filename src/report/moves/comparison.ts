// The report of `compare`, for people.
import gt from "semver/functions/gt.js";
import valid from "semver/functions/valid.js";
import { type Finding, isError } from "../../model/finding.ts";
import type { Comparison } from "../../model/moves.ts";
import type { Report } from "../../model/report.ts";
import { NAME } from "../../platform/self.ts";
import { count } from "../../util/text.ts";
import { type Detail, showFindings } from "../findings.ts";
import { showLocation, type Terminal } from "../terminal.ts";
import { paragraphs, showGaps, showHeadline } from "../text.ts";
import { showList } from "./list.ts";

const MOST_NAMED = 6;

export function comparisonText(terminal: Terminal, report: Report, detail: Detail): string {
	const { introduced, resolved, registrations, updates, verdict } = report.comparison as Comparison;
	const isRange = ({ code }: Finding): boolean => code === "out-of-range";
	const isNew = (finding: Finding): boolean =>
		introduced.some(({ fingerprint }) => fingerprint === finding.fingerprint);
	const inCode = introduced.filter((finding) => !isRange(finding));
	const remaining = report.findings.filter((finding) => isError(finding) && !isNew(finding));
	return paragraphs([
		showHeadline(terminal, report),
		...showFindings(terminal, report, inCode, detail),
		showList(
			terminal,
			"Ranges that would no longer hold:",
			introduced.filter(isRange).map(({ message }) => message),
		),
		showList(terminal, "Resolved:", resolved.map(briefly)),
		showList(terminal, "Broken on both:", remaining.map(briefly)),
		showList(terminal, "Registrations:", registrations.map(aboutRegistrations)),
		showList(terminal, "Newer releases, not checked:", updates.flatMap(aboutUpdate)),
		verdict !== "safe" && terminal.wrap(nextStep(report, introduced)),
		showGaps(terminal, report),
	]);
}

function briefly({ extension, code, symbol, location }: Finding): string {
	return `${extension ?? "set-up"}: ${code}${symbol ? ` ${symbol}` : ""}${location ? `, ${showLocation(location)}` : ""}`;
}

export function aboutRegistrations({ extension, gained, lost }: Comparison["registrations"][number]): string {
	const names = (verb: string, all: string[]): string[] =>
		all.length === 0 ? [] : [`${verb} ${all.length > MOST_NAMED ? count(all.length, "registration") : all.join(", ")}`];
	return `${extension} ${[...names("gains", gained), ...names("loses", lost)].join(" and ")}`;
}

function aboutUpdate({ package: name, installed, latest }: Comparison["updates"][number]): string[] {
	const isNewer = latest && valid(latest) && valid(installed) && gt(latest, installed);
	return isNewer ? [`${name} ${latest} (you have ${installed})`] : [];
}

/** `upgrade` moves what pi loads. Code that was named by its path has only `fix`. */
function nextStep({ pi, extensions }: Report, introduced: Finding[]): string {
	if (extensions.some(({ scope }) => scope !== "path"))
		return `\`${NAME} upgrade --to ${pi?.version}\` plans the move: package releases that work there, repairs and ranges.`;
	const fixable = introduced.filter((finding) => finding.fixable).length;
	return fixable > 0 ? `\`${NAME} fix --pi ${pi?.version}\` can repair ${fixable} of these.` : "";
}
