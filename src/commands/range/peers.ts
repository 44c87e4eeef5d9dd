// Holds what an author's package.json promises against the releases that the package works on.
import satisfies from "semver/functions/satisfies.js";
import type { Examined } from "../../model/extension.ts";
import { OLD_PI_PACKAGE, PI_PACKAGE } from "../../model/host.ts";
import { isRisk, type PeerRange } from "../../model/moves.ts";
import type { Disk } from "../../platform/disk.ts";
import { manifestIn } from "../../platform/packages.ts";
import { groupBy } from "../../util/lists.ts";
import { openRangeOf, rangeOf, type Trial, together, works } from "./trials.ts";

/** pi's packages share one version, so a range on any of them is a range on pi. */
const PI_PACKAGES = [PI_PACKAGE, OLD_PI_PACKAGE].flatMap((name) =>
	["coding-agent", "ai", "agent-core", "tui"].map((part) => name.replace("coding-agent", part)),
);

/** For each package that was named, and that lists pi among its peers. */
export function peerRanges(disk: Disk, trials: Map<Examined, Trial[]>): PeerRange[] {
	const named = [...trials].filter(([extension]) => extension.scope === "path");
	return [...groupBy(named, ([extension]) => extension.package?.root)].flatMap(([root, members]) => {
		const peers = (root && manifestIn(disk, root)?.peerDependencies) || {};
		const peer = PI_PACKAGES.find((name) => typeof peers[name] === "string");
		const declared = peer && peers[peer];
		if (!peer || declared === undefined) return [];
		const tried = together(members.map(([, own]) => own));
		const isAllowed = ({ version }: Trial): boolean => satisfies(version, declared);
		// An author may have excluded a release for the very fault that a warning is about.
		const fits = (trial: Trial): boolean => (isAllowed(trial) ? works(trial) : !trial.faults.some(isRisk));
		return {
			package: members[0]?.[0].package?.name ?? "",
			peer,
			declared,
			allowedButBroken: rangeOf(tried, (trial) => isAllowed(trial) && !works(trial)),
			workingButExcluded: rangeOf(tried, (trial) => fits(trial) && !isAllowed(trial)),
			suggested: openRangeOf(tried, fits),
		};
	});
}
