// Words what stands in an upgrade's way, and the ways out.
import { stopsPi } from "../model/finding.ts";
import { type Blocker, type Choices, choicesThatWork, type Plan, upgradeArguments } from "../model/plan.ts";
import type { Report } from "../model/report.ts";
import { NAME } from "../platform/self.ts";
import { oneLine, shellWord } from "../util/text.ts";
import { lostFeatures } from "./features.ts";
import { accountOf } from "./packages.ts";
import { showLocation, type Terminal } from "./terminal.ts";

/** `repeated` are the options that this run had, and the next one needs too. */
export function upgradeLine(choices: Choices, repeated: string[] = []): string {
	return `\`${NAME} ${[...upgradeArguments(choices), ...repeated].map((word) => shellWord(oneLine(word))).join(" ")}\``;
}

export function showBlocker(terminal: Terminal, report: Report, blocker: Blocker): string {
	const [loss = "", ...details] = sentencesOn(report, blocker);
	return [
		terminal.paint("red", terminal.wrap(loss, "✖ ")),
		...details.map((detail) => terminal.wrap(detail, "  ")),
	].join("\n");
}

export function blockerMessage(report: Report, plan: Plan, blocker: Blocker): string {
	return [...sentencesOn(report, blocker), "Ways out:", ...waysOut(plan)].join(" ");
}

function sentencesOn(report: Report, { extension: id, findings, provides, search }: Blocker): string[] {
	const extension = report.extensions.find((other) => other.id === id);
	// What does not load registers nothing, so the features are those that it has today.
	const told = findings.map((finding) =>
		stopsPi(finding) && provides.length > 0 ? { ...finding, affects: provides } : finding,
	);
	const { loss, causes } = accountOf(report, extension, told);
	const info = extension?.package?.installed ? extension.package : undefined;
	const location = info ? undefined : findings[0]?.location;
	return [
		`${id}${info?.version ? ` ${info.version}` : ""}: ${loss}.`,
		...causes,
		search ??
			(location ? `\`fix\` cannot repair it. Begin at ${showLocation(location)}.` : (findings[0]?.advice ?? "")),
	].map(oneLine);
}

export function waysOut(plan: Plan, repeated: string[] = []): string[] {
	const { pi, blockers, newestWorkingPi, copies, switchedOff } = plan;
	const namesOf = (some: Blocker[]): string[] => some.map(({ extension }) => extension);
	const [toCopy, toDrop] = [blockers.filter(({ canCopy }) => canCopy), blockers.filter(({ canCopy }) => !canCopy)];
	const without = (some: Blocker[]): string => {
		const lost = lostFeatures(
			some.flatMap(({ findings, provides }) => findings.map((finding) => ({ ...finding, affects: provides }))),
		);
		return `without ${namesOf(some).join(", ")}${lost ? ` (you lose ${lost})` : ""}`;
	};
	const ways: string[] = [];
	if (newestWorkingPi === pi.from) ways.push(`Stay on pi ${pi.from}, the newest on which everything works.`);
	else if (newestWorkingPi) {
		const line = upgradeLine({ to: newestWorkingPi, copy: [], without: [] }, repeated);
		ways.push(`Go to pi ${newestWorkingPi}, the newest on which everything works: ${line}`);
	}
	const here = choicesThatWork(plan);
	if (!here) return [...ways, "Repair what is named above, then run upgrade again."];
	if (toCopy.length > 0) {
		const rest = toDrop.length > 0 ? `, and go ${without(toDrop)}` : "";
		ways.push(`Use a repaired local copy of ${namesOf(toCopy).join(", ")}${rest}: ${upgradeLine(here, repeated)}`);
	}
	const dropAll = { to: pi.to, copy: copies.map(({ name }) => name), without: [...switchedOff, ...namesOf(blockers)] };
	return [...ways, `Go ${without(blockers)}: ${upgradeLine(dropAll, repeated)}`];
}
