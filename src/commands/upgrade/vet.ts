// Checks a `pi install` or `pi update` before the gate lets it run.
import gt from "semver/functions/gt.js";
import type { CheckOptions } from "../../engine/options.ts";
import type { Outcome } from "../../engine/verdict.ts";
import { describeFailure } from "../../model/errors.ts";
import type { Finding } from "../../model/finding.ts";
import { isRisk } from "../../model/moves.ts";
import { pinnedSource } from "../../model/package-source.ts";
import { choicesThatWork, upgradeArguments } from "../../model/plan.ts";
import type { Report } from "../../model/report.ts";
import { NAME } from "../../platform/self.ts";
import { unique } from "../../util/lists.ts";
import { redact } from "../../util/secrets.ts";
import { oneLine } from "../../util/text.ts";
import { checkAfter, checkBefore, loadsOf, newlyBroken, worsened } from "../move.ts";
import { chooseReleases, type Move } from "./choose.ts";
import { type Incoming, incomingPackages } from "./incoming.ts";
import { newestWorkingPi } from "./newest-pi.ts";
import { approvalIn, changesNoCode, readPiCommand } from "./pi-command.ts";
import { planFrom } from "./plan.ts";
import { withStandIns } from "./stand-ins.ts";
import { piInstallArguments } from "./steps/package.ts";
import { commandLine } from "./steps/programs.ts";
import { assertChecked, settingToMove, survey, targetOf } from "./survey.ts";

/** Someone is waiting for pi, so the search for advice looks at no more releases of a package. */
const MOST_RELEASES = 10;

export type Vetted =
	{ allowed: true; notice?: string } | { allowed: false; message: string; advice: string; report: Report };

export interface VetOptions extends CheckOptions {
	ask?: (question: string) => Promise<boolean>;
}

interface Change extends Move {
	incoming: Incoming[];
}

/** `args` are pi's. Never rejects: a check that cannot be made lets the command through. */
export async function vetChange(args: string[], options: VetOptions): Promise<Vetted> {
	if (changesNoCode(args)) return { allowed: true };
	let change: Change | undefined;
	try {
		change = await checkChange(args, options);
	} catch (error) {
		return {
			allowed: true,
			notice: redact(oneLine(`pi ${args[0]} runs unchecked. ${describeFailure(error).message}`)),
		};
	}
	if (!change) return { allowed: true };
	const { before, unchanged: after } = change;
	const findings = newlyBroken(before.report, after.report);
	if (findings.length === 0) return { allowed: true, notice: doubtAbout(before, after) };

	const pi = before.facts.host === change.to ? "" : ` on pi ${change.to.version}`;
	const message = `It would break ${ownersOf(findings)}${pi}.`;
	// Advice is a help, and its failure must not hide the refusal.
	const way = await wayThatWorks(change).catch(
		() => `\`${NAME} upgrade --to ${change.to.version}\` plans a set that works.`,
	);
	const question = `\`pi ${args[0]}\` would break ${ownersOf(findings)}${pi}: ${oneLine(findings[0]?.message ?? "")}\n${way}\nRun it anyway?`;
	if (await options.ask?.(redact(question))) return { allowed: true };
	const advice = `${way}\nTo run it anyway: \`${commandLine([NAME, "run", "--no-check", "--", ...args])}\``;
	return { allowed: false, message, advice: redact(advice), report: { ...after.report, ok: false, findings } };
}

/** Undefined where nothing would change. */
async function checkChange(args: string[], options: VetOptions): Promise<Change | undefined> {
	const found = await settingToMove({ ...options, approve: approvalIn(args) ?? options.approve });
	// Until it is trusted, pi leaves a project's packages alone.
	const setting = found.project === "undecided" ? { ...found, project: "none" as const } : found;
	const command = readPiCommand(args, setting.host.version);
	const to = command.updatesPi ? await targetOf(setting) : setting.host;
	if (to === setting.host && !command.installs && !command.updatesPackages) return undefined;
	options.onProgress?.(`Checking what pi ${args[0]} would change…`);
	const before = assertChecked(await checkBefore(setting, to));
	const incoming = await incomingPackages(before, to, command);
	if (to === setting.host && incoming.length === 0) return undefined;
	const loads = to === setting.host ? loadsOf(before) : [];
	const after = await checkAfter(before, to, { ...withStandIns(before.facts.discovery, incoming), loads });
	return { before, to, unchanged: assertChecked(after), incoming };
}

function ownersOf(findings: Finding[]): string {
	return oneLine(unique(findings.map(({ extension }) => extension ?? "the registry")).join(", "));
}

function doubtAbout(before: Outcome, after: Outcome): string | undefined {
	const risks = worsened(before.report, after.report).filter(isRisk);
	if (risks.length > 0) return `This adds a warning for ${ownersOf(risks)}. \`${NAME}\` shows it afterwards.`;
	const known = before.report.skipped.map(({ reason }) => reason);
	const gap = after.report.skipped.find(({ reason }) => !known.includes(reason));
	return gap && oneLine(`Not checked in full. ${gap.reason}`);
}

function wayThatWorks(change: Change): Promise<string> {
	return change.before.facts.host === change.to ? wayForPackages(change) : wayToPi(change);
}

async function wayToPi({ before, to, unchanged, incoming }: Change): Promise<string> {
	const asInstalled = incoming.length > 0 ? await checkAfter(before, to, { loads: loadsOf(unchanged) }) : unchanged;
	const { plan } = await planFrom(await survey({ before, to, unchanged: asInstalled }, MOST_RELEASES));
	const here = choicesThatWork(plan);
	const other = plan.newestWorkingPi;
	const isLossless = here?.without.length === 0;
	const choices = isLossless ? here : other && gt(other, plan.pi.from) && { to: other, copy: [], without: [] };
	if (!choices) return `\`${NAME} upgrade --to ${to.version}\` shows what stands in the way, and the ways out.`;
	const line = commandLine([
		NAME,
		...upgradeArguments(choices),
		...(before.facts.setting.options.approve ? ["--approve"] : []),
	]);
	return `\`${line}\` moves pi and its packages to a set that works.`;
}

async function wayForPackages(change: Change): Promise<string> {
	const { before, to, unchanged: after, incoming } = change;
	// The search starts from the set-up as the command would leave it.
	const start = { ...before, facts: { ...before.facts, discovery: after.facts.discovery } };
	const packages = incoming.flatMap((item) => item.package ?? []);
	const { chosen } = await chooseReleases({ ...change, before: start }, packages, MOST_RELEASES);
	const installs = [...chosen].map(([{ package: managed }, { release }]) => {
		const args = piInstallArguments(pinnedSource(managed.origin, release.name), managed.scope === "project");
		return `\`${commandLine([to.appName, ...args])}\` installs a release that works.`;
	});
	const newest = await newestWorkingPi([[after.facts.extensions]], before, after);
	const upgrade =
		newest && gt(newest, to.version)
			? `It works on pi ${newest}: run \`${NAME} upgrade --to ${newest} --write\` first.`
			: `\`${NAME} upgrade --to current\` keeps the packages on releases that work.`;
	return [...installs, upgrade].join("\n");
}
