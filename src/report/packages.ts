// An installed package's faults for someone who did not write it: what stops working, why, and what mends it.
import rcompare from "semver/functions/rcompare.js";
import { CODES } from "../model/codes/index.ts";
import { type Finding, isError, stopsPi } from "../model/finding.ts";
import { isRisk } from "../model/moves.ts";
import type { ExtensionReport, Report } from "../model/report.ts";
import { cacheFolder } from "../platform/cache.ts";
import { isInside } from "../platform/files.ts";
import { NAME } from "../platform/self.ts";
import { groupBy, unique } from "../util/lists.ts";
import { count, oneLine, shortenAtWord } from "../util/text.ts";
import { lossOf, lostFeatures } from "./features.ts";

const MOST_CAUSES = 2;
const LONGEST_CAUSE = 220;

export interface Account {
	isBroken: boolean;
	/** Such as "/review stops working". */
	loss: string;
	causes: string[];
	remedy?: string;
}

/** One name for all the extensions of an installed package. */
export function labelOf({ id, package: info }: ExtensionReport): string {
	return oneLine(info?.installed ? `${info.name} ${info.version ?? ""}` : id);
}

/** `findings` are errors and warnings, the worst first. */
export function accountOf(
	report: Pick<Report, "pi">,
	extension: ExtensionReport | undefined,
	findings: Finding[],
): Account {
	return {
		isBroken: findings.some(isError),
		loss: harmOf(findings),
		causes: causesOf(findings),
		remedy: remedyFor(report, extension, findings),
	};
}

/** One sentence for all that this pi is too old for. */
export function needsNewerPi(findings: Finding[]): string | undefined {
	const tooNew = findings.filter(({ addedIn }) => addedIn);
	const binding = tooNew.some(isError) ? tooNew.filter(isError) : tooNew;
	const [newest] = binding.toSorted((a, b) => rcompare(a.addedIn as string, b.addedIn as string));
	if (!newest) return undefined;
	const others = unique(tooNew.map(({ symbol }) => symbol)).length - 1;
	const more = others > 0 ? ` and ${count(others, "other name")}` : "";
	return `Needs pi ${newest.addedIn}${newest.symbol ? `, for ${newest.symbol}${more}` : ""}.`;
}

function harmOf(findings: Finding[]): string {
	const [worst] = findings as [Finding];
	const harmful = findings.filter(isRisk);
	if (harmful.length === 0) return "works, but uses what pi has deprecated";
	if (stopsPi(worst)) {
		const lost = lostFeatures(harmful.filter(isError));
		return `stops pi${lost ? `, and without it you lose ${lost}` : ""}`;
	}
	const { isAboutCode, title } = CODES[worst.code];
	const partly = `part of it ${isError(worst) ? "stops working" : "may not work"}`;
	return lossOf(harmful) ?? (isAboutCode ? partly : title);
}

function causesOf(findings: Finding[]): string[] {
	const others = findings.filter(({ addedIn }) => !addedIn);
	const distinct = [...groupBy(others, ({ code, symbol, message }) => `${code} ${symbol ?? message}`).values()];
	const messages = distinct.map(([first]) => shortenAtWord(oneLine(first?.message ?? ""), LONGEST_CAUSE));
	const needs = needsNewerPi(findings);
	const causes = [...(needs ? [needs] : []), ...messages];
	const rest = causes.length - MOST_CAUSES;
	return rest > 0 ? [...causes.slice(0, MOST_CAUSES), `And ${count(rest, "more finding")}.`] : causes;
}

function remedyFor(
	{ pi }: Pick<Report, "pi">,
	extension: ExtensionReport | undefined,
	findings: Finding[],
): string | undefined {
	const [worst] = findings as [Finding];
	const info = extension?.package;
	// A clash or a contract is the user's own to mend, and so is their own code.
	if (!info?.installed || !CODES[worst.code].isAboutCode) return worst.advice;
	if (!findings.some(isRisk)) return undefined;
	const needsUpgrade = findings.some(({ severity, addedIn }) => addedIn && severity === worst.severity);
	if (needsUpgrade) return `\`${NAME} upgrade\` moves pi to a release that has it.`;
	if (!info.source) return "Try another release of it, or tell its author.";
	const target = pi && isInside(cacheFolder(), pi.path) ? pi.version : "current";
	return `\`${NAME} upgrade --to ${target}\` looks for a release that works.`;
}
