// The report of `range`, for people.
import type { PeerRange, SupportedRange } from "../../model/moves.ts";
import type { Report } from "../../model/report.ts";
import { NAME } from "../../platform/self.ts";
import { count, oneLine } from "../../util/text.ts";
import { showLocation, type Terminal } from "../terminal.ts";
import { paragraphs, showGaps } from "../text.ts";
import { showList } from "./list.ts";

export function rangesText(terminal: Terminal, report: Report): string {
	const { ranges = [], setUpRange = null, peerRanges = [] } = report;
	return paragraphs([
		ranges.length > 1 && showRange(terminal, `All ${ranges.length} together`, setUpRange),
		...ranges.map((range) =>
			[
				showRange(terminal, range.extension, range.piRange),
				...detailsOf(range, report).map((detail) => terminal.wrap(oneLine(detail), "  - ")),
			].join("\n"),
		),
		...peerRanges.map((peers) =>
			showList(terminal, oneLine(`${peers.package} declares "${peers.peer}": "${peers.declared}"`), aboutPeers(peers)),
		),
		ranges.length === 0 && "No extensions to check.",
		showGaps(terminal, report),
	]);
}

function showRange(terminal: Terminal, subject: string, range: string | null): string {
	return terminal.paint(
		range ? "green" : "red",
		terminal.wrap(oneLine(`${subject}: ${range ?? "works on no release"}`)),
	);
}

function detailsOf(range: SupportedRange, report: Report): string[] {
	const { tested, bounds } = range;
	const loaded = tested.filter(({ evidence }) => evidence === "observed").map(({ version }) => version);
	const loads = loaded.length > 0 ? `; loaded on ${loaded.join(", ")}` : "";
	return [
		...bounds.map(
			({ version, location, message }) =>
				`Not on ${version}${location ? `, ${showLocation(location)}` : ""}: ${message}`,
		),
		`${count(tested.length, "release")} up to ${tested.at(-1)?.version} checked from the source${loads}.`,
		...aboutStoring(range, report),
	];
}

function aboutStoring({ extension, piRange, written, stored }: SupportedRange, { extensions }: Report): string[] {
	if (written === undefined || !piRange) return [];
	if (written) return [`Stored in its contract as ${stored}.`];
	const isUsers = extensions.find(({ id }) => id === extension)?.scope === "user";
	return [`Not stored: it has no contract of yours. Run \`${NAME} sync${isUsers ? " --user" : ""}\` first.`];
}

function aboutPeers({ allowedButBroken, workingButExcluded, suggested }: PeerRange): string[] {
	if (!allowedButBroken && !workingButExcluded) return ["That agrees with the releases that it works on."];
	return [
		...(allowedButBroken ? [`That allows ${allowedButBroken}, where it does not work.`] : []),
		...(workingButExcluded ? [`That excludes ${workingButExcluded}, where it works.`] : []),
		...(suggested ? [`The range that fits is "${suggested}".`] : []),
	];
}
