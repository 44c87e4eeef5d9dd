// The cheap half of a plan: turns a survey and the user's choices into what is shown and the steps that are taken.
import { CannotCheck } from "../../model/errors.ts";
import { type Examined, hasLoaded } from "../../model/extension.ts";
import { isError } from "../../model/finding.ts";
import { isRisk } from "../../model/moves.ts";
import type { Blocker, Choices, Plan } from "../../model/plan.ts";
import type { Repair } from "../../model/repair.ts";
import { didYouMean } from "../../util/spelling.ts";
import { registrationChanges, worsened } from "../move.ts";
import { installerOf } from "./installer.ts";
import { isRepairedBy, mend } from "./mending.ts";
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
	const blockerOf = ({ id }: Examined): Blocker | undefined => blockers.find(({ extension }) => extension === id);

	const toCopy = named(extensions, choices.copy, "--copy");
	const copied = [...copies].filter(([{ root }]) => toCopy.some((extension) => isIn(root, extension)));
	const inCopies = extensions.filter((extension) => copied.some(([{ root }]) => isIn(root, extension)));
	const dropped = named(extensions, choices.without, "--without").filter(
		(extension) => !inCopies.includes(extension) && blockerOf(extension)?.canGoWithout,
	);
	const settled = [...inCopies, ...dropped].map(blockerOf);
	const open = blockers.filter((blocker) => !settled.includes(blocker));

	const { packageSteps, ...packages } = movePackages(survey);
	const { piSteps, manual } = movePi(survey, packageSteps);
	const copySteps = copied.map(([managed, copy]) => copyStepFor(managed, copy));
	const filterSteps = dropped.flatMap((extension) => filterStepsFor(survey, extension));
	const repairSteps = [...repairs.rewrites].map(
		([file, { mark, before, after }]): FileStep => ({ kind: "file", file, before: mark + before, after: mark + after }),
	);
	const working = extensions.filter((extension) => !blockerOf(extension));
	const { ranges, steps: rangeSteps } = changeRanges(after.facts, working, repairs.worksFrom);

	const applied = [repairs, ...copied.map(([, copy]) => copy)];
	const risks = worsened(before.report, after.report)
		.filter((finding) => isRisk(finding) && !isError(finding))
		.filter((finding) => !dropped.some(({ id }) => id === finding.extension))
		.filter((finding) => !applied.some((repair) => isRepairedBy(repair, finding)));
	const plan: Plan = {
		pi: { from: before.facts.host.version, to: to.version },
		...packages,
		copies: copySteps.map(({ name, folder }) => ({ name, folder })),
		switchedOff: dropped.map(({ id }) => id),
		repairs: repairs.repair.migrated,
		ranges,
		losses: lossesIn(survey),
		risks,
		mendable: [...copies].flatMap(([{ name }, copy]) => (risks.some((risk) => isRepairedBy(copy, risk)) ? name : [])),
		blockers: open,
		newestWorkingPi: open.length > 0 ? await otherPiFor(survey) : undefined,
		manual,
	};
	const steps = [...piSteps, ...packageSteps, ...copySteps, ...filterSteps, ...repairSteps, ...rangeSteps];
	return { survey, plan, steps, repair: repairs.repair };
}

function movePackages({
	chosen,
}: Survey): Pick<Plan, "packages" | "pinned" | "unpinned" | "restored"> & { packageSteps: PackageStep[] } {
	const moves = [...chosen].map(([{ package: managed, catalogue }, { release }]) => ({
		...managed,
		to: showRelease(release.name),
		step: stepTo(managed, release, catalogue),
	}));
	const namesOf = (some: typeof moves): string[] => some.map(({ name }) => name);
	return {
		packageSteps: moves.map(({ step }) => step),
		packages: moves
			.filter(({ step }) => step.newId !== step.oldId)
			.map(({ name, id, version, to }) => ({ name, from: showRelease(id ?? version ?? "unknown"), to })),
		pinned: namesOf(moves.filter(({ held, step }) => step.standsFor && held !== "pin")),
		unpinned: namesOf(moves.filter(({ held, step }) => !step.standsFor && held === "pin")),
		restored: namesOf(moves.filter(({ held }) => held === "copy")),
	};
}

/** A handler that is gone says nothing to a user, and what does not load has a finding of its own. */
function lossesIn({ before, after }: Survey): Plan["losses"] {
	const loaded = after.facts.extensions.filter(hasLoaded).map(({ id }) => id);
	return registrationChanges(before.report, after.report).flatMap(({ extension, lost: all }) => {
		const lost = all.filter((capability) => !capability.startsWith("event:") || capability === "event:tool_call");
		return lost.length > 0 && loaded.includes(extension) ? [{ extension, lost }] : [];
	});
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
	const { reason, command } = installer;
	const commands = [
		...(command ? commandsFor(command, from, target) : []),
		...packageSteps.map(({ install, isLocal }) => [host.appName, ...piInstallArguments(install, isLocal)]),
	];
	return { piSteps: [], manual: { reason, commands: commands.map(commandLine) } };
}
