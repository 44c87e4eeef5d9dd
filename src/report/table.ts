// The table of verdicts, the worst first. An installed package has one row, however many extensions it holds.
import type { ExtensionReport, Report } from "../model/report.ts";
import { groupBy } from "../util/lists.ts";
import { byHarm } from "./harm.ts";
import { labelOf } from "./packages.ts";
import { load, type Style, type Terminal } from "./terminal.ts";
import { type Standing, standingOf } from "./words.ts";

/** From the worst to the best. */
const STYLES: Record<Standing, Style> = {
	broken: "red",
	"at-risk": "yellow",
	unchecked: "dim",
	"source ok": "green",
	ok: "green",
};
/** Beyond this, the extensions without a fault are only counted. */
const MOST_ROWS = 12;

interface Row {
	label: string;
	standing: Standing;
	contract: string;
	loadMs: number | null;
}

export function rowsOf(report: Report): Row[] {
	const standings = Object.keys(STYLES);
	const serious = report.findings.filter(({ severity }) => severity !== "note");
	const harmed = byHarm(report, serious).map(({ extension }) => extension);
	const rankOf = (extension: ExtensionReport): number => standings.indexOf(standingOf(report, extension));
	const ordered = report.extensions.toSorted(
		(a, b) => rankOf(a) - rankOf(b) || harmed.indexOf(a.id) - harmed.indexOf(b.id),
	);
	return [...groupBy(ordered, labelOf)].map(([label, group]) => {
		const [worst] = group as [ExtensionReport];
		const times = group.flatMap(({ loadMs }) => loadMs ?? []);
		return {
			label,
			standing: standingOf(report, worst),
			contract: worst.contract?.failureMode ?? "none",
			loadMs: times.length > 0 ? times.reduce((sum, ms) => sum + ms) : null,
		};
	});
}

export function showTable(terminal: Terminal, report: Report, isVerbose: boolean): string {
	const all = rowsOf(report);
	const isFine = ({ standing }: Row): boolean => STYLES[standing] === "green";
	const folded = isVerbose || all.length <= MOST_ROWS ? [] : all.slice(MOST_ROWS - 1).filter(isFine);
	const rows = all.filter((row) => !folded.includes(row));
	const cells = rows.map(({ label, standing, contract, loadMs }) => [
		label,
		terminal.paint(STYLES[standing], standing),
		contract,
		loadMs === null ? "-" : `${loadMs} ms`,
	]);
	if (folded[0]) cells.push([`${folded.length} more`, terminal.paint("green", folded[0].standing), "", ""]);
	const widest = Math.max(9, ...cells.map(([label = ""]) => label.replace(/[^ -\u04ff]/g, "..").length));
	const Table = load("cli-table3") as typeof import("cli-table3");
	const table = new Table({
		head: ["Extension", "Verdict", "Contract", "Load"],
		style: { head: [], border: [], compact: true },
		colWidths: [Math.max(11, Math.min(widest + 2, terminal.width - 36))],
		colAligns: ["left", "left", "left", "right"],
	});
	table.push(...cells);
	return table.toString();
}
