// The report of `fix`, for people: the diff, then what is left to do.
import compare from "semver/functions/compare.js";
import type { Finding } from "../model/finding.ts";
import type { Migrated, Repair } from "../model/repair.ts";
import type { Report } from "../model/report.ts";
import { unique } from "../util/lists.ts";
import { count, inert, oneLine } from "../util/text.ts";
import { showFinding } from "./finding.ts";
import { showLocation, type Terminal } from "./terminal.ts";
import { paragraphs, showGaps } from "./text.ts";

export function repairText(terminal: Terminal, report: Report): string {
	const repair = report.repair as Repair;
	const isInstalled = (id: string | null): boolean =>
		report.extensions.some((extension) => extension.id === id && extension.package?.installed);
	const isPlanned = (finding: Finding): boolean =>
		!repair.written && repair.migrated.some((item) => isFor(item, finding));
	const remaining = report.findings.filter((finding) => finding.severity !== "note" && !isPlanned(finding));
	const manual = remaining.filter(
		(finding) => !isInstalled(finding.extension) && !repair.heldBack.some((item) => isFor(item, finding)),
	);
	const packages = unique(remaining.map(({ extension }) => extension)).filter(isInstalled);
	const heldBack = repair.heldBack.map((item) => {
		const advice = report.findings.find((finding) => isFor(item, finding))?.advice;
		return `${item.extension}: ${item.symbol}, ${showLocation(item.location)}. ${item.reason} ${advice ? `By hand: ${advice}` : ""}`;
	});
	const text = paragraphs([
		terminal.wrap(outcomeOf(repair)),
		repair.outgrows && terminal.wrap(aboutOutgrownPi(repair)),
		repair.undoneBy.length > 0 && terminal.wrap("These errors were new after a repair, so its files were restored:"),
		...repair.undoneBy.map((finding) => showFinding(terminal, finding)),
		list(terminal, "Held back:", heldBack),
		list(terminal, "These need a person:", manual.map(briefly)),
		packages.length > 0 &&
			terminal.wrap(
				oneLine(
					`Installed packages are never changed. For ${packages.join(", ")}, \`pi-contract-doctor upgrade --to current\` looks for a release that works, or offers a repaired copy.`,
				),
			),
		showGaps(terminal, report),
	]);
	return repair.diff ? `${diffText(terminal, repair.diff)}\n${text}` : text;
}

function isFor({ extension, code, symbol, location }: Migrated, finding: Finding): boolean {
	// A fault that was seen to fail is reported under the code of that failure.
	const isSameFault = symbol === finding.symbol && (code === finding.code || finding.evidence === "observed");
	return isSameFault && extension === finding.extension && location.file === finding.location?.file;
}

function outcomeOf({ migrated, written, undoneBy }: Repair): string {
	// Extensions that share a file share its migrations.
	const amount = unique(migrated.map(({ symbol, location }) => `${symbol} ${location.file}`)).length;
	if (amount === 0) return undoneBy.length > 0 ? "Nothing was changed." : "Nothing to migrate.";
	const migrations = count(amount, "migration");
	return written ? `Applied ${migrations}.` : `${migrations} to apply. Run again with --write.`;
}

function aboutOutgrownPi({ migrated, outgrows }: Repair): string {
	const needed = migrated
		.map(({ worksFrom }) => worksFrom)
		.sort(compare)
		.at(-1);
	return `The repaired code needs pi ${needed} or later, and yours is ${outgrows}. Upgrade pi before you start it again. \`pi-contract-doctor upgrade\` does both in one step.`;
}

function briefly({ extension, code, symbol, location, advice }: Finding): string {
	const subject = [code, symbol].filter(Boolean).join(" ");
	return `${extension ?? "set-up"}: ${subject}${location ? `, ${showLocation(location)}` : ""}. ${advice}`;
}

function list(terminal: Terminal, title: string, items: string[]): string | false {
	const lines = items.map((item) => terminal.wrap(oneLine(item), "  - "));
	return items.length > 0 && [terminal.paint("bold", title), ...lines].join("\n");
}

function diffText(terminal: Terminal, diff: string): string {
	const show = (line: string): string => {
		const safe = inert(line.replace(/\r$/, "")) + (line.endsWith("\r") ? "\r" : "");
		if (line.startsWith("+")) return terminal.paint("green", safe);
		return line.startsWith("-") ? terminal.paint("red", safe) : safe;
	};
	return diff.split("\n").map(show).join("\n");
}
