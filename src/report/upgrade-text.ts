// The reports of `compare`, `range` and `fix`, for people.

import gt from "semver/functions/gt.js";
import valid from "semver/functions/valid.js";
import type { Finding } from "../model/finding.ts";
import type { Comparison, SupportedRange } from "../model/moves.ts";
import type { Migrated, Repair } from "../model/repair.ts";
import type { Report } from "../model/report.ts";
import { unique } from "../util/lists.ts";
import { count, inert, oneLine, shorten } from "../util/text.ts";
import { showFinding } from "./finding.ts";
import { showLocation, type Terminal } from "./terminal.ts";
import { paragraphs, showGaps, showHeadline } from "./text.ts";
import { piCommand } from "./words.ts";

function list(terminal: Terminal, title: string, items: string[]): string | false {
	return (
		items.length > 0 &&
		[terminal.paint("bold", terminal.wrap(title)), ...items.map((item) => terminal.wrap(oneLine(item), "  - "))].join(
			"\n",
		)
	);
}

function briefly({ extension, code, symbol, location }: Finding): string {
	return `${extension ?? "set-up"}: ${code}${symbol ? ` ${symbol}` : ""}${location ? `, ${showLocation(location)}` : ""}`;
}

function aboutUpdate({ package: name, installed, latest }: Comparison["updates"][number], report: Report): string {
	const scope = report.extensions.find((extension) => extension.package?.name === name)?.scope;
	if (!latest) return `${name} ${installed}: npm could not be asked for a newer release.`;
	const isNewer = valid(latest) && valid(installed) && gt(latest, installed);
	return isNewer
		? `${name} ${installed}: ${latest} is published. Run ${piCommand("install", `npm:${name}@${latest}`, scope)}, then compare again.`
		: `${name} ${installed}: no newer release is published.`;
}

export function comparisonText(terminal: Terminal, report: Report, comparison: Comparison): string {
	const { introduced, resolved, registrations, changelog, updates } = comparison;
	const isRange = ({ code }: Finding): boolean => code === "out-of-range";
	const remaining = report.findings.filter(
		(finding) =>
			finding.severity === "error" && !introduced.some(({ fingerprint }) => fingerprint === finding.fingerprint),
	);
	const names = (sign: string, capabilities: string[]): string[] =>
		capabilities.length > 6
			? [`${sign} ${count(capabilities.length, "registration")}`]
			: capabilities.length > 0
				? [`${sign} ${capabilities.join(", ")}`]
				: [];
	const fixable = introduced.filter((finding) => finding.fixable).length;
	return paragraphs([
		showHeadline(terminal, report),
		...introduced.filter((finding) => !isRange(finding)).map((finding) => showFinding(terminal, finding)),
		list(
			terminal,
			"Ranges that would no longer hold (`range --write` updates them):",
			introduced.filter(isRange).map(({ message }) => message),
		),
		list(terminal, "Resolved:", resolved.map(briefly)),
		list(terminal, "Broken on both:", remaining.map(briefly)),
		list(
			terminal,
			"Registrations:",
			registrations.map(
				({ extension, gained, lost }) =>
					`${extension} ${[...names("gains", gained), ...names("loses", lost)].join(" and ")}`,
			),
		),
		list(
			terminal,
			"Changelog entries that touch this code:",
			changelog.map(({ version, text, extensions }) => `${version} (${extensions.join(", ")}): ${shorten(text, 220)}`),
		),
		list(
			terminal,
			"Installed packages:",
			updates.map((update) => aboutUpdate(update, report)),
		),
		fixable > 0 &&
			terminal.wrap(`\`pi-contract-doctor fix --pi ${report.pi?.version}\` can repair ${fixable} of these.`),
		showGaps(terminal, report),
	]);
}

export function rangesText(terminal: Terminal, report: Report, ranges: SupportedRange[]): string {
	const show = ({ extension, piRange, tested, bounds, written }: SupportedRange): string => {
		const loaded = tested.filter(({ evidence }) => evidence === "observed").map(({ version }) => version);
		const details = [
			...bounds.map(
				({ version, location, message }) =>
					`Not on ${version}${location ? `, ${showLocation(location)}` : ""}: ${message}`,
			),
			`${count(tested.length, "release")} up to ${tested.at(-1)?.version} checked from the source${loaded.length > 0 ? `; loaded on ${loaded.join(", ")}` : ""}.`,
			...(written === undefined || !piRange
				? []
				: [
						written
							? "Stored in its contract."
							: "Not stored: it has no contract of yours. Run `pi-contract-doctor sync` first.",
					]),
		];
		const title = terminal.paint(
			piRange ? "green" : "red",
			terminal.wrap(oneLine(`${extension}: ${piRange ?? "works on no release"}`)),
		);
		return [title, ...details.map((detail) => terminal.wrap(oneLine(detail), "  - "))].join("\n");
	};
	return paragraphs([
		...ranges.map(show),
		ranges.length === 0 && "No extensions to check.",
		showGaps(terminal, report),
	]);
}

export function repairText(
	terminal: Terminal,
	report: Report,
	{ migrated, heldBack, undoneBy, written }: Repair,
): string {
	const at = ({ extension, symbol, location }: Migrated): string =>
		`${extension}: ${symbol}, ${showLocation(location)}`;
	const isCovered = (finding: Finding): boolean =>
		[...(written ? [] : migrated), ...heldBack].some(
			({ symbol, location }) => symbol === finding.symbol && location.file === finding.location?.file,
		);
	const isInstalled = (id: string | null): boolean =>
		report.extensions.some((extension) => extension.id === id && extension.package?.installed);
	const remaining = report.findings.filter((finding) => finding.severity !== "note" && !isCovered(finding));
	const manual = remaining.filter(({ extension }) => !isInstalled(extension));
	const packages = unique(remaining.map(({ extension }) => extension)).filter(isInstalled);
	const amount = count(migrated.length, "migration");
	const outcome =
		undoneBy.length > 0
			? `${amount} made things worse, so the files were restored.`
			: written
				? `Applied ${amount}.`
				: `${amount} to apply. Run again with --write.`;
	return paragraphs([
		terminal.wrap(migrated.length > 0 ? outcome : "Nothing to migrate."),
		...undoneBy.map((finding) => showFinding(terminal, finding)),
		list(
			terminal,
			"Held back:",
			heldBack.map((item) => `${at(item)}. ${item.reason}`),
		),
		list(
			terminal,
			"These need a person:",
			manual.map((finding) => `${briefly(finding)}. ${finding.advice}`),
		),
		packages.length > 0 &&
			terminal.wrap(
				oneLine(`Installed packages are never changed. Look for newer releases of ${packages.join(", ")}.`),
			),
		showGaps(terminal, report),
	]);
}

export function diffText(terminal: Terminal, diff: string): string {
	return diff
		.split("\n")
		.map((line) => {
			const safe = inert(line.replace(/\r$/, "")) + (line.endsWith("\r") ? "\r" : "");
			return line.startsWith("+")
				? terminal.paint("green", safe)
				: line.startsWith("-")
					? terminal.paint("red", safe)
					: safe;
		})
		.join("\n");
}
