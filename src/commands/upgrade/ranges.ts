// The contracts' ranges that an upgrade changes: widened to the new pi, or raised to what a repair needs.
import satisfies from "semver/functions/satisfies.js";
import intersects from "semver/ranges/intersects.js";
import type { Facts } from "../../engine/facts.ts";
import { RegistryText } from "../../inputs/registry/edit.ts";
import type { Examined } from "../../model/extension.ts";
import type { Plan } from "../../model/plan.ts";
import { readForEditing } from "../../platform/files.ts";
import type { FileStep } from "./steps/step.ts";

const FAR_FUTURE = "9999.0.0";

/** `worksFrom` has the first release on which each repaired extension works. */
export function changeRanges(
	{ registries, host }: Facts,
	extensions: Examined[],
	worksFrom: Map<Examined, string>,
): { ranges: Plan["ranges"]; steps: FileStep[] } {
	const ranges: Plan["ranges"] = [];
	const steps = registries.flatMap((registry): FileStep[] => {
		const { mark, text } = readForEditing(registry.file);
		const edited = new RegistryText(text);
		const change = (extension: string | null, from: string | undefined, least?: string): string | undefined => {
			const to = from && rangeFor(from, host.version, least);
			if (from && to) ranges.push({ extension, from, to });
			return to;
		};
		const whole = change(null, registry.piRange);
		if (whole) edited.setPiRange(whole);
		for (const extension of extensions) {
			const { id, contract } = extension;
			const own = contract?.registry === registry && change(id, contract.piRange, worksFrom.get(extension));
			if (own) edited.set(contract.index, "piRange", own);
		}
		return edited.isChanged
			? [{ kind: "file", file: registry.file, before: mark + text, after: mark + edited.text }]
			: [];
	});
	return { ranges, steps };
}

/** A range that had an end keeps one. Undefined where it can stay. */
function rangeFor(range: string, version: string, least: string | undefined): string | undefined {
	const holds = (other: string): boolean => satisfies(other, range, { includePrerelease: true });
	if (least && intersects(range, `<${least}`)) return holds(FAR_FUTURE) ? `>=${least}` : `^${version}`;
	return holds(version) ? undefined : `${range} || ^${version}`;
}
