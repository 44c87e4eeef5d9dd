// The reports of `upgrade`, for people: the plan, what came of it, and its undoing.
import { choicesOf, type Plan, type Result, type Undo, type Undone } from "../model/plan.ts";
import type { Report } from "../model/report.ts";
import { NAME } from "../platform/self.ts";
import { groupBy, unique } from "../util/lists.ts";
import { count, oneLine, shellWord } from "../util/text.ts";
import { showBlocker, upgradeLine, waysOut } from "./blockers.ts";
import { showFindings } from "./findings.ts";
import { aboutRegistrations } from "./moves/comparison.ts";
import { showList } from "./moves/list.ts";
import { accountOf } from "./packages.ts";
import { type Style, showPath, type Terminal } from "./terminal.ts";
import { paragraphs, showGaps } from "./text.ts";

interface Occasion {
	/** The options that a later `upgrade` needs too. */
	repeated: string[];
	/** False where a question, or the work itself, follows. */
	isFinal: boolean;
}

export function planText(terminal: Terminal, report: Report, { repeated, isFinal }: Occasion): string {
	const plan = report.plan as Plan;
	const changes = changesIn(plan);
	const { blockers, manual } = plan;
	const isReady = blockers.length === 0 && !manual && changes.length > 0;
	const applying = upgradeLine(choicesOf(plan), repeated);
	const text = paragraphs([
		planHeadline(terminal, plan, changes),
		...blockers.map((blocker) => showBlocker(terminal, report, blocker)),
		showList(terminal, blockers.length > 0 ? "The rest of the plan:" : "The plan:", changes),
		showList(
			terminal,
			"What the new releases drop:",
			plan.losses.map((loss) => aboutRegistrations({ ...loss, gained: [] })),
		),
		showList(terminal, "New warnings, which no release removes:", risksIn(report, plan)),
		blockers.length > 0 && showList(terminal, "Ways out:", waysOut(plan, repeated)),
		blockers.length === 0 && manual && showManual(terminal, plan, manual),
		showGaps(terminal, report),
		isReady && isFinal && terminal.wrap(`Nothing has changed yet. Apply it with ${applying}.`),
	]);
	return isFinal ? text : `${text}\n`;
}

function headline(terminal: Terminal, style: Style, text: string): string {
	const sign = style === "red" ? "✖ " : style === "green" ? "✔ " : "! ";
	return terminal.paint(style, terminal.wrap(oneLine(text), sign));
}

function planHeadline(terminal: Terminal, { pi, blockers, risks }: Plan, changes: string[]): string {
	const place = pi.from === pi.to ? `on pi ${pi.to}` : `on the way from pi ${pi.from} to ${pi.to}`;
	if (blockers.length > 0) return headline(terminal, "red", `${count(blockers.length, "blocker")} ${place}.`);
	if (changes.length === 0)
		return headline(terminal, "green", `Nothing to change: no extension is broken on pi ${pi.to}.`);
	const warnings = risks.length > 0 ? `, with ${count(risks.length, "new warning")}` : "";
	return headline(
		terminal,
		warnings ? "yellow" : "green",
		`With this plan nothing is broken on pi ${pi.to}${warnings}.`,
	);
}

function changesIn(plan: Plan): string[] {
	const { pi, packages, pinned, unpinned, restored } = plan;
	const aboutPin = (name: string): string => {
		if (pinned.includes(name)) return ", pinned because that is not its latest release. A later upgrade lifts the pin";
		return unpinned.includes(name) ? ", and no longer pinned" : "";
	};
	const onlyUnpinned = unpinned.filter((name) => !packages.some((moved) => moved.name === name));
	return [
		...(pi.from === pi.to ? [] : [`pi ${pi.from} → ${pi.to}`]),
		...packages.map(
			({ name, from, to }) =>
				`${name} ${restored.includes(name) ? "leaves its repaired copy" : from} → ${to}${aboutPin(name)}`,
		),
		...onlyUnpinned.map((name) => `${name} is no longer pinned`),
		...plan.copies.map(({ name, folder }) => `${name} → a repaired copy in ${showPath(folder)}`),
		...plan.switchedOff.map((name) => `${name} is switched off. \`pi config\` switches it on again`),
		...[...groupBy(plan.repairs, ({ location }) => location.file)].map(
			([file, repairs]) => `Repair ${showPath(file)}: ${unique(repairs.map(({ symbol }) => symbol)).join(", ")}`,
		),
		...plan.ranges.map(
			({ extension, from, to }) => `The piRange of ${extension ?? "the registry"}: "${from}" → "${to}"`,
		),
	];
}

function risksIn(report: Report, { risks, mendable }: Plan): string[] {
	const accounts = [...groupBy(risks, ({ extension }) => extension)].map(([id, findings]) => {
		const { loss, causes } = accountOf(report, undefined, findings);
		return `${id ?? "the set-up"}: ${loss}. ${causes[0] ?? ""}`;
	});
	const names = shellWord(mendable.join(","));
	return mendable.length > 0 ? [...accounts, `Add \`--copy ${names}\` to repair that in a local copy.`] : accounts;
}

function showManual(terminal: Terminal, { pi }: Plan, { reason, commands }: NonNullable<Plan["manual"]>): string {
	return [
		terminal.wrap(oneLine(`${reason} So the doctor changes nothing, and you install pi ${pi.to}.`)),
		...commands.map((command) => terminal.paint("bold", terminal.line(command, "  "))),
		terminal.wrap(`Once that pi is in place, \`${NAME} upgrade --to current --write\` does the rest.`),
	].join("\n");
}

export function resultText(terminal: Terminal, report: Report): string {
	const result = report.plan?.result as Result;
	if (result.state === "applied")
		return paragraphs([
			headline(terminal, "green", `Upgraded. The real set-up was checked on pi ${report.pi?.version}.`),
			terminal.wrap(`To go back: \`${NAME} upgrade --undo --write\``),
		]);
	const isWhole = result.undone.every(({ state }) => state === "restored");
	return paragraphs([
		headline(terminal, "red", `The upgrade failed${isWhole ? ", and everything is as it was" : ""}.`),
		terminal.wrap(oneLine(result.cause)),
		...showFindings(terminal, report, result.findings),
		...(isWhole ? [] : showUndone(terminal, result.undone)),
	]);
}

export function undoText(terminal: Terminal, { time, written, steps }: Undo, isFinal: boolean): string {
	if (time === null) return "There is no upgrade to take back.\n";
	const upgrade = `upgrade of ${new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" })}`;
	const hasFailed = steps.some(({ state }) => state === "failed");
	const outcome = headline(
		terminal,
		hasFailed ? "red" : "green",
		`The ${upgrade} is ${hasFailed ? "only partly " : ""}taken back.`,
	);
	return paragraphs([
		written ? outcome : terminal.wrap(`The ${upgrade} can be taken back.`),
		...showUndone(terminal, steps),
		!written && isFinal && terminal.wrap(`Nothing has changed yet. Do it with \`${NAME} upgrade --undo --write\`.`),
	]);
}

function showUndone(terminal: Terminal, steps: Undone[]): (string | false)[] {
	const titles: Record<Undone["state"], string> = {
		planned: "That would restore:",
		restored: "Restored:",
		"edited-since": "Changed since the upgrade, and so not restored:",
		failed: `Not restored. \`${NAME} upgrade --undo --write\` tries again:`,
	};
	return [...groupBy(steps, ({ state }) => state)].map(([state, some]) =>
		showList(
			terminal,
			titles[state],
			unique(some.map(({ change, reason }) => (reason ? `${change}: ${reason}` : change))),
		),
	);
}
