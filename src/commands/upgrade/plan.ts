// The cheap half of a plan: turns a survey and the user's choices into what is shown and the steps that are taken.
import { CannotCheck } from "../../model/errors.ts";
import type { Examined } from "../../model/extension.ts";
import { type Finding, isError } from "../../model/finding.ts";
import { isRisk } from "../../model/moves.ts";
import type { Choices, Plan } from "../../model/plan.ts";
import type { Repair } from "../../model/repair.ts";
import { didYouMean } from "../../util/spelling.ts";
import { registrationChanges, worsened } from "../move.ts";
import { type ByHand, installerOf } from "./installer.ts";
import { mend } from "./mending.ts";
import { isIn, stepTo } from "./packages.ts";
import { changeRanges } from "./ranges.ts";
import { showRelease } from "./release-search.ts";
import { piInstallArguments } from "./steps/package.ts";
import { commandsFor } from "./steps/pi.ts";
import { commandLine } from "./steps/programs.ts";
import type { FileStep, PackageStep, PiRelease, Step } from "./steps/step.ts";
import type { Survey } from "./survey.ts";
import { copyStepFor, filterStepsFor, otherPiFor } from "./ways-out.ts";

export interface Planned {
	survey: Survey;
	plan: Plan;
	/** In the order in which they are taken. */
	steps: Step[];
	/** The repairs to the user's own extensions, which their contracts follow. */
	repair: Repair;
}

export async function planFrom(survey: Survey, choices: Partial<Choices> = {}): Promise<Planned> {
	const { before, to, after } = survey;
	const { extensions } = after.facts;
	const { repairs, copies, blockers } = await mend(survey);

	const toCopy = named(extensions, choices.copy, "--copy");
	const copied = [...copies].filter(([{ root }]) => toCopy.some((extension) => isIn(root, extension)));
	const isCopied = (extension: Examined): boolean => copied.some(([{ root }]) => isIn(root, extension));
	const dropped = named(extensions, choices.without, "--without").filter(
		(extension) =>
			!isCopied(extension) && blockers.some((blocker) => blocker.extension === extension.id && blocker.canGoWithout),
	);
	const settled = extensions
		.filter((extension) => isCopied(extension) || dropped.includes(extension))
		.map(({ id }) => id);
	const open = blockers.filter(({ extension }) => !settled.includes(extension));

	const moves = [...survey.chosen].map(([search, { release }]) => ({
		managed: search.package,
		release,
		step: stepTo(search.package, release, search.catalogue),
	}));
	const packageSteps = moves.map(({ step }) => step);
	const copySteps = copied.map(([managed, copy]) => copyStepFor(managed, copy));
	const working = extensions.filter(({ id }) => !blockers.some(({ extension }) => extension === id));
	const ranges = changeRanges(after.facts, working, repairs.worksFrom);
	const { piSteps, manual } = movePi(survey, packageSteps);
	const steps = [
		...piSteps,
		...packageSteps,
		...copySteps,
		...dropped.flatMap((extension) => filterStepsFor(survey, extension)),
		...[...repairs.rewrites].map(
			([file, { mark, before, after }]): FileStep => ({
				kind: "file",
				file,
				before: mark + before,
				after: mark + after,
			}),
		),
		...ranges.steps,
	];

	const migrated = [repairs, ...copied.map(([, copy]) => copy)].flatMap(({ repair }) => repair.migrated);
	const staysAsRisk = (finding: Finding): boolean =>
		isRisk(finding) &&
		!isError(finding) &&
		!dropped.some(({ id }) => id === finding.extension) &&
		!migrated.some(({ extension, symbol }) => extension === finding.extension && symbol === finding.symbol);
	const namesOf = (test: (move: (typeof moves)[number]) => unknown): string[] =>
		moves.filter(test).map(({ managed }) => managed.name);
	const plan: Plan = {
		pi: { from: before.facts.host.version, to: to.version },
		packages: moves
			.filter(({ step }) => step.newId !== step.oldId)
			.map(({ managed: { name, id, version }, release }) => ({
				name,
				from: showRelease(id ?? version ?? "unknown"),
				to: showRelease(release.name),
			})),
		pinned: namesOf(({ managed, step }) => step.standsFor && managed.held !== "pin"),
		unpinned: namesOf(({ managed, step }) => !step.standsFor && managed.held === "pin"),
		copies: copySteps.map(({ name, folder }) => ({ name, folder })),
		restored: namesOf(({ managed }) => managed.held === "copy"),
		switchedOff: dropped.map(({ id }) => id),
		repairs: repairs.repair.migrated,
		ranges: ranges.ranges,
		losses: registrationChanges(before.report, after.report)
			.filter(
				({ extension, lost }) =>
					lost.length > 0 && !after.report.findings.some((f) => f.extension === extension && isError(f)),
			)
			.map(({ extension, lost }) => ({ extension, lost })),
		risks: worsened(before.report, after.report).filter(staysAsRisk),
		blockers: open,
		newestWorkingPi: open.length > 0 ? await otherPiFor(survey) : undefined,
		manual,
	};
	return { survey, plan, steps, repair: repairs.repair };
}

/** A name is an extension's, or its package's. */
function named(extensions: Examined[], names: string[] = [], option: string): Examined[] {
	const namesOf = ({ id, package: info }: Examined): string[] => [id, ...(info ? [info.name] : [])];
	return names.flatMap((name) => {
		const matches = extensions.filter((extension) => namesOf(extension).includes(name));
		if (matches.length > 0) return matches;
		const advice = didYouMean(name, extensions.flatMap(namesOf)) ?? "Give a name as the plan shows it.";
		throw new CannotCheck(`${option} ${name}: pi loads no such extension or package here.`, advice);
	});
}

function movePi({ before, to }: Survey, packageSteps: PackageStep[]): { piSteps: Step[]; manual?: Plan["manual"] } {
	const { setting, host } = before.facts;
	if (to === host) return { piSteps: [] };
	const [from, target] = [host, to].map(({ name, version }) => ({ name, version })) as [PiRelease, PiRelease];
	const installer = installerOf(setting);
	if (installer.by !== "hand") return { piSteps: [{ kind: "pi", from, to: target, installer }] };
	const { reason, command }: ByHand = installer;
	const commands = [
		...(command ? commandsFor(command, from, target) : []),
		...packageSteps.map(({ install, isLocal }) => [host.appName, ...piInstallArguments(install, isLocal)]),
	];
	return { piSteps: [], manual: { reason, commands: commands.map(commandLine) } };
}
