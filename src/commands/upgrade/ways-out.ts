// The ways out of a blocker: a repaired copy, going without it, or another pi.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { sourceOf } from "../../inputs/settings.ts";
import type { Examined } from "../../model/extension.ts";
import { Disk } from "../../platform/disk.ts";
import { isInside, relativePath } from "../../platform/files.ts";
import type { RepairPlan } from "../fix/plan.ts";
import { type Forms, newestWorkingPi } from "./newest-pi.ts";
import { isIn, type ManagedPackage, settingsFile } from "./packages.ts";
import type { CopyStep, FilterStep } from "./steps/step.ts";
import type { Survey } from "./survey.ts";

/** The copy lies beside the settings that name it, and never where an earlier one still is. */
export function copyStepFor(managed: ManagedPackage, { rewrites }: RepairPlan): CopyStep {
	const { name, version, file, entry, written, root } = managed;
	const base = `repaired/${[name, version]
		.filter(Boolean)
		.join("-")
		.replace(/^\W/, "")
		.replace(/[^\w.-]/g, "-")}`;
	let place = base;
	for (let number = 2; existsSync(join(dirname(file), place)); number++) place = `${base}-${number}`;
	const real = new Disk().real(root);
	const inPackage = (path: string): string => relativePath(isInside(root, path) ? root : real, path);
	return {
		kind: "copy",
		name,
		file,
		from: sourceOf(entry),
		to: `./${place}`,
		standsFor: written,
		original: root,
		folder: join(dirname(file), place),
		repaired: Object.fromEntries([...rewrites].map(([path, { mark, after }]) => [inPackage(path), mark + after])),
	};
}

export function filterStepsFor({ after, packages }: Survey, { entries }: Examined): FilterStep[] {
	return entries
		.filter(({ enabled }) => enabled)
		.map(({ path, scope, source, packageRoot }) => {
			const managed = packages.find(({ root }) => root === packageRoot);
			const file = managed?.file ?? settingsFile(after.facts.setting, scope);
			// pi applies no filter to a package that is a single file, so the real check afterwards has the last word.
			const patterns = [`-${relativePath(packageRoot ?? dirname(file), path)}`];
			return { kind: "filter", file, source: managed ? sourceOf(managed.entry) : source, patterns };
		});
}

/** Each package may be at any release that the search has seen. */
export async function otherPiFor({
	before,
	to,
	unchanged,
	after,
	packages,
	searches,
	chosen,
}: Survey): Promise<string | undefined> {
	const ofPackages = packages.map((managed): Forms => {
		const search = searches.find((other) => other.package === managed);
		const offer = search && chosen.get(search);
		const installed = unchanged.facts.extensions.filter((extension) => isIn(managed.root, extension));
		const offered = offer ? [after.facts.extensions.filter((extension) => isIn(offer.folder, extension))] : [];
		return [installed, ...offered, ...(search?.ruledOut ?? [])];
	});
	const others = unchanged.facts.extensions.filter((extension) => !packages.some(({ root }) => isIn(root, extension)));
	const newest = await newestWorkingPi([[others], ...ofPackages], before, unchanged);
	return newest === to.version ? undefined : newest;
}
